"""The same events on PostgreSQL and on SQLite."""

import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import mean, median

from rig import Bench, Result
from workload import reply


def pg_ctl() -> Path:
    """The one in $PG_BIN, or else Debian's newest, or else the one on the PATH."""
    if folder := os.environ.get("PG_BIN"):
        return Path(folder, "pg_ctl")
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), key=lambda path: float(path.parts[-3]))
    if not (found := debian[-1] if debian else shutil.which("pg_ctl")):
        raise SystemExit("this part needs PostgreSQL: install it, or set PG_BIN to the folder with pg_ctl")
    return Path(found)


@contextmanager
def scratch_server() -> Iterator[str]:
    """The URL of a server on loopback. Like the SQLite store, it does not wait for the disk at a commit."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    # PostgreSQL refuses to run as root.
    owner = "postgres" if os.geteuid() == 0 else None
    password = os.urandom(12).hex()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(password)
        if owner:
            shutil.chown(folder, owner)

        def control(*arguments: str) -> None:
            command = [str(pg_ctl()), "--silent", "-D", "data", "-l", "log", *arguments]
            subprocess.run(command, cwd=folder, user=owner, check=True, stdout=subprocess.DEVNULL)

        control("init", "-o", "-U hookgate -E UTF8 --no-sync --auth=scram-sha-256 --pwfile=password")
        control("start", "-o", f"-h 127.0.0.1 -p {port} -k '' -c fsync=off")
        try:
            yield f"postgres://hookgate:{password}@127.0.0.1:{port}/postgres"
        finally:
            control("stop", "-m", "immediate")


def postgres(bench: Bench) -> Iterator[Result]:
    with scratch_server() as url:
        hosts = [bench.hookgate("on-sqlite"), bench.hookgate("on-postgres", f"[store]\nurl = '{url}'\n")]
        turns: list[list[dict[str, int]]] = [[], []]
        for lap in range(41):
            numbers = range(lap * 20, lap * 20 + 20)
            for host, own in zip(hosts, turns, strict=True):
                times = [host.turn(f"s{lap // 5}", number, reply(2048, number)) for number in numbers]
                # The first lap warms up.
                own += times if lap else []
        for host in hosts:
            host.close()
    sqlite, server = ({name: median(turn[name] for turn in own) / 1000 for name in own[0]} for own in turns)
    for name, us in server.items():
        yield f"{name}: {us:.0f} µs on PostgreSQL, {sqlite[name]:.0f} on SQLite: {us / sqlite[name]:.2f} times", None
    ratio = mean(server.values()) / mean(sqlite.values())
    yield f"an event on PostgreSQL takes {ratio:.2f} times one on SQLite (at most 2.5)", ratio <= 2.5
