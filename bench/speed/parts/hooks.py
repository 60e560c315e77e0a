"""`hook` processes: one at a time beside a Python script, and many at once."""

import os
import selectors
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from contenders import Hook
from rig import Bench, Result, p99
from workload import reply

AT_ONCE = 32


def hook(bench: Bench) -> Iterator[Result]:
    own = bench.hook("hook")
    # The system's Python, with no packages and no `site`, is the quickest to start.
    python = shutil.which("python3", path=os.defpath) or sys.executable
    script = [python, "-I", "-S", str(Path(__file__).parents[1] / "one_regex_hook.py")]
    laps = []
    for turn in range(205):
        call, answer = own.shell_call("s", turn), reply(2048, turn)
        laps.append(
            (
                own.run(own.prompt("s", turn))[1],
                own.allow(call),
                own.allow(call, script),
                own.run(own.payload("Stop", "s", turn, last_assistant_message=answer))[1],
            )
        )
    prompt, shell, yardstick, final = (median(column) for column in zip(*laps[5:], strict=True))
    for name, ms, most in (("shell call", shell, 0.25), ("prompt", prompt, 2), ("final answer", final, 2)):
        ratio = ms / yardstick
        yield f"hook, {name}: {ms:.1f} ms, {ratio:.2f} of the script's {yardstick:.1f} (at most {most})", ratio <= most


def burst(own: Hook, calls: list[bytes]) -> list[float]:
    """Starts a process for each call at the same moment. Returns the milliseconds until each has ended."""
    # Each waits in a shell until the pipe is closed, since starting them in turn would spread them out.
    gate, opener = os.pipe()
    children = []
    with selectors.DefaultSelector() as running:
        for number, call in enumerate(calls):
            file = own.workspace.parent / f"call-{number}.json"
            file.write_bytes(call)
            command = ["/bin/sh", "-c", 'echo; read _; exec "$@" <"$0" 2>&1', str(file), *own.command]
            child = subprocess.Popen(command, stdin=gate, stdout=subprocess.PIPE, env=own.environment, bufsize=0)
            assert child.stdout
            child.stdout.read(1)
            running.register(child.stdout, selectors.EVENT_READ)
            children.append(child)
        os.close(gate)
        start, times = time.perf_counter(), []
        os.close(opener)
        while running.get_map():
            for ready, _ in running.select():
                times.append((time.perf_counter() - start) * 1000)
                running.unregister(ready.fileobj)
    for child in children:
        if (output := child.communicate()[0]) or child.returncode:
            raise SystemExit(f"a failure is no measurement: status {child.returncode}, {output!r}")
    return times


def contention(bench: Bench) -> Iterator[Result]:
    own = bench.hook("contention")
    sides = {"one session": ["s"] * AT_ONCE, f"{AT_ONCE} sessions": [f"s{number}" for number in range(AT_ONCE)]}
    for session in {session for sessions in sides.values() for session in sessions}:
        own.run(own.prompt(session, 0))
    bursts: dict[str, list[list[float]]] = {name: [] for name in sides}
    for lap in range(81):
        for name in sorted(sides, reverse=lap % 2 == 1):
            times = burst(own, [own.shell_call(session, 0) for session in sides[name]])
            # The first lap warms up.
            bursts[name] += [times] if lap else []
    for name, laps in bursts.items():
        pooled = [ms for times in laps for ms in times]
        yield f"{name}, all bursts together: median {median(pooled):.0f}, p99 {p99(pooled):.0f} ms", None
    # The p99 of all bursts together is that of the one burst that a busy moment hit hardest.
    one, many = (median(map(p99, laps)) for laps in bursts.values())
    figures = f"{one:.0f} ms on one session, {many:.0f} ms on {AT_ONCE}: {one / many:.2f} times"
    yield f"p99 of {AT_ONCE} hooks at once, in the median burst: {figures} (at most 1.2)", one <= 1.2 * many
