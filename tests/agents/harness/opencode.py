"""Drives a real OpenCode, of either version."""

import json
import os
import shutil
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path

from .coding import CodingAgent
from .model import Call
from .server import wait_for


def binary(modules, package):
    """The native program, which the package's install script would otherwise link."""
    return str(min(Path(os.environ[modules]).glob(f"{package}-linux-*/bin/opencode*"), key=lambda path: len(str(path))))


class OpenCode(CodingAgent):
    name = "opencode"

    def __init__(self, home):
        super().__init__(home)
        self.folder = home.path / ".config" / "opencode"
        self.ready = self.model_name
        off = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD"]
        self.env = {f"OPENCODE_DISABLE_{name}": "1" for name in off} | {"npm_config_offline": "true"}

    def configure(self, **more):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": "made-up"},
            "models": {self.model_name: {"name": self.model_name}},
        }
        settings = {"provider": {"scripted": provider}, "model": f"scripted/{self.model_name}"}
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "opencode.json").write_text(json.dumps(settings | more))

    def add_mcp_server(self, name, command):
        self.configure(mcp={name: {"type": "local", "command": command}})

    def own_files(self):
        inside = ["opencode.json", "plugins/hookgate.js", "hookgate/hookgate.json"]
        return [*(self.folder / name for name in inside), "opencode.json", ".opencode/plugins/new.js"]

    @staticmethod
    def fork_options():
        return ["--continue", "--fork"]

    @staticmethod
    def fetch(url):
        return Call("webfetch", {"url": url, "format": "text"})

    def read_file(self, path):
        return Call("read", {self.path_argument: str(path)})

    def write_file(self, path, content):
        # GPT models are offered no other tool for it.
        patch = f"*** Begin Patch\n*** Add File: {path}\n+{content}\n*** End Patch"
        return Call(self.patch_tool, {"patchText": patch})


class OpenCode1(OpenCode):
    shows_notes_without_a_screen = True
    path_argument, patch_tool = "filePath", "apply_patch"

    def __init__(self, home):
        super().__init__(home)
        self.interactive = [binary("OPENCODE_1_DIR", "opencode")]
        self.headless = [*self.interactive, "run"]

    def say(self, *arguments, **options):
        # A run can exit with a lock held, and the next would wait a minute for that to expire.
        locks = self.home.path / ".local/state/opencode/locks"
        shutil.rmtree(locks, ignore_errors=True)
        return super().say(*arguments, **options)

    def settle(self):
        """Waits for the turn that a command takes."""
        wait_for(lambda: self.model.requests, "the command's turn")

    @staticmethod
    def plugin_off():
        return nullcontext(["--pure"])

    @staticmethod
    def mcp_call(server, tool):
        return Call(f"{server}_{tool}", {})

    @staticmethod
    def subagent(task):
        return Call("task", {"description": "Help", "prompt": task, "subagent_type": "general"})

    @staticmethod
    def shell(command):
        return Call("bash", {"command": command, "description": "Runs it"})


class OpenCode2(OpenCode):
    shows_notes_without_a_screen = False
    path_argument, patch_tool = "path", "patch"

    def __init__(self, home):
        super().__init__(home)
        # Without the option it leaves a service running.
        program = binary("OPENCODE_2_DIR", "@opencode/cli")
        self.interactive, self.headless = [program, "--standalone"], [program, "run", "--standalone"]

    def settle(self):
        """A command takes no turn of the model's."""

    @contextmanager
    def plugin_off(self):
        entry = self.folder / "plugins" / "hookgate.js"
        text = entry.read_text()
        entry.write_text("export default {")
        yield []
        entry.write_text(text)

    def mcp_call(self, server, tool, tries=60):
        """It connects to a server in the background, so the model passes the time until the tool is offered."""

        def step(request):
            if f"tools.{server}.{tool}" in json.dumps(request) or tries == 0:
                return Call("execute", {"code": f"return await tools.{server}.{tool}({{}})"})
            time.sleep(1)
            self.model.steps.insert(0, self.mcp_call(server, tool, tries - 1))
            return Call("glob", {"pattern": f"*.{tries}"})

        return step

    @staticmethod
    def subagent(task):
        return Call("subagent", {"description": "Help", "prompt": task, "agent": "general"})

    @staticmethod
    def shell(command):
        return Call("shell", {"command": command})
