"""One guard in Rust, JavaScript and Python: the frozen probe of the tests, which describes each call."""

import lzma
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from contenders import Hook, Hookgate
from rig import Bench, Result

REPOSITORY = Path(__file__).resolve().parents[3]
COMPONENTS = {
    "Rust": "host/tests/frozen/1.0-rust.wasm",
    "JavaScript": "host/tests/frozen/1.0-js.wasm",
    "Python": "tests/languages/frozen/1.0-python.wasm.xz",
}


@dataclass
class Loaded:
    hook: Hook
    server: Hookgate
    compile_s: float
    start_ms: float
    through_serve: list[float] = field(default_factory=list)
    through_hook: list[float] = field(default_factory=list)


def call(server: Hookgate, reasoning: str = "") -> tuple[str, int]:
    fields = {"tool": "exec", "args": {"command": "git diff | head"}, "reasoning": reasoning}
    outcome, elapsed = server.send("before_tool_call", "s", **fields)
    return outcome["verdict"], elapsed


def load(bench: Bench, language: str) -> Loaded:
    source, file = REPOSITORY / COMPONENTS[language], bench.scratch / f"{language}.wasm"
    file.write_bytes(lzma.decompress(source.read_bytes()) if source.suffix == ".xz" else source.read_bytes())
    hook = bench.hook(language, f"bundles = []\n[plugins.probe]\npath = '{file}'\n")
    start = time.perf_counter()
    subprocess.run([bench.binary, "reload"], env=hook.environment, check=True, capture_output=True)
    compiled = time.perf_counter()
    server = bench.hookgate(language)
    verdict, _ = call(server, "deny")
    started = time.perf_counter()
    if verdict != "deny" or b"hello" not in hook.run(hook.prompt("s", 0))[0]:
        raise SystemExit(f"the {language} guard did not run")
    return Loaded(hook, server, compiled - start, (started - compiled) * 1000)


def languages(bench: Bench) -> Iterator[Result]:
    guards = {language: load(bench, language) for language in COMPONENTS}
    for _ in range(20):
        for guard in guards.values():
            guard.through_serve += [call(guard.server)[1] / 1e6 for _ in range(20)]
            guard.through_hook += [guard.hook.allow(guard.hook.shell_call("s", 0)) for _ in range(3)]
    for language, guard in guards.items():
        loading = f"first load {guard.compile_s:.1f} s, later starts {guard.start_ms:.0f} ms"
        calls = f"{median(guard.through_serve):.2f} ms through serve, {median(guard.through_hook):.1f} through hook"
        yield f"{language}: {loading}; a call {calls}; serve holds {guard.server.resident_mb():.0f} MB", None
        guard.server.close()
