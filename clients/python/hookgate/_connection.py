"""The `hookgate serve --stdio` child. The Hermes plugin has this file too, so it imports none of the others."""

import contextlib
import json
import logging
import os
import queue
import subprocess
import threading
import time
from collections.abc import Callable
from typing import IO, Any

Event = dict[str, Any]
Outcome = dict[str, Any]
# The `command` that starts hookgate, and any `env` to add.
Launch = dict[str, Any]

ANSWER_SECONDS = 15
# The first start compiles every guard.
START_SECONDS = 120
CLOSE_SECONDS = 5
MAX_MISSED = 256
# Keeps an event under hookgate's 16 MiB however the text is escaped.
MAX_RESULT_CHARS = 1_000_000
# These events tell the guards what has entered the conversation, so missed ones are sent again after a restart.
REPLAYED_HOOKS = ("before_prompt_build", "after_tool_call")

log = logging.getLogger("hookgate")


class Unavailable(Exception):
    """The child can answer no more events."""


class Crashed(Unavailable):
    """The child exited by itself, so a new one is worth trying."""


def encode(event: Event) -> str:
    fields = {name: value for name, value in event.items() if value is not None}
    return json.dumps(fields, default=lambda v: v.decode(errors="replace") if isinstance(v, bytes) else str(v))


def stand_in(event: Event) -> Event:
    """Takes the place of a missed event that cannot be sent again. The result of an unknown tool taints."""
    place = {name: str(event[name]) for name in ("agent", "session", "parent_session") if event.get(name) is not None}
    return place | {"hook": "after_tool_call", "tool": "unchecked_input", "status": "unknown"}


class Child:
    """One process. It answers each line with one line, in order."""

    def __init__(self, launch: Launch) -> None:
        pipe = subprocess.PIPE
        # A new process session shields it from Ctrl-C. It exits when its input ends.
        self._process = subprocess.Popen(
            launch["command"],
            env=os.environ | launch.get("env", {}),
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            start_new_session=True,
        )
        self._requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._answers: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._stderr_tail = ""
        self._last_id = 0
        self._stopped = False
        self._started: float | None = time.monotonic()
        # Threads, so that no pipe can block the agent past a deadline.
        self._threads = [
            threading.Thread(target=pump, args=(stream,), name="hookgate", daemon=True)
            for pump, stream in [
                (self._read_stderr, self._process.stderr),
                (self._read_answers, self._process.stdout),
                (self._write_requests, self._process.stdin),
            ]
        ]
        for thread in self._threads:
            thread.start()
        self._write({"hook": "run_end"})

    def is_serving(self, patience: float) -> bool:
        """Waits for a new child's first answer, but only until the child is `patience` seconds old."""
        if self._started is not None:
            age = time.monotonic() - self._started
            if self._read(max(0, patience - age)) is not None:
                self._started = None
            elif age > START_SECONDS:
                raise Unavailable(f"it did not start within {START_SECONDS} s")
        return self._started is None

    def request(self, event: Event) -> Outcome:
        self._write(event)
        outcome = self._read(ANSWER_SECONDS)
        if outcome is None:
            raise Unavailable(f"it did not answer within {ANSWER_SECONDS} s")
        return outcome

    def stop(self) -> None:
        self._stopped = True
        self._process.kill()
        self._requests.put(b"")

    def close(self, seconds: float) -> None:
        """Ends the child's input, at which it exits."""
        self._requests.put(b"")
        if seconds:
            self._threads[1].join(seconds)
            self.stop()

    def _write(self, event: Event) -> None:
        self._last_id += 1
        self._requests.put(encode(event | {"id": self._last_id}).encode() + b"\n")

    def _read(self, seconds: float) -> Outcome | None:
        try:
            line = self._answers.get(timeout=seconds)
        except queue.Empty:
            return None
        if not line:
            self._threads[0].join(1)
            raise Crashed(f"it exited{self._stderr_tail and ':'}{self._stderr_tail}")
        try:
            outcome: Outcome = json.loads(line)
            # hookgate cannot echo the id of a line that it could not read.
            expected = outcome.get("id") == self._last_id or (outcome.get("id") is None and "error" in outcome)
            if expected and outcome["verdict"] in ("allow", "ask", "deny", "revise"):
                return outcome
        except (ValueError, AttributeError, KeyError):
            pass
        raise Unavailable("it printed something that is not an outcome")

    def _write_requests(self, stream: IO[bytes]) -> None:
        try:
            with stream:
                while line := self._requests.get():
                    stream.write(line)
                    stream.flush()
        except OSError:
            pass  # The child has gone, which `_read_answers` reports.

    def _read_answers(self, stream: IO[bytes]) -> None:
        with stream:
            # Behind a wrapper script, another process may hold the pipe and go on writing.
            while not self._stopped and (line := stream.readline()):
                self._answers.put(line)
        self._answers.put(b"")
        self._process.wait()

    def _read_stderr(self, stream: IO[bytes]) -> None:
        with stream:
            for line in stream:
                text = line.decode(errors="replace").strip()
                self._stderr_tail = f"{self._stderr_tail} {text}"[-300:]
                log.warning("%s", text)


class Connection:
    """Keeps one child, and replaces it when it dies or hangs. Events wait `patience` seconds for a new one."""

    def __init__(self, launch: Callable[[], Launch], patience: float = ANSWER_SECONDS) -> None:
        self._launch = launch
        self._patience = patience
        self._child: Child | None = None
        self._missed: list[Event] = []
        self._lock = threading.Lock()

    def close(self, seconds: float = CLOSE_SECONDS) -> None:
        """Waits `seconds` for the child to save what it holds, and then kills it. With 0, it is left to exit."""
        with self._lock:
            child, self._child = self._child, None
        if child:
            child.close(seconds)

    def request(self, event: Event) -> Outcome:
        """Never raises: without an answer, the outcome has an `error` and no `verdict`."""
        hook = event["hook"]
        with self._lock:
            try:
                try:
                    outcome = self._attempt(event)
                except Crashed:
                    outcome = self._attempt(event)
            except (Unavailable, OSError, ValueError, LookupError, TypeError, RecursionError) as error:
                outcome = {"error": str(error)}
            if "verdict" not in outcome:
                log.warning("%s was not checked: %s", hook, outcome["error"])
                if hook in REPLAYED_HOOKS:
                    self._keep(event)
        return outcome

    def _keep(self, event: Event) -> None:
        if len(self._missed) < MAX_MISSED:
            with contextlib.suppress(ValueError, TypeError, RecursionError):
                self._missed.append(json.loads(encode(event)))
                return
        if stand_in(event) not in self._missed:
            self._missed.append(stand_in(event))

    def _attempt(self, event: Event) -> Outcome:
        child = self._child = self._child or self._start()
        try:
            if not child.is_serving(self._patience):
                return {"error": "it has not finished starting"}
            while self._missed:
                # The event itself may be what hookgate fails on, so it is sent only once.
                missed, self._missed[0] = self._missed[0], stand_in(self._missed[0])
                child.request(missed)
                del self._missed[0]
            return child.request(event)
        except BaseException:  # Ctrl-C too: the answer would be taken for the next event's.
            child.stop()
            self._child = None
            raise

    def _start(self) -> Child:
        try:
            return Child(self._launch())
        except OSError as error:
            raise Unavailable(f"it could not be started ({error})") from error
