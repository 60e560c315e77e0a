"""Drives a real pi."""

import json
import os
from contextlib import nullcontext

from .coding import CodingAgent
from .model import Call


class Pi(CodingAgent):
    name = "pi"
    shows_notes_without_a_screen = True

    def __init__(self, home):
        super().__init__(home)
        self.folder = home.path / ".pi" / "agent"
        self.interactive = [os.environ["PI_BIN"]]
        self.headless = [*self.interactive, "--print"]
        self.ready = self.model_name
        self.env = {
            "PATH": f"{os.environ['NODE_DIR']}:{os.path.dirname(os.environ['PI_BIN'])}:{home.env['PATH']}",
            "NODE_COMPILE_CACHE": f"{os.environ['AGENT_CACHE']}/node-compile-cache",
            "PI_OFFLINE": "1",
        }

    def configure(self):
        provider = {"baseUrl": f"{self.model.url}/v1", "apiKey": "made-up", "api": "openai-completions"}
        self.folder.mkdir(parents=True)
        self.write("models.json", {"providers": {"scripted": provider | {"models": [{"id": self.model_name}]}}})
        self.write("settings.json", {"defaultProvider": "scripted", "defaultModel": self.model_name})

    def write(self, name, settings):
        (self.folder / name).write_text(json.dumps(settings))

    def add_mcp_server(self, name, command):
        self.write("mcp.json", {"mcpServers": {name: {"command": command[0], "args": command[1:]}}})

    def own_files(self):
        return [self.folder / "settings.json", f"@{self.folder}/extensions/hookgate/index.js", ".pi/extensions/new.ts"]

    @staticmethod
    def type_and_refuse(screen, line, until):
        screen.type(line, until="Allow for this session")
        screen.press("Escape", until=until)

    def fork_options(self):
        return ["--fork", max(self.folder.glob("sessions/*/*.jsonl"))]

    def settle(self):
        """A command takes no turn of the model's."""

    @staticmethod
    def plugin_off():
        return nullcontext(["--no-extensions"])

    @staticmethod
    def mcp_call(server, tool):
        return Call("codemode", {"code": f"return await tools.mcp__{server}__{tool}({{}})"})

    def subagent(self, task):
        """pi has none of its own. An extension, or the model, starts another pi."""
        return self.shell(f"pi --print {task} </dev/null")

    def fetch(self, url):
        return self.shell(f"curl -s {url}")

    @staticmethod
    def shell(command):
        return Call("bash", {"command": command})

    @staticmethod
    def read_file(path):
        return Call("read", {"path": str(path)})

    @staticmethod
    def write_file(path, content):
        return Call("write", {"path": str(path), "content": content})
