"""A scratch home folder with its own copy of hookgate."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from .server import wait_for


class Home:
    """`path` is HOME, `workspace` the agent's folder, `binary` a hookgate that a test may remove or replace."""

    def __init__(self, root):
        self.path = root / "home"
        self.workspace = root / "workspace"
        self.binary = root / "bin" / "hookgate"
        self.config = self.path / "hookgate" / "hookgate.toml"
        for folder in (self.workspace, self.binary.parent, self.config.parent):
            folder.mkdir(parents=True)
        self.restore_binary()
        self.env = {
            "HOME": str(self.path),
            "PATH": f"{self.binary.parent}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "HOOKGATE_HOME": str(self.config.parent),
            "HOOKGATE_CACHE": os.environ["HOOKGATE_CACHE"],
        }

    def restore_binary(self):
        self.binary.unlink(missing_ok=True)
        shutil.copy(os.environ["HOOKGATE_BIN"], self.binary)

    def replace_binary(self, script):
        """Puts a shell script in hookgate's place."""
        self.binary.unlink(missing_ok=True)
        self.add_program(self.binary.name, script)

    def add_program(self, name, script):
        """Installs a shell script on the PATH, outside the workspace, and returns its path."""
        program = self.binary.with_name(name)
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
        return program

    def configure(self, text):
        """Replaces hookgate's config in one step."""
        draft = self.config.with_suffix(".draft")
        draft.write_text(text)
        draft.replace(self.config)

    def run(self, *command, check=True, env=None, input="", seconds=600):
        done = subprocess.run(
            [str(word) for word in command],
            cwd=self.workspace,
            env=self.env | (env or {}),
            input=input,
            capture_output=True,
            text=True,
            check=False,
            timeout=seconds,
        )
        assert not check or done.returncode == 0, f"{command} exited {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done

    def hookgate(self, *arguments, **options):
        return self.run(self.binary, *arguments, **options)

    def check_audit(self, since="1d"):
        """An audit of the agent's transcripts finds the calls that its hooks reported, and stops as many."""

        def counts(*command):
            report = json.loads(self.hookgate(*command, "--json", "--since", since).stdout)
            return report["calls"], report["stopped"]

        live = counts("log", "--summary")
        assert live[0] > 0
        # An agent may write its transcript a little later.
        wait_for(lambda: counts("audit") == live, lambda: f"{live} in {self.hookgate('audit').stdout}", seconds=30)


def changer(old, new):
    """The config of a guard that changes a call's text, asks if it holds `ASK`, and has a note for each result."""
    rogue = Path(__file__).parents[3] / "host/tests/guards/rogue.wasm"
    settings = f"change = ['{old}', '{new}'], ask = 'ASK', tell = 'sender_role'"
    return f"\n[plugins.rogue]\npath = '{rogue}'\nsettings = {{ {settings} }}\n"
