"""A scratch machine: a home folder, a host name and an /etc of its own. Its login is root, like every other's."""

import json
import os
import shlex
import subprocess
import uuid
from pathlib import Path
from typing import Any


class Machine:
    def __init__(self, folder: Path, name: str) -> None:
        self.name = name
        self.folder = folder
        self.home = folder / "home"
        #: What is written here appears in the machine's /etc.
        self.etc = folder / "etc"
        self.workspace = self.home / "project"
        self.config = self.home / ".config/hookgate/hookgate.toml"
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "HOOKGATE_CACHE": os.environ["HOOKGATE_CACHE"],
        }
        for needed in (self.etc, self.workspace, self.config.parent, folder / "system-etc", folder / "root"):
            needed.mkdir(parents=True)
        (self.etc / "hostname").write_text(name + "\n")
        (self.etc / "machine-id").write_text(uuid.uuid4().hex + "\n")

    def run(self, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        """Runs hookgate, and returns once its output has been closed."""
        return self.start([os.environ["HOOKGATE_BIN"], *arguments], stdin)

    def script(self, line: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        """Runs a line as typed at the machine's shell. `sudo` gives it another home, as root's would be."""
        functions = (
            f'hookgate() {{ {shlex.quote(os.environ["HOOKGATE_BIN"])} "$@"; }}; sudo() {{ HOME=~/../root "$@"; }}'
        )
        return self.start(["bash", "-c", f"{functions}; {line}"], stdin)

    def start(self, program: list[str], stdin: str) -> subprocess.CompletedProcess[str]:
        # The system's /etc is mounted beside the machine's, which links to all that it does not have itself.
        system = self.folder / "system-etc"
        for name in set(os.listdir("/etc")) - set(os.listdir(self.etc)) - {"hookgate"}:
            target = os.readlink(f"/etc/{name}") if os.path.islink(f"/etc/{name}") else system / name
            (self.etc / name).symlink_to(target)
        prepare = [
            ["hostname", self.name],
            ["mount", "--no-mtab", "--rbind", "/etc", str(system)],
            ["mount", "--no-mtab", "--bind", str(self.etc), "/etc"],
        ]
        script = " && ".join([*map(shlex.join, prepare), 'exec "$@"'])
        command = ["unshare", "--uts", "--mount", "sh", "-c", script, "sh", *program]
        return subprocess.run(
            command, input=stdin, env=self.environment, cwd=self.workspace, capture_output=True, text=True, timeout=300
        )

    def ok(self, *arguments: str, stdin: str = "") -> str:
        result = self.run(*arguments, stdin=stdin)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def hook(self, event: str, **fields: Any) -> dict[str, Any]:
        """One hook call of Claude Code, and the reply."""
        payload = {"hook_event_name": event, "session_id": f"on-{self.name}", "cwd": str(self.workspace), **fields}
        reply: dict[str, Any] = json.loads(self.ok("hook", "claude-code", stdin=json.dumps(payload)) or "{}")
        return reply

    def shell(self, command: str) -> str:
        """The verdict on a command, which is not run."""
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": uuid.uuid4().hex}
        return str(self.hook("PreToolUse", **call).get("hookSpecificOutput", {}).get("permissionDecision", "allow"))

    def log(self, *options: str) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.ok("log", "--json", *options).splitlines()]
