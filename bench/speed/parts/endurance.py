"""A `serve` that runs for long: one long session, and many events."""

from collections.abc import Iterator
from statistics import median

from rig import Bench, Result
from workload import reply


def session(bench: Bench) -> Iterator[Result]:
    host, answers = bench.hookgate("session"), [reply(2048, seed) for seed in range(50)]
    turns = [sum(host.turn("s", number, answers[number % 50]).values()) / 1e6 for number in range(3050)]
    early, late = median(turns[100:200]), median(turns[2950:])
    host.close()
    yield f"turn 150 {early:.2f} ms, turn 3,000 {late:.2f} ms: {late / early:.2f} times (under 2)", late < 2 * early


def memory(bench: Bench) -> Iterator[Result]:
    host, answers = bench.hookgate("memory", "[plugins.rules]"), [reply(1024, seed) for seed in range(500)]
    turns, samples = -(-bench.events // 60) * 10, []
    for number in range(1, turns + 1):
        host.turn(f"s{number // 500}", number, answers[number % 500])
        if number % (turns // 10) == 0:
            samples.append(host.resident_mb())
    host.close()
    shown = " ".join(f"{sample:.0f}" for sample in samples)
    is_flat = samples[-1] <= 1.05 * samples[1]
    yield (
        f"resident MB at each tenth of {turns * 6:,} events: {shown} (under 100, flat)",
        max(samples) < 100 and is_flat,
    )
