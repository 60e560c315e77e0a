"""The real Copilot CLI. Each turn is one `copilot -p`, which resumes the session."""

import json
import os
import re
import uuid

from .model import Call, Model, chat_completions
from .screen import Screen


def several_calls(step, request):
    """Chat completions in which a step may be a list of calls. A call's text goes as it is."""
    if isinstance(step, str):
        return chat_completions(step, request)
    calls = step if isinstance(step, list) else [step]
    first, rest = chat_completions(calls[0], request).split("\n\n", 1)
    chunk = json.loads(first.removeprefix("data: "))
    chunk["choices"][0]["delta"]["tool_calls"] = [
        {"index": index, "id": call.id, "type": "function", "function": function(call)}
        for index, call in enumerate(calls)
    ]
    return f"data: {json.dumps(chunk)}\n\n{rest}"


def function(call):
    return {"name": call.tool, "arguments": call.args if isinstance(call.args, str) else json.dumps(call.args)}


class Copilot:
    """The user trusts the workspace. After `say`, `shown` is what the user saw in that turn."""

    name = "copilot"
    context_file = "AGENTS.md"

    def __init__(self, home, cache):
        self.home = home
        self.model = Model({"/v1/chat/completions": several_calls})
        self.env = {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "made-up",
            "COPILOT_MODEL": "claude-sonnet-4.5",
            "COPILOT_CACHE_HOME": str(cache),  # It unpacks itself there.
        }
        self.folder = home.path / ".copilot"
        self.settings = self.folder / "hooks" / "hookgate.json"
        self.folder.mkdir()
        (self.folder / "config.json").write_text(json.dumps({"trustedFolders": [str(home.workspace)]}))
        self.shown = ""
        self.clear()

    @staticmethod
    def shell(command):
        return Call("bash", {"command": command, "description": "A step"})

    def write(self, name, text):
        return Call("create", {"path": str(self.home.workspace / name), "file_text": text})

    def delegate(self, brief, *steps):
        """The steps of a turn in which a subagent takes `steps`."""
        task = {"name": "help", "description": "help", "prompt": brief, "agent_type": "general-purpose", "mode": "sync"}
        return Call("task", task), *steps, "The subagent is done.", "Finished."

    def clear(self):
        self.session = str(uuid.uuid4())

    def say(self, text, *steps, options=()):
        """One turn. Copilot's own permissions allow everything, so only hookgate stops a call."""
        self.model.script(*steps)
        command = [os.environ["COPILOT_BIN"], "--session-id", self.session, "--allow-all", *options, "-p", text]
        self.shown = self.home.run(*command, env=self.env).stdout
        return self.shown

    def terminal(self):
        command = [os.environ["COPILOT_BIN"], "--session-id", self.session, "--allow-all"]
        return Screen(command, self.home, self.env, ready="? help")

    def offered_tools(self):
        tools = [tool for request in self.model.requests for tool in request["tools"]]
        return {tool[tool["type"]]["name"] for tool in tools}

    def notices(self):
        """What the user saw, with the terminal's line breaks taken out."""
        return re.sub(r"\s+", " ", self.shown)

    def close(self):
        self.model.close()
