import json
import os
import re
import signal
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[2]


def logged(*options: str) -> list[dict[str, Any]]:
    """The decision log, oldest first."""
    done = subprocess.run(["hookgate", "log", "--json", "-n", "500", *options], capture_output=True, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def crash(breakable: Path, for_good: bool = False) -> None:
    if for_good:
        breakable.with_name("broken").touch()
    os.kill(int(breakable.with_name("pid").read_text()), signal.SIGKILL)


def examples(page: str) -> list[str]:
    """The Python code in a page of the manual."""
    return re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
