"""The sequential test by which audits prove a target, on calls that no certificate speaks for.

It mirrors `drift.evidence_against`. We bet against errors, at odds that are fair at the target. While each
call misses the target in expectation, our wealth is a non-negative supermartingale from 1, and by Ville's
inequality it ever grows twentyfold with probability at most 5%, however often we look. One bet covers a
whole call, so its errors may come together, and a call with thirty values proves no more than one with three.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from autoreview.schema.certificates import CONFIDENCE

# The share of its wealth that a bet loses on a call that is all wrong, and the share that it starts with.
STAKES = {0.95: 0.6, 0.6: 0.3, 0.25: 0.1}
PROOF = -math.log(1 - CONFIDENCE)

Counts = NDArray[np.float64]  # one for each call


class Audit(NamedTuple):
    """The values of one call that the model would have approved."""

    right: int
    wrong: int
    waiting: int = 0


class Progress(NamedTuple):
    proven: bool
    share: float  # of the evidence needed, from the values that are reviewed
    calls_needed: int  # at the least: if none of them has an error


def progress(audits: Sequence[Audit], target: float) -> Progress:
    """`audits` are in order of arrival.

    For the proof, a value that waits counts as wrong, so reviewing the easy ones first proves nothing. A
    backlog after the point of proof does no harm, but later errors that undo the evidence do.
    """
    right, wrong, waiting = np.array(audits, float).reshape(-1, 3).T
    now = _wealths(right, wrong, target)[:, -1]
    evidence = float(np.logaddexp.reduce(now))
    proven = min(evidence, evidence_for(right, wrong + waiting, target).max()) >= PROOF
    return Progress(bool(proven), min(max(evidence / PROOF, 0.0), 1.0), _flawless_calls(now, target))


def evidence_for(right: Counts, wrong: Counts, target: float) -> NDArray[np.float64]:
    """The logarithm of our wealth, at the start and after each call."""
    return np.logaddexp.reduce(_wealths(right, wrong, target))


def _wealths(right: Counts, wrong: Counts, target: float) -> NDArray[np.float64]:
    """The logarithm of each bet's wealth, at the start and after each call."""
    total = right + wrong
    precision = np.divide(right, total, out=np.full(len(total), target), where=total > 0)
    returns = np.log1p(np.array(list(STAKES))[:, None] * (precision / target - 1))
    return np.column_stack([np.log(list(STAKES.values())), returns]).cumsum(axis=1)


def _flawless_calls(wealths: NDArray[np.float64], target: float) -> int:
    gains = np.log1p(np.array(list(STAKES)) * (1 / target - 1))
    counts = np.arange(max(math.ceil(((PROOF - wealths) / gains).min()), 0) + 1)
    return int((np.logaddexp.reduce(wealths[:, None] + gains[:, None] * counts) < PROOF).sum())
