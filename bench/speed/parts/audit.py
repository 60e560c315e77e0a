"""`audit` of some transcripts, and of ten times as many."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from contenders import environment_of
from rig import Bench, Result
from transcripts import CALLS, write_transcript

SESSIONS = 30

# A child's peak memory starts at its parent's, so a small process runs it. macOS counts in bytes.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


def run(bench: Bench, folder: Path, sessions: int) -> tuple[float, float]:
    """The seconds that it takes, and its peak memory in MB."""
    command = [sys.executable, "-I", "-S", "-c", MEASURE, str(bench.binary), "audit", "--json", str(folder)]
    start = time.perf_counter()
    output = subprocess.check_output(command, env=environment_of(bench.scratch / "audit"))
    seconds = time.perf_counter() - start
    printed, peak = output.rsplit(maxsplit=1)
    report = json.loads(printed)
    is_whole = (report["sessions"], report["calls"], report["damaged"]) == (sessions, sessions * CALLS, 0)
    if not is_whole or b"store-unavailable" in printed or b"plugin-error" in printed:
        raise SystemExit(f"a failure is no measurement: {report}")
    return seconds, float(peak)


def audit(bench: Bench) -> Iterator[Result]:
    folder = bench.scratch / "transcripts"
    for seed in range(10 * SESSIONS):
        write_transcript(folder / str(seed // SESSIONS), seed, bench.scratch)
    before = [run(bench, folder / str(tenth), SESSIONS) for tenth in (0, 1)]
    many_s, many_mb = run(bench, folder, 10 * SESSIONS)
    after = [run(bench, folder / str(tenth), SESSIONS) for tenth in (2, 3)]
    few_s, few_mb = (median(column) for column in zip(*before, *after, strict=True))
    figures = f"{SESSIONS * CALLS:,} calls {few_s:.1f} s, ten times as many {many_s:.1f} s"
    yield f"audit of {figures}: {many_s / few_s:.1f} times (at most 11)", many_s <= 11 * few_s
    yield f"audit's peak memory: {few_mb:.0f} MB, then {many_mb:.0f} MB (flat: within a tenth)", many_mb <= 1.1 * few_mb
