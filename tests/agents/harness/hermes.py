"""Drives a real Hermes: its gateway, and its command line."""

import json
import os
import pty
import re
import select
import signal
import subprocess
import termios
import time
from contextlib import contextmanager

from .chat import MODEL, Gateway
from .model import Call, Model, chat_completions
from .server import as_json, wait_for
from .telegram import OWNER, STRANGER

# All else is as Hermes comes. The two under `security` would download programs, and a stranger can only speak into the
# owner's conversation if a group shares one.
SETTINGS = """\
model:
  provider: custom
  default: {model}
  base_url: {model_url}/v1
  api_key: made-up
  api_mode: chat_completions
  context_length: 1000000
security:
  tirith_enabled: false
  allow_lazy_installs: false
terminal:
  cwd: {workspace}
group_sessions_per_user: false
platforms:
  telegram:
    enabled: true
    extra:
      base_url: {telegram_url}/bot
      allow_admin_from: ["{owner}"]
      group_allow_admin_from: ["{owner}"]
      group_user_allowed_commands: [plan, hookgate]
"""


class HermesModel(Model):
    """Keeps the script from Hermes's background reviews, and answers whole where Hermes does not stream."""

    def respond(self, path, body):
        if b'"Review the conversation above' in body:
            status, kind, text = 200, "text/event-stream", chat_completions("Nothing to save.", json.loads(body))
        else:
            status, kind, text = super().respond(path, body)
        if status != 200 or json.loads(body).get("stream"):
            return status, kind, text
        first, last = (json.loads(event.removeprefix("data: ")) for event in text.split("\n\n")[:2])
        return as_json(last | {"choices": [last["choices"][0] | {"message": first["choices"][0]["delta"]}]})


class Terminal:
    def __init__(self, descriptor):
        self._descriptor = descriptor
        self._screen = b""

    def type(self, line, until):
        self._screen = b""
        if line:
            os.write(self._descriptor, line.encode())
            self.wait_for(line[-1])
            time.sleep(0.5)  # An Enter that comes with the text is taken for part of a paste.
        os.write(self._descriptor, b"\r")
        self.wait_for(until)

    def wait_for(self, text):
        def is_shown():
            while select.select([self._descriptor], [], [], 0)[0]:
                self._screen += os.read(self._descriptor, 65536)
            return text.encode() in self._screen

        wait_for(is_shown, lambda: f"{text!r} in {self._screen[-2000:]}")


class Hermes(Gateway):
    name = "hermes"
    receipt = r"Commands? (approved|denied)|Interrupting current task|Queued for the next turn"

    def __init__(self, home):
        super().__init__(home, HermesModel)
        self.settings = home.path / ".hermes" / "config.yaml"
        self.command = [os.environ["HERMES_BIN"], "gateway", "run"]
        self.env = {
            "TELEGRAM_BOT_TOKEN": "1:made-up",
            "TELEGRAM_ALLOWED_USERS": f"{OWNER},{STRANGER}",
            "TELEGRAM_HOME_CHANNEL": str(OWNER),
            "HERMES_TELEGRAM_DISABLE_FALLBACK_IPS": "1",
        }

    def configure(self):
        self.settings.parent.mkdir()
        urls = {"model_url": self.model.url, "telegram_url": self.telegram.url}
        self.settings.write_text(SETTINGS.format(model=MODEL, workspace=self.home.workspace, owner=OWNER, **urls))

    def cli(self, *arguments):
        return self.home.run(os.environ["HERMES_BIN"], *arguments).stdout

    def query(self, text, *steps, flags=("-Q",)):
        """One `hermes chat -q` process. Returns what it printed, and its session."""
        self.model.script(*steps)
        done = self.home.run(os.environ["HERMES_BIN"], "chat", "-q", text, *flags)
        return done.stdout, re.search(r"\d{8}_\d{6}_[0-9a-f]+", done.stderr + done.stdout)[0]

    @contextmanager
    def terminal(self):
        """Interactive `hermes chat` on a pseudo-terminal."""
        ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (50, 160))
        env = self.home.env | {"TERM": "xterm"}
        streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
        command = [os.environ["HERMES_BIN"], "chat"]
        process = subprocess.Popen(command, cwd=self.home.workspace, env=env, start_new_session=True, **streams)
        try:
            terminal = Terminal(ours)
            terminal.wait_for("❯")
            yield terminal
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            os.close(ours)
            os.close(theirs)

    def log(self):
        own = self.settings.parent / "logs" / "agent.log"
        return super().log() + (own.read_text(errors="replace") if own.exists() else "")

    def write(self, text, *steps, **options):
        if text.startswith(("/hookgate", "/plan")):
            time.sleep(0.5)  # A plugin's command that comes just as a turn ends stays in Hermes's queue.
        super().write(text, *steps, **options)

    def new_session(self):
        self.write("/new")
        self.reply("Confirm /new")
        self.write("/approve")
        self.reply("✨")

    def command_and_turn(self, command, *steps):
        """A plugin cannot start a turn, so the owner does."""
        assert "Send any message" in self.say(command)
        return self.say("Go on.", *steps)

    def answer(self, question, decision, sender=OWNER, chat=None):
        command = {"once": "/approve", "session": "/approve session", "deny": "/deny"}[decision]
        self.telegram.write(chat or sender, sender, command)

    @staticmethod
    def is_question(text):
        return "Approval Required" in text

    @staticmethod
    def plain(text):
        return re.sub(r"\\(.)", r"\1", text)

    @staticmethod
    def subagent(task):
        return Call("delegate_task", {"goal": task})

    def fetch(self, url):
        # `web_extract` needs a paid service.
        return self.shell(f"curl -s {url}")

    @staticmethod
    def shell(command):
        return Call("terminal", {"command": command})

    @staticmethod
    def read_file(path):
        return Call("read_file", {"path": str(path)})

    @staticmethod
    def write_file(path, content):
        return Call("write_file", {"path": str(path), "content": content})
