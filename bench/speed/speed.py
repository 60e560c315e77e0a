"""Measures hookgate against its speed targets. Exits 1 if one is missed.

Contenders take turns in short rounds, so that a busy moment hits them alike. Figures are medians.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from contenders import environment_of
from parts.audit import audit
from parts.endurance import memory, session
from parts.hooks import contention, hook
from parts.languages import languages
from parts.postgres import postgres
from parts.replies import guards, rules, scaling
from rig import Bench, Result

PARTS: dict[str, Callable[[Bench], Iterator[Result]]] = {
    part.__name__: part
    for part in (guards, rules, hook, contention, postgres, audit, languages, scaling, session, memory)
}
LABELS = {True: "ok    ", False: "MISSED", None: "      "}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of: {' '.join(PARTS)}; all by default")
    parser.add_argument("--events", type=int, default=1_000_000, help="for the memory part")
    for name in ("--binary", "--peers", "--extism-guest"):
        parser.add_argument(name, type=Path, required=True)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    missed = 0
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.binary, options.peers, options.extism_guest, Path(scratch), options.events)
        # As `install` does; compiling is not what is measured.
        warm = environment_of(Path(scratch, "warm"))
        subprocess.run([options.binary, "reload"], env=warm, check=True, capture_output=True)
        for name in dict.fromkeys(options.parts or PARTS):
            for line, holds in PARTS[name](bench):
                print(LABELS[holds], line, flush=True)
                missed += holds is False
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
