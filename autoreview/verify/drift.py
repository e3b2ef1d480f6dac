"""Tests that watch a model at work: is its promise still kept, and have the calls changed?"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

FALSE_ALARM = 0.05  # the chance of ever raising the alarm on a model that keeps its promise
BETS = (0.5, 1, 2, 4, 8, 16)  # a bet of b does best when errors are 1 + b times as common as promised
MAX_LOSS = 0.5  # the share of its wealth that a bet may lose on one call
EARLY_CALLS = 200  # half of the wealth is staked on a change within this many audits
SHIFT_P_VALUE = 1e-5  # small, because shifts are looked for all day and in every field

Targets = float | Sequence[float]  # for all audits, or for each


class Share(NamedTuple):
    hits: int
    total: int

    @property
    def rate(self) -> float:
        return self.hits / self.total if self.total else 0.0


def evidence_against(audits: Sequence[Share], target: Targets) -> float:
    """The logarithm of the most evidence, at any time so far, that precision is below `target`.

    `audits` holds, for each audited call in order of arrival, its errors among its approved values.
    We bet on errors at odds that are fair at the target, so while the promise holds our wealth is a
    non-negative supermartingale from 1, and by Ville's inequality it ever reaches 1/a with probability
    at most a, however often we look. One bet covers a whole call, so its errors may come together.
    Part of the wealth is held back for each later call, so a long good record cannot hide a new fault.
    """
    if not audits:
        return 0.0
    errors, approved = np.array(audits, dtype=float).T
    allowed = (1 - np.asarray(target)) * approved
    stakes = np.minimum(np.array(BETS)[:, None], MAX_LOSS / np.maximum(allowed, 1e-12))
    returns = np.log1p(stakes * (errors - allowed))
    growth = returns.cumsum(axis=1)

    held_back = EARLY_CALLS / (EARLY_CALLS + np.arange(len(audits) + 1))
    joining = np.log(-np.diff(held_back) / len(BETS))
    in_play = growth + np.logaddexp.accumulate(joining - (growth - returns), axis=1)
    return float(np.logaddexp(np.logaddexp.reduce(in_play, axis=0), np.log(held_back[1:])).max())


def promise_broken(audits: Sequence[Share], target: Targets, false_alarm: float = FALSE_ALARM) -> bool:
    return evidence_against(audits, target) >= -float(np.log(false_alarm))


def interval(share: Share, confidence: float = 0.95) -> tuple[float, float]:
    """The exact (Clopper-Pearson) interval for a rate; from 0 to 1 when nothing was counted."""
    from scipy.special import betaincinv

    tail, misses = (1 - confidence) / 2, share.total - share.hits
    low = betaincinv(share.hits, misses + 1, tail) if share.hits else 0
    high = betaincinv(share.hits + 1, misses, 1 - tail) if misses else 1
    return float(low), float(high)


def jumped(before: Share, now: Share) -> bool:
    """Whether a rate has risen by ten points and by half, beyond what chance explains."""
    return now.rate >= max(before.rate + 0.1, before.rate * 1.5) and _surely_higher(now, before)


def collapsed(before: Share, now: Share) -> bool:
    """Whether a rate has at least halved, beyond what chance explains."""
    return now.rate <= before.rate / 2 and _surely_higher(before, now)


def _surely_higher(a: Share, b: Share) -> bool:
    from scipy.stats import fisher_exact

    table = [[a.hits, a.total - a.hits], [b.hits, b.total - b.hits]]
    return bool(fisher_exact(table, alternative="greater").pvalue < SHIFT_P_VALUE)
