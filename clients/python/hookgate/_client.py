from __future__ import annotations

import asyncio
import json
import os
import subprocess
from typing import TYPE_CHECKING, Any

from ._binary import find_binary
from ._connection import START_SECONDS, Connection
from ._protocol import Fields, Hook, Outcome, Unavailable, outcome_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Client:
    """Sends events to a `hookgate serve --stdio` of its own, which it starts at the first and after a crash.

    Threads and asyncio tasks may share one client. `config` is a config file to use in place of the usual one.
    """

    def __init__(
        self, *, config: str | os.PathLike[str] | None = None, binary: str | os.PathLike[str] | None = None
    ) -> None:
        self._connections: dict[int, Connection] = {}
        self._command = [os.fspath(binary) if binary else find_binary()]
        if config is not None:
            self._command += ["--config", os.path.abspath(config)]

    def send(self, hook: Hook, **fields: Unpack[Fields]) -> Outcome:
        """Raises `HookgateError` if the event was not checked."""
        # hookgate would answer both of these events, but judge them on less than the caller thinks.
        if unknown := sorted(fields.keys() - Fields.__annotations__.keys()):
            raise TypeError(f"an event has no field {unknown[0]!r}")
        if fields.get("session") in (None, ""):
            raise TypeError(f"{hook} needs a session")
        return outcome_of(self._connection().request({"hook": hook, **fields}))

    async def asend(self, hook: Hook, **fields: Unpack[Fields]) -> Outcome:
        """`send`, without holding up the event loop."""
        return await asyncio.to_thread(self.send, hook, **fields)

    def describe(self, tool: str, args: dict[str, Any] | None = None) -> dict[str, Any]:
        """What the catalogue makes of a call, as `hookgate tools --describe` prints it."""
        command = [*self._command, "tools", f"--describe={tool}", f"--args={json.dumps(args or {})}"]
        try:
            done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=START_SECONDS)
            if done.returncode:
                raise Unavailable(done.stderr.decode(errors="replace").strip())
            return dict(json.loads(done.stdout))
        except (OSError, ValueError, subprocess.TimeoutExpired) as error:
            raise Unavailable(f"hookgate gave no answer: {error}") from error

    def close(self) -> None:
        """Ends the process. It also ends by itself, with this client or this program."""
        if connection := self._connections.get(os.getpid()):
            connection.close()

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        if connection := getattr(self, "_connections", {}).get(os.getpid()):
            connection.close(seconds=0)

    def _connection(self) -> Connection:
        # A forked worker inherits the pipes, but not the threads that serve them.
        launch = {"command": [*self._command, "serve", "--stdio"]}
        return self._connections.setdefault(os.getpid(), Connection(lambda: launch, START_SECONDS))
