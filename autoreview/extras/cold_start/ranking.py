"""Ranks suggestions before any review exists: the decoder's odds, adjusted as simulated calls advise.

The adjustment is linear, so that checking without a model needs no XGBoost and starts at once.
"""

import json
from functools import cache
from typing import Self

import numpy as np

from autoreview.correct.channel import Floats
from autoreview.extras.cold_start.grammar import DATA
from autoreview.verify.features import FEATURES, ODDS
from autoreview.verify.verifier import Verifier

SHIPPED = DATA / "ranking.json"
# What the call itself says for a candidate. Simulated formats and histories would be nobody's.
EVIDENCE = (
    *("is_live", "likelihood_gap", "worst_attempt_gap", "mean_support", "most_support", "least_support"),
    *("rival_support", "attempts_led", "edits_from_reading", "spoken_gap", "spelled_gap", "weakest_vote"),
)
BIAS = "has_live"  # a live value draws probability from its rivals

_COLUMNS = [list(FEATURES).index(name) for name in EVIDENCE]
_LIVE_ODDS = list(FEATURES).index("live_odds")


class Ranker(Verifier):
    def __init__(self, weights: dict[str, float]) -> None:
        super().__init__()
        self.weights = weights
        self._vector = np.array([weights.get(name, 0.0) for name in (*EVIDENCE, BIAS)], np.float32)

    def probabilities(self, rows: Floats) -> Floats:
        return 1 / (1 + np.exp(-rows[:, ODDS] - inputs(rows) @ self._vector))

    def dumps(self) -> str:
        return json.dumps(self.weights, indent=1)

    @classmethod
    def loads(cls, text: str | bytes) -> Self:
        return cls(json.loads(text))


def inputs(rows: Floats) -> Floats:
    """The columns of `EVIDENCE`, bounded, and last whether the field has a live value."""
    bounded = np.clip(np.nan_to_num(rows[:, _COLUMNS]), -5, 5)
    return np.column_stack([bounded, ~np.isnan(rows[:, _LIVE_ODDS])])


@cache
def shipped() -> Ranker:
    return Ranker.loads(SHIPPED.read_bytes())
