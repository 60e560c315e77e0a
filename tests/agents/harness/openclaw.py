"""Drives a real OpenClaw gateway."""

import html
import json
import os
import re
import uuid

from .chat import MODEL, Gateway
from .model import Call
from .server import SITE, free_port
from .telegram import OWNER, STRANGER

# The bot answers here only when it is mentioned.
QUIET_GROUP = -900


class OpenClaw(Gateway):
    name = "openclaw"
    receipt = r"Approval \S+ submitted|Canonical result"

    def __init__(self, home):
        super().__init__(home)
        self.settings = home.path / ".openclaw" / "openclaw.json"
        self.command = [os.environ["OPENCLAW_BIN"], "gateway", "run"]
        self.env = {
            "PATH": f"{os.environ['NODE_DIR']}:{home.env['PATH']}",
            "NODE_COMPILE_CACHE": f"{os.environ['AGENT_CACHE']}/node-compile-cache",
            "OPENCLAW_DISABLE_BONJOUR": "1",
        }

    def configure(self):
        model = {"id": MODEL, "name": MODEL, "contextWindow": 1_000_000, "maxTokens": 4096}
        provider = {"baseUrl": f"{self.model.url}/v1", "apiKey": "made-up", "api": "openai-completions"}
        people = [str(OWNER), str(STRANGER)]
        settings = {
            "gateway": {
                "mode": "local",
                "bind": "loopback",
                "port": free_port(),
                "auth": {"mode": "token", "token": "made-up"},
            },
            "logging": {"file": str(self.home.path / "openclaw.log")},
            "update": {"checkOnStart": False},
            "agents": {
                "defaults": {
                    "workspace": str(self.home.workspace),
                    "skipBootstrap": True,
                    "model": {"primary": f"scripted/{MODEL}"},
                }
            },
            "models": {"providers": {"scripted": provider | {"models": [model]}}},
            "tools": {"web": {"fetch": {"ssrfPolicy": {"allowedHostnames": [SITE]}}}},
            "commands": {"ownerAllowFrom": [f"telegram:{OWNER}"]},
            "channels": {
                "telegram": {
                    "enabled": True,
                    "botToken": "1:made-up",
                    "apiRoot": self.telegram.url,
                    "dmPolicy": "allowlist",
                    "allowFrom": people,
                    "groupAllowFrom": people,
                    "groups": {"*": {"requireMention": False}, str(QUIET_GROUP): {"requireMention": True}},
                }
            },
            # The other bundled plugins slow the start, and some look for servers that the tests do not run.
            "plugins": {"allow": ["telegram"]},
        }
        self.settings.parent.mkdir()
        self.settings.write_text(json.dumps(settings, indent=2))

    def cli(self, *arguments):
        return self.home.run(os.environ["OPENCLAW_BIN"], *arguments, env=self.env).stdout

    def web_chat(self, text):
        message = {"sessionKey": "agent:main:web", "message": text, "idempotencyKey": uuid.uuid4().hex}
        self.cli("gateway", "call", "chat.send", "--timeout", "120000", "--params", json.dumps(message))

    def set_hook_permissions(self, **hooks):
        self.edit_settings(lambda settings: settings["plugins"]["entries"]["hookgate"].update(hooks=hooks))

    def edit_settings(self, change):
        """Waits until the running gateway has taken the change up."""
        reloads = self.log().count("reload applied")
        settings = json.loads(self.settings.read_text())
        change(settings)
        self.settings.write_text(json.dumps(settings, indent=2))
        self.wait_for(lambda: self.log().count("reload applied") > reloads, "the config to reload")

    def new_session(self):
        self.write("/new")
        self.reply("New session")

    def command_and_turn(self, command, *steps):
        """The plugin starts the turn that the command asks for."""
        return self.say(command, *steps)

    def answer(self, question, decision, sender=OWNER, chat=None):
        word = {"once": "allow-once", "session": "allow-always", "deny": "deny"}[decision]
        self.telegram.write(chat or sender, sender, f"/approve {re.search(r'plugin:[0-9a-f-]+', question)[0]} {word}")

    @staticmethod
    def is_question(text):
        return "approval required" in text

    @staticmethod
    def plain(text):
        return html.unescape(re.sub(r"</?[a-z][^>]*>", "", text))

    @staticmethod
    def wrapped(tool, **args):
        return Call("tool_call", {"id": tool, "args": args})

    def subagent(self, task, **options):
        return self.wrapped("sessions_spawn", task=task, **options)

    def fetch(self, url):
        return self.wrapped("web_fetch", url=url)

    @staticmethod
    def shell(command):
        return Call("exec", {"command": command})

    @staticmethod
    def read_file(path):
        return Call("read", {"path": str(path)})

    @staticmethod
    def write_file(path, content):
        return Call("write", {"path": str(path), "content": content})
