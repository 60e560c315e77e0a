"""The OpenTelemetry Collector's own OTLP receiver, as otel-tui embeds it. What it took in is read from the screen."""

import os
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

PORT = 14318


class Collector:
    def __init__(self, folder: Path) -> None:
        self.socket = folder / "tmux"
        self.tmux(
            "new-session", "-d", "-x", "240", "-y", "120", f"{os.environ['OTEL_TUI']} --host 127.0.0.1 --http {PORT}"
        )
        self.wait(lambda: self.listens() and "Logs" in self.screen())
        # Past the views of traces and metrics.
        self.tmux("send-keys", "Tab", "Tab")

    def tmux(self, *arguments: str) -> str:
        command = ["tmux", "-S", str(self.socket), *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def listens(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", PORT)) == 0

    def screen(self) -> str:
        return self.tmux("capture-pane", "-p")

    def wait(self, is_done: Callable[[], bool]) -> None:
        for _ in range(600):
            if is_done():
                return
            time.sleep(0.1)
        raise AssertionError(f"the Collector shows:\n{self.screen()}")

    def close(self) -> None:
        self.tmux("kill-server")
