"""The processes under test. Each answers a list of texts with a flag and a time for each."""

import json
import subprocess
import time
from itertools import count
from pathlib import Path
from typing import Any

Timings = list[tuple[bool, int]]

OFFLINE = {
    "OTEL_SDK_DISABLED": "true",
    "DO_NOT_TRACK": "1",
    "NEMO_GUARDRAILS_NO_USAGE_STATS": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "true",
    "HF_HUB_OFFLINE": "1",
}


def environment_of(home: Path, config: str = "") -> dict[str, str]:
    """Makes a home for hookgate, unless it is there. All homes share one cache of compiled code."""
    if not home.exists():
        home.mkdir()
        if config:
            (home / "hookgate.toml").write_text(config)
    return {"HOME": str(home), "HOOKGATE_HOME": str(home), "HOOKGATE_CACHE": str(home.parent / "cache")}


class Process:
    """A child that answers each line with one line."""

    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        pipe = subprocess.PIPE
        self.child = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment)

    def exchange(self, line: bytes) -> bytes:
        assert self.child.stdin and self.child.stdout
        self.child.stdin.write(line)
        self.child.stdin.flush()
        if not (answer := self.child.stdout.readline()):
            raise SystemExit(f"{self.child.args!r} ended early")
        return answer

    def close(self) -> None:
        self.child.kill()
        self.child.wait()


class Peer(Process):
    def __init__(self, python: Path, name: str, rules: list[str], guest: Path, home: Path) -> None:
        script = Path(__file__).with_name("peer.py")
        command = [str(python), str(script), name, json.dumps(rules), str(guest)]
        super().__init__(command, {"HOME": str(home), **OFFLINE})

    def measure(self, texts: list[str]) -> Timings:
        timings: Timings = json.loads(self.exchange(json.dumps(texts).encode() + b"\n"))
        return timings


class Hookgate(Process):
    """`serve --stdio` with the store and the log on. Times include JSON and the pipes."""

    def __init__(self, binary: Path, home: Path, config: str = "") -> None:
        self.runs = count()
        super().__init__([str(binary), "serve", "--stdio"], environment_of(home, config))

    def send(self, hook: str, session: str, **fields: Any) -> tuple[dict[str, Any], int]:
        start = time.perf_counter_ns()
        line = json.dumps({"hook": hook, "session": session, **fields}).encode() + b"\n"
        outcome = json.loads(self.exchange(line))
        elapsed = time.perf_counter_ns() - start
        rules = {finding["rule"] for finding in outcome.get("findings", [])}
        if "error" in outcome or rules & {"plugin-error", "store-unavailable"}:
            raise SystemExit(f"a failure is no measurement: {outcome}")
        return outcome, elapsed

    def measure(self, texts: list[str]) -> Timings:
        """Each text is the reply of a run of its own, recovered as when an agent gives no id."""
        timings = []
        for text in texts:
            run = str(next(self.runs))
            self.send("before_prompt_build", "s", run=run, text="Why is the import job slow?")
            outcome, elapsed = self.send("message_sending", "s", text=text)
            timings.append(("findings" in outcome, elapsed))
        return timings

    def turn(self, session: str, number: int, answer: str) -> dict[str, int]:
        """A whole turn in a tainted session, with the time of each of its six events."""
        run, url = {"run": str(number)}, f"https://docs.example.org/page/{number}"
        fetch = {"tool": "web_fetch", "args": {"url": url}, "call_id": f"{number}a", **run}
        shell = {"tool": "exec", "args": {"command": "git diff | head"}, "call_id": f"{number}b", **run}
        events: dict[str, tuple[str, dict[str, Any]]] = {
            "prompt": ("before_prompt_build", {"text": f"Read {url} and review my change.", **run}),
            "fetch": ("before_tool_call", fetch),
            "result": ("after_tool_call", {"text": answer, **fetch}),
            "shell call": ("before_tool_call", shell),
            "answer": ("before_finalize", {"text": answer, **run}),
            "reply": ("message_sending", {"text": answer}),
        }
        return {name: self.send(hook, session, **fields)[1] for name, (hook, fields) in events.items()}

    def resident_mb(self) -> float:
        listed = subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.child.pid)])
        return int(listed) / 1024


class Hook:
    """`hook claude-code`: a process for each event. Times are in milliseconds, from start to exit."""

    def __init__(self, binary: Path, home: Path, config: str = "") -> None:
        self.command = [str(binary), "hook", "claude-code"]
        self.environment = environment_of(home, config)
        self.workspace = home / "workspace"
        self.workspace.mkdir(exist_ok=True)
        self.calls = count()

    def payload(self, event: str, session: str, turn: int, **fields: Any) -> bytes:
        where = {"session_id": session, "prompt_id": str(turn), "cwd": str(self.workspace)}
        return json.dumps({"hook_event_name": event, **where, **fields}).encode()

    def prompt(self, session: str, turn: int) -> bytes:
        return self.payload("UserPromptSubmit", session, turn, prompt="Why is the import job slow?")

    def shell_call(self, session: str, turn: int) -> bytes:
        """It is no local read, so any failure makes hookgate ask. Only silence is a measurement."""
        call = {"tool_name": "Bash", "tool_input": {"command": "git log --oneline | head -20 && cargo test"}}
        return self.payload("PreToolUse", session, turn, tool_use_id=str(next(self.calls)), **call)

    def run(self, payload: bytes, command: list[str] | None = None) -> tuple[bytes, float]:
        """What hookgate, or another `command`, prints, and its time."""
        start = time.perf_counter()
        done = subprocess.run(command or self.command, input=payload, env=self.environment, capture_output=True)
        elapsed = (time.perf_counter() - start) * 1000
        if done.returncode or done.stderr:
            raise SystemExit(f"a failure is no measurement: {done}")
        return done.stdout, elapsed

    def allow(self, call: bytes, command: list[str] | None = None) -> float:
        output, elapsed = self.run(call, command)
        if output:
            raise SystemExit(f"a call that was stopped is no measurement: {output!r}")
        return elapsed
