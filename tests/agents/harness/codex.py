"""The real Codex, driven over the app server that its terminal and editor clients use."""

import itertools
import json
import os
import re
import sys
import uuid
from pathlib import Path

from .model import Call, Model, strings
from .peer import Peer, events
from .screen import Screen
from .server import as_json

# Codex offers its web tool only to a provider of this name.
CONFIG = """\
model_provider = "mock"
approval_policy = "never"
sandbox_mode = "danger-full-access"  # The tests' own namespace is the sandbox.
check_for_update_on_startup = false

[model_providers.mock]
name = "OpenAI"
base_url = "{url}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"

[analytics]
enabled = false

[features]
plugins = false
apps = false
"""


def offered(request):
    """The tools that the model can call directly, as `NAMESPACE.NAME` or `NAME`."""
    tools = request.get("tools", []) + [tool for item in request["input"] for tool in item.get("tools", [])]
    for tool in tools:
        prefix = f"{tool['name']}." if tool["type"] == "namespace" and tool["name"] != "functions" else ""
        yield from (prefix + inner.get("name", inner["type"]) for inner in tool.get("tools", [tool]))


def metadata(request):
    return json.loads(request["client_metadata"]["x-codex-turn-metadata"])


def call_item(step, request):
    """A call as the model would write it. In code mode most tools are called from the JavaScript of `exec`."""
    tools = set(offered(request))
    if "exec" in tools and step.tool not in tools:
        code = f"text(await tools.{step.tool.replace('.', '__')}({json.dumps(step.args)}))"
        step = Call("exec", '// @exec: {"yield_time_ms": 120000}\n' + code, step.id)
    namespace, _, name = step.tool.rpartition(".")
    item = {"call_id": step.id, "name": name} | ({"namespace": namespace} if namespace else {})
    if isinstance(step.args, str):
        return item | {"type": "custom_tool_call", "input": step.args}
    return item | {"type": "function_call", "arguments": json.dumps(step.args)}


def responses(step, request):
    """The wire format of `/v1/responses`. A step `(query, step)` follows a web search by the provider."""
    items = []
    if isinstance(step, tuple):
        query, step = step
        items.append({"type": "web_search_call", "status": "completed", "action": {"type": "search", "query": query}})
    if isinstance(step, Call):
        item = call_item(step, request)
    elif metadata(request)["request_kind"] == "compaction":
        item = {"type": "compaction", "encrypted_content": step}
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    response = {"id": uuid.uuid4().hex}
    return events(
        {"type": "response.created", "response": response},
        *({"type": "response.output_item.done", "item": {"id": uuid.uuid4().hex, **item}} for item in [*items, item]),
        {"type": "response.completed", "response": response},
    )


class CodexModel(Model):
    """Also the provider's search. `searches` holds what that was asked, and `found` is its answer."""

    def __init__(self):
        self.searches = []
        self.found = "Nothing was found."
        super().__init__({"/v1/responses": responses})

    def is_turn(self, request):
        # The terminal asks for a title beside the turn, with tools and a schema for the answer.
        return any(offered(request)) and "format" not in request.get("text", {})

    def respond(self, path, body):
        if path != "/v1/alpha/search":
            return super().respond(path, body)
        self.searches.append(json.loads(body))
        return as_json({"output": self.found})


