"""How soon audits pause a model or end a probation: simulated, at a 99% target, with 1 to 6 values a call."""

from bisect import bisect_left

import numpy as np

from autoreview.verify.drift import Share, promise_broken
from autoreview.verify.probation import PROOF, evidence_for

TARGET = 0.99
RUNS = 400
WATCHED_CALLS = 3000
GOOD_PRECISION = 0.997


def audits(rng: np.random.Generator, calls: int, precision: float) -> list[Share]:
    sizes = rng.integers(1, 7, calls)
    return list(map(Share, rng.binomial(sizes, 1 - precision).tolist(), sizes.tolist()))


def calls_until_pause(before: list[Share], after: list[Share]) -> int | None:
    if not promise_broken(before + after, TARGET):
        return None
    return bisect_left(range(len(after)), True, key=lambda n: promise_broken(before + after[:n], TARGET))


def calls_until_proof(run: list[Share]) -> int | None:
    """Looking after every call."""
    errors, totals = np.array(run, float).T
    return next(iter(np.flatnonzero(evidence_for(totals - errors, errors, TARGET) >= PROOF).tolist()), None)


def probations(rng: np.random.Generator) -> None:
    print(f"precision  passed within {WATCHED_CALLS} calls  median calls")
    for precision in (1, 0.998, 0.995, 0.99, 0.98, 0.972):
        runs = [calls_until_proof(audits(rng, WATCHED_CALLS, precision)) for _ in range(RUNS)]
        median = np.median([calls or np.inf for calls in runs])
        print(f"{precision:>9.1%}{np.mean([*map(bool, runs)]):>26.1%}{median:>14.0f}")


def pauses(rng: np.random.Generator) -> None:
    print(f"precision  good audits before  paused within {WATCHED_CALLS} calls  median calls")
    for precision, good_calls in [(0.99, 0), (0.98, 0), (0.95, 0), (0.9, 0), (0.95, 2000)]:
        runs = [
            calls_until_pause(audits(rng, good_calls, GOOD_PRECISION), audits(rng, WATCHED_CALLS, precision))
            for _ in range(RUNS)
        ]
        paused = [calls for calls in runs if calls is not None]
        median = f"{np.median(paused):.0f}" if len(paused) == RUNS else "-"
        print(f"{precision:>9.0%}{good_calls:>20}{len(paused) / RUNS:>26.1%}{median:>14}")


def main() -> None:
    pauses(np.random.default_rng(0))
    probations(np.random.default_rng(1))


if __name__ == "__main__":
    main()
