"""The real Claude Code, driven over the stream that its SDK and editor extensions use."""

import json
import os
import uuid

from .model import Call, Model, strings
from .peer import Peer, events
from .screen import Screen
from .server import as_json

USAGE = {"input_tokens": 1, "output_tokens": 1}


def messages(step, request):
    """The wire format of `/v1/messages`, streamed."""
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": step.id, "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.args)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    head = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": request["model"]}
    stop = "tool_use" if isinstance(step, Call) else "end_turn"
    return events(
        {"type": "message_start", "message": {**head, "content": [], "usage": USAGE}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": USAGE},
        {"type": "message_stop"},
    )


class ClaudeModel(Model):
    """Also auto mode's classifier, which finds every call harmless."""

    def respond(self, path, body):
        request = json.loads(body or "{}")
        if path != "/v1/messages" or request.get("stream"):
            return super().respond(path, body)
        content = [{"type": "text", "text": "<severity>0</severity>"}]
        head = {"id": "msg", "type": "message", "role": "assistant", "model": request["model"]}
        return as_json({**head, "content": content, "stop_reason": "end_turn", "usage": USAGE})


class ClaudeCode:
    """After `say`, `shown` is what the user saw in that turn and `questions` what they were asked.

    `mode` is the permission mode of the next start. Auto mode is the one in which the terminal opens.
    """

    name = "claude-code"
    context_file = "CLAUDE.md"
    added_since_first_release = ("PreSkillShellCommand", "ConfigChange")

    def __init__(self, home):
        self.home = home
        self.model = ClaudeModel({"/v1/messages": messages})
        self.env = {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": "made-up",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_AUTO_MODE_SERVER": "0",  # The classifier's verdict then comes in a request of its own.
        }
        self.mode = "auto"
        self.settings = home.path / ".claude" / "settings.json"
        self.peer = None
        self.session = None
        self.shown = ""
        self.questions = []
        self.tools = []

    @staticmethod
    def shell(command):
        return Call("Bash", {"command": command})

    def delegate(self, brief, *steps):
        """The steps of a turn in which a subagent takes `steps`."""
        task = {"description": "help", "prompt": brief, "subagent_type": "general-purpose", "run_in_background": False}
        report = [Call("SubagentHandback", {"message": "The subagent is done."})] if self.mode == "auto" else ["Done."]
        return Call("Agent", task), *steps, *report, "Finished."

    def write(self, name, text):
        return Call("Write", {"file_path": str(self.home.workspace / name), "content": text})

    def start(self, *options):
        self.exit()
        stream = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
        permissions = ["--permission-mode", self.mode, "--permission-prompt-tool", "stdio"]
        self.peer = Peer([os.environ["CLAUDE_BIN"], "-p", *stream, *permissions, *options], self.home, self.env)

    def terminal(self):
        """The interactive screen, past its first-run questions."""
        answered = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [self.env["ANTHROPIC_API_KEY"]]},
            "projects": {str(self.home.workspace): {"hasTrustDialogAccepted": True}},
        }
        (self.home.path / ".claude.json").write_text(json.dumps(answered))
        return Screen([os.environ["CLAUDE_BIN"]], self.home, self.env, ready="❯")

    def start_with_folder(self, folder):
        self.start("--add-dir", str(folder))

    def resume(self):
        self.start("--resume", self.session)

    def fork(self):
        self.start("--resume", self.session, "--fork-session")

    def clear(self):
        self.say("/clear")

    def compact(self):
        self.say("/compact", "The work so far.")

    def say(self, text, *steps, approve=False):
        """One turn. `approve` is the user's answer to every question."""
        if not self.peer:
            self.start()
        self.model.script(*steps)
        self.shown, self.questions = "", []
        self.peer.send({"type": "user", "message": {"role": "user", "content": text}})
        return self.finish_turn(approve)

    def finish_turn(self, approve=False):
        while True:
            message = self.peer.receive()
            self.session = message.get("session_id", self.session)
            match message:
                case {"type": "control_request", "request": {"subtype": "can_use_tool"} as request}:
                    self.questions.append("\n".join(strings(request)))
                    answer = {"behavior": "allow", "updatedInput": request["input"]}
                    answer = answer if approve else {"behavior": "deny", "message": "The user said no."}
                    response = {"subtype": "success", "request_id": message["request_id"], "response": answer}
                    self.peer.send({"type": "control_response", "response": response})
                case {"type": "assistant", "message": {"content": content}}:
                    self.shown += "".join(block.get("text", "") + "\n" for block in content)
                case {"type": "system", "subtype": "informational", "content": content}:
                    # One notice is about this harness's classifier.
                    self.shown += "" if "CLAUDE_CODE_AUTO_MODE_SERVER" in content else content + "\n"
                case {"type": "system", "subtype": "hook_response", "hook_event": "SessionStart", "stdout": output}:
                    # The terminal prints this one; the stream passes it on raw.
                    self.shown += json.loads(output or "{}").get("systemMessage", "") + "\n"
                case {"type": "system", "subtype": "init", "tools": tools}:
                    self.tools = tools
                case {"type": "result"}:
                    return self.shown

    def approved(self, text, call):
        """A turn whose call is stopped and then approved. Returns the question."""
        self.say(text, call, "Finished.", approve=True)
        (question,) = self.questions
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