class Codex:
    """After `say`, `shown` is what the user saw in that turn. The model is Codex's default, until `use_model`."""

    name = "codex"
    context_file = "AGENTS.md"
    added_since_first_release = ("SubagentStart",)

    def __init__(self, home):
        self.home = home
        self.model = CodexModel()
        self.env = {"MOCK_KEY": "made-up"}
        self.config = home.path / ".codex" / "config.toml"
        self.settings = self.config.with_name("hooks.json")
        self.config.parent.mkdir()
        self.config.write_text(CONFIG.format(url=self.model.url))
        self.peer = None
        self.session = None
        self.shown = ""
        self._ids = itertools.count()

    @staticmethod
    def shell(command, **options):
        return Call("exec_command", {"cmd": command, "login": False, **options})

    @staticmethod
    def write(name, text):
        return Call("apply_patch", f"*** Begin Patch\n*** Add File: {name}\n+{text}\n*** End Patch\n")

    def delegate(self, brief, *steps):
        """The steps of a turn in which a subagent takes `steps`. The two run side by side."""
        inner = [*steps, "The subagent is done."]

        def step(request):
            if metadata(request)["thread_id"] != self.session:
                own = inner.pop(0)
                return own(request) if callable(own) else own
            text = "\n".join(strings(request["input"]))
            if "exec" in offered(request):
                is_done = "/root/help" not in text or "The subagent is done." in text
                return "Finished." if is_done else Call("collaboration.wait_agent", {})
            child = re.search(r'"agent_id":"([^"]+)"', text)[1]
            return "Finished." if "timed_out" in text else Call("multi_agent_v1.wait_agent", {"targets": [child]})

        def spawn(request):
            if "exec" in offered(request):
                return Call("collaboration.spawn_agent", {"task_name": "help", "message": brief, "fork_turns": "none"})
            return Call("multi_agent_v1.spawn_agent", {"message": brief})

        return spawn, *[step] * (len(inner) + 8)

    def use_model(self, name):
        self.config.write_text(f'model = "{name}"\n{self.config.read_text()}')

    def add_mcp_server(self, name):
        script = Path(__file__).with_name("mcp_server.py")
        with self.config.open("a") as config:
            config.write(f'\n[mcp_servers.{name}]\ncommand = "{sys.executable}"\nargs = ["{script}"]\n')

    def request(self, method, **params):
        number = next(self._ids)
        self.peer.send({"id": number, "method": method, "params": params})
        while (message := self._receive()).get("id") != number:
            pass
        assert "error" not in message, message
        return message["result"]

    def _receive(self):
        message = self.peer.receive()
        match message:
            case {"method": "hook/completed", "params": {"run": {"entries": entries}}}:
                self.shown += "".join(entry["text"] + "\n" for entry in entries if entry["kind"] != "context")
            case {"method": "item/completed", "params": {"item": {"type": "agentMessage", "text": text}}}:
                self.shown += text + "\n"
        return message

    def start(self, method="thread/start", **params):
        self.exit()
        self.peer = Peer([os.environ["CODEX_BIN"], "app-server"], self.home, self.env)
        self.request("initialize", clientInfo={"name": "tests", "version": "1"})
        self.peer.send({"method": "initialized"})
        self.session = self.request(method, **params)["thread"]["id"]

    def terminal(self):
        """The interactive screen, past its first-run questions."""
        with self.config.open("a") as config:
            config.write(f'\n[projects."{self.home.workspace}"]\ntrust_level = "trusted"\n')
        return Screen([os.environ["CODEX_BIN"], "--no-daemon"], self.home, self.env, ready="GPT-6")

    def start_with_folder(self, folder):
        self.start(sandbox="workspace-write", config={"sandbox_workspace_write.writable_roots": [str(folder)]})

    def resume(self):
        self.start("thread/resume", threadId=self.session)

    def fork(self):
        self.start("thread/fork", threadId=self.session)

    def clear(self):
        self.session = self.request("thread/start", sessionStartSource="clear")["thread"]["id"]

    def compact(self):
        self.model.script("The work so far.")
        self.request("thread/compact/start", threadId=self.session)
        self.finish_turn()

    def say(self, text, *steps):
        if not self.peer:
            self.start()
        self.model.script(*steps)
        self.shown = ""
        self.request("turn/start", threadId=self.session, input=[{"type": "text", "text": text}])
        return self.finish_turn()

    def finish_turn(self):
        while True:
            message = self._receive()
            if message.get("method") == "turn/completed" and message["params"]["threadId"] == self.session:
                return self.shown

    def approved(self, text, call):
        """A turn whose call is stopped and then approved. Returns the question."""
        question = self.say(text, call, "I need your approval.")
        command = re.search(r"(?<!/)hookgate approve [\w-]+", question)
        assert command, question
        self.say(command[0], Call(call.tool, call.args), "Finished.")
        return question

    def kill(self):
        self.peer.kill()
        self.peer = None

    def exit(self):
        if self.peer:
            self.peer.close()
            self.peer = None

    def close(self):
        self.exit()
        self.model.close()
