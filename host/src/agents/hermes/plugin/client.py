"""The connection to hookgate, as `install` has set it up."""

import json
from pathlib import Path
from typing import Any

from .connection import Connection, Launch, Outcome


class Client:
    def __init__(self, launch_file: Path) -> None:
        self._launch_file = launch_file
        self._connection = Connection(self._launch)

    def menu(self) -> dict[str, str]:
        """The chat commands to register. A damaged launch file is reported when the child starts."""
        try:
            return dict(self._launch()["menu"])
        except (OSError, ValueError, KeyError, TypeError):
            return {}

    def send(self, hook: str, **fields: Any) -> Outcome:
        """Never raises: without an answer, the outcome has an `error` and no `verdict`."""
        return self._connection.request({"hook": hook, "agent": "hermes", **fields})

    def _launch(self) -> Launch:
        if not self._launch_file.exists():
            return {"command": ["hookgate", "serve", "--stdio"]}
        launch: Launch = json.loads(self._launch_file.read_bytes())
        return launch
