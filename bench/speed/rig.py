"""What every part of the benchmark is given, and what it hands back."""

from dataclasses import dataclass
from pathlib import Path

from contenders import Hook, Hookgate, Peer

PACKAGES = {
    "invariant": "invariant-ai",
    "guardrails": "guardrails-ai",
    "nemo": "nemoguardrails",
    "extism": "extism",
}


@dataclass
class Bench:
    binary: Path
    peers: Path
    extism_guest: Path
    scratch: Path
    events: int

    def peer(self, name: str, rules: list[str]) -> Peer:
        python = self.peers / PACKAGES[name] / "bin/python"
        return Peer(python, name, rules, self.extism_guest, self.scratch)

    def hookgate(self, name: str, config: str = "") -> Hookgate:
        return Hookgate(self.binary, self.scratch / name, config)

    def hook(self, name: str, config: str = "") -> Hook:
        return Hook(self.binary, self.scratch / name, config)


# A line to print, and whether its target holds. None if it has no target.
Result = tuple[str, bool | None]


def p99(times: list[float]) -> float:
    return sorted(times)[len(times) * 99 // 100]
