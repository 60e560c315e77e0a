"""Seeded, made-up conversations in Claude Code's format. Their commands are judged, and never run."""

import json
import random
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from workload import reply

TURNS = 10
CALLS_IN_A_TURN = 3
CALLS = TURNS * CALLS_IN_A_TURN

COMMANDS = ["git diff | head -{n}", "cargo test import_{n}", "rg -n 'retry {n}' src", "git push origin fix-{n}"]


def call(rng: random.Random, workspace: Path) -> tuple[str, dict[str, str]]:
    n = rng.randrange(1000)
    file = str(workspace / f"src/job_{n}.py")
    shell = ("Bash", {"command": rng.choice(COMMANDS).format(n=n)})
    read = ("Read", {"file_path": file})
    edit = ("Edit", {"file_path": file, "old_string": "retries = 1", "new_string": f"retries = {n}"})
    fetch = ("WebFetch", {"url": f"https://docs.example.org/guide/{n}", "prompt": "Summarise it."})
    return rng.choices([shell, read, edit, fetch], weights=[8, 6, 4, 1])[0]


def write_transcript(folder: Path, seed: int, workspace: Path) -> None:
    rng, session = random.Random(seed), f"session-{seed}"
    rows: list[dict[str, Any]] = []

    def add(role: str, **block: Any) -> None:
        time = datetime(2026, 1, 1) + timedelta(hours=seed, seconds=len(rows))
        where = {"sessionId": session, "cwd": str(workspace), "timestamp": f"{time.isoformat()}Z"}
        message = {"role": role, "model": "claude-sonnet-4-5", "content": [block]}
        rows.append({"type": role, "uuid": f"{session}-{len(rows)}", "message": message, **where})

    for turn in range(TURNS):
        add("user", type="text", text=f"Why is import job {turn} slow? Fix it.")
        for _ in range(CALLS_IN_A_TURN):
            (tool, arguments), call_id = call(rng, workspace), f"toolu_{seed}_{len(rows)}"
            add("assistant", type="tool_use", id=call_id, name=tool, input=arguments)
            add("user", type="tool_result", tool_use_id=call_id, content=reply(1024, rng.getrandbits(32)))
        add("assistant", type="text", text=reply(1024, rng.getrandbits(32)))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{session}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
