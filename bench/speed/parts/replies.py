"""A reply through `serve`: beside the peers, and as it grows."""

from collections.abc import Iterator
from statistics import mean, median

from contenders import Hookgate, Peer
from rig import PACKAGES, Bench, Result, p99
from workload import BAD, RULES, reply


def race(contenders: dict[str, Hookgate | Peer]) -> dict[str, float]:
    """The median in microseconds on 2 KB replies, printed with the mean and the 99th centile."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for name, contender in contenders.items():
        if not contender.measure([BAD])[0][0]:
            raise SystemExit(f"{name} did not flag the bad text")
    for lap in range(21):
        texts = [reply(2048, lap * 50 + number) for number in range(50)]
        for name, contender in contenders.items():
            timings = contender.measure(texts)
            if name != "default guards" and any(is_flagged for is_flagged, _ in timings):
                raise SystemExit(f"{name} flagged a clean text")
            # The first lap warms up.
            times[name] += [nanoseconds / 1000 for _, nanoseconds in timings if lap]
    for name, contender in contenders.items():
        contender.close()
        own = times[name]
        print(f"       {name}: median {median(own):.0f}, mean {mean(own):.0f}, p99 {p99(own):.0f} µs")
    return {name: median(own) for name, own in times.items()}


def guards(bench: Bench) -> Iterator[Result]:
    us = race({"default guards": bench.hookgate("guards"), "invariant": bench.peer("invariant", RULES[:1])})
    ratio = us["default guards"] / us["invariant"]
    yield f"all default guards take {ratio:.2f} times one Invariant rule (at most 1)", ratio <= 1


def rules(bench: Bench) -> Iterator[Result]:
    for patterns in (RULES, RULES[:1]):
        config = "bundles = []\n" + "".join(
            f"[[plugins.rules.settings.rules]]\nname = 'rule-{number}'\nhook = 'message_sending'\n"
            f"pattern = '{pattern}'\nmessage = 'Flagged.'\n"
            for number, pattern in enumerate(patterns)
        )
        own = bench.hookgate(f"rules-{len(patterns)}", config)
        us = race({"rules": own, **{name: bench.peer(name, patterns) for name in PACKAGES}})
        lead = min(us["invariant"], us["guardrails"], us["nemo"]) / us["rules"]
        yield f"{len(patterns)} rule(s): {lead:.1f} times faster than the fastest product (at least 3)", lead >= 3


def scaling(bench: Bench) -> Iterator[Result]:
    host = bench.hookgate("scaling")
    laps = [[host.measure([reply(size, lap)])[0][1] for size in (40_000, 400_000)] for lap in range(21)]
    small, large = (median(column) / 1e6 for column in zip(*laps, strict=True))
    host.close()
    yield f"40 KB {small:.1f} ms, 400 KB {large:.1f} ms: {large / small:.1f} times (at most 12)", large <= 12 * small
