"""The XGBoost model that turns a candidate's features into the probability that it is right."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from autoreview.correct.channel import Floats
from autoreview.verify.features import FEATURES, ODDS

if TYPE_CHECKING:
    from xgboost import Booster

_FEWEST_ROWS = 400
_ROUNDS = 260
_PARAMETERS = {
    "objective": "binary:logistic",
    "eta": 0.065,
    "max_depth": 5,
    "min_child_weight": 2,
    "lambda": 8,
    "subsample": 0.8,
    "colsample_bynode": 0.4,
    "max_bin": 64,
    "monotone_constraints": tuple(FEATURES.values()),
    "nthread": 1,
    "seed": 0,
}


class Verifier:
    """With no trees, as before there are enough labels, it answers with the decoder's own odds."""

    def __init__(self, booster: "Booster | None" = None) -> None:
        self._booster = booster

    @classmethod
    def fit(cls, rows: Floats, right: Sequence[bool]) -> Self:
        if len(rows) < _FEWEST_ROWS:
            return cls()
        import xgboost

        data = xgboost.DMatrix(rows, label=np.array(right), base_margin=_start(rows), nthread=1)
        booster = xgboost.train(_PARAMETERS, data, _ROUNDS)
        booster.set_attr(features=" ".join(FEATURES))  # so that a later version can tell which it needs
        return cls(booster)

    def probabilities(self, rows: Floats) -> Floats:
        if self._booster is None or not len(rows):
            return 1 / (1 + np.exp(-rows[:, ODDS]))
        return np.asarray(self._booster.inplace_predict(rows, base_margin=_start(rows)), np.float32)

    def to_json(self) -> Any:
        return self._booster and json.loads(self._booster.save_raw("json"))

    @classmethod
    def from_json(cls, trees: Any) -> Self:
        if trees is None:
            return cls()
        import xgboost

        booster = xgboost.Booster({"nthread": 1}, model_file=bytearray(json.dumps(trees).encode()))
        if booster.attr("features") != " ".join(FEATURES):
            raise ValueError("the trees were grown on other features")
        return cls(booster)


def _start(rows: Floats) -> Floats:
    return np.clip(rows[:, ODDS], -5, 5) * np.float32(0.7)
