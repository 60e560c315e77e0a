"""An agent that runs as a gateway, and that the tests talk to over Telegram."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

from .model import Model, chat_completions
from .server import wait_for
from .telegram import OWNER, Telegram

# Every built-in bundle, with the guards for GPT-5 models on through the model's name.
MODEL = "gpt-5-scripted"
CONFIG = """
bundles = ["safety", "accidents", "discipline", "claims", "practitioner"]

[plugins.follow-through.settings]
auto_continue = { enabled = true, max_cycles = 1 }

[[plugins.prompt-overlay.settings.overrides]]
models = ["gpt-5*"]
interaction_style = "STYLE-SECTION"

[[plugins.rules.settings.rules]]
name = "key"
hook = "after_tool_call"
pattern = "KEY-[0-9]+"
verdict = "rewrite"
replacement = "KEY-HIDDEN"
message = "A key was removed."

[[plugins.rules.settings.rules]]
name = "frozen"
hook = "before_tool_call"
pattern = "FROZEN"
verdict = "deny"
message = "That text may not be written."

[[plugins.rules.settings.rules]]
name = "codename"
hook = "message_sending"
pattern = "Bluebird"
verdict = "deny"
message = "The code name stays private."
"""


class Gateway:
    """Subclasses give `name`, `configure()`, `command`, `receipt`, `is_question(text)` and the agent's tool calls."""

    def __init__(self, home, model=Model):
        self.home = home
        self.model = model({"/v1/chat/completions": chat_completions})
        self.telegram = Telegram()
        self.env = {}
        self._log = home.path / "gateway.log"
        self._process = None
        self._seen = 0

    def install(self):
        self.configure()
        self.home.configure(CONFIG)
        self.home.hookgate("install", self.name, env=self.env)

    def start(self):
        with self._log.open("a") as log:
            self._process = subprocess.Popen(
                self.command,
                cwd=self.home.workspace,
                env=self.home.env | self.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.wait_for(lambda: self.telegram.polled, "the gateway to start", seconds=900)

    def close(self):
        if self._process and self._process.poll() is None:
            for pid in self.hookgate_pids():
                os.kill(pid, signal.SIGKILL)
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        self.model.close()
        self.telegram.close()

    def reset(self):
        """Undoes what a test broke, and starts a new session."""
        if not self.home.binary.exists() or self.home.binary.stat().st_size < 1000:
            self.home.restore_binary()
            self.kill_hookgate()
        if self.home.config.read_text() != CONFIG:
            self.reconfigure(CONFIG)
        self.new_session()

    def reconfigure(self, config):
        """Changes hookgate's config, and waits until the running hookgate has taken it up."""
        before = self.say("/hookgate status")
        self.home.configure(config)
        self.wait_for(lambda: self.say("/hookgate status") != before, "hookgate to reload")

    def log(self):
        return self._log.read_text(errors="replace")

    def wait_for(self, condition, what, **limit):
        def context():
            latest = self.telegram.delivered[-4:]
            return f"{what}\ndelivered: {latest}\nsteps left: {self.model.steps}\n{self.log()[-2500:]}"

        def check():
            assert self._process.poll() is None, f"the gateway exited before {context()}"
            return condition()

        return wait_for(check, context, **limit)

    def expect(self, *steps):
        """Scripts the model, and forgets what has been delivered."""
        self.model.script(*steps)
        self._seen = len(self.telegram.delivered)

    def write(self, text, *steps, sender=OWNER, chat=None, **extras):
        self.expect(*steps)
        self.telegram.write(chat or sender, sender, text, **extras)

    def delegate(self, steps, request, **options):
        """Has the model start a subagent that follows `steps`, and waits for the turn that gets its report."""
        parent = [self.subagent("CHILD-TASK", **options), "A helper is on it.", "The helper has reported."]

        def step(sent):
            is_parent = any(
                request in str(message["content"]) for message in sent["messages"] if message["role"] == "user"
            )
            return (parent if is_parent else steps).pop(0)

        self.write(request, *[step] * (len(parent) + len(steps)))
        self.wait_for(lambda: not parent and len(self.delivered()) >= 2, "the subagent's report")

    def offered_tools(self):
        return {tool["function"]["name"] for tool in self.model.requests[-1]["tools"]}

    def uncatalogued(self, tools):
        """Those of `tools` that hookgate's catalogue lacks for this agent."""
        call = {"hook": "before_tool_call", "agent": self.name, "args": {}}
        events = "\n".join(json.dumps(call | {"tool": tool}) for tool in tools)
        # A store of its own, so that the list holds these calls alone.
        env = {"HOOKGATE_HOME": str(self.home.path / "catalogue")}
        self.home.hookgate("serve", "--stdio", input=events, env=env)
        rows = [line.split() for line in self.home.hookgate("tools", env=env).stdout.splitlines()]
        known = {row[1] for row in rows if row[:1] == [self.name] and not row[3].startswith("unknown")}
        return sorted(set(tools) - known)

    def tool_results(self):
        return [str(message["content"]) for message in self.model.requests[-1]["messages"] if message["role"] == "tool"]

    def everything_received(self):
        return "\n".join(map(self.model.received, range(len(self.model.requests))))

    def delivered(self):
        """What the bot has sent since the last `expect`."""
        texts = [self.plain(text) for _, text in self.telegram.delivered[self._seen :]]
        # The receipt for an earlier answer can come at any time.
        return [text for text in texts if not re.search(self.receipt, text)]

    def reply(self, part=""):
        """Waits for a message that holds `part`."""
        return self.wait_for(lambda: [text for text in self.delivered() if part in text], f"a reply with {part!r}")[-1]

    def say(self, text, *steps, **sender):
        """One turn in which nothing is asked. Returns the message that carries the last step."""
        self.write(text, *steps, **sender)
        part = steps[-1].split("\n")[0] if steps else ""
        self.wait_for(lambda: any(part in text or self.is_question(text) for text in self.delivered()), repr(part))
        assert not any(map(self.is_question, self.delivered())), f"the owner was asked: {self.delivered()}"
        return self.reply(part)

    def question(self):
        return self.wait_for(lambda: list(filter(self.is_question, self.delivered())), "a question to the owner")[-1]

    def hookgate_pids(self):
        """The gateway's own `hookgate serve` children."""
        family, children = {self._process.pid}, []
        parents = {}
        for stat in Path("/proc").glob("[0-9]*/stat"):
            try:
                name, _, rest = stat.read_text().partition("(")[2].rpartition(")")
            except OSError:
                continue
            if rest.split()[0] != "Z":
                parents[int(stat.parent.name)] = (int(rest.split()[1]), name)
        while new := {pid for pid, (parent, _) in parents.items() if parent in family} - family:
            family |= new
            children += [pid for pid in new if parents[pid][1] == "hookgate"]
        return children

    def kill_hookgate(self):
        for pid in self.hookgate_pids():
            os.kill(pid, signal.SIGKILL)
        self.wait_for(lambda: not self.hookgate_pids(), "hookgate to die")
