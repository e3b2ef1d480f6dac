"""The XGBoost model that turns a candidate's features into the probability that it is right."""

import json
from collections.abc import Container, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from autoreview.correct.channel import Floats
from autoreview.verify.features.table import FeatureTable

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
    "nthread": 1,
    "seed": 0,
}


class Verifier:
    """It takes from a table the features that it was grown on, by name, and ignores the rest.

    It answers with the decoder's own odds where it has no trees, as before there are enough labels, and
    where one of its features is gone: trees that never saw it missing would take an arbitrary branch.
    """

    def __init__(self, booster: "Booster | None" = None) -> None:
        self._booster = booster
        self.features = tuple((booster.attr("features") or "").split()) if booster else ()

    @classmethod
    def fit(cls, table: FeatureTable, right: Sequence[bool]) -> Self:
        if len(table.rows) < _FEWEST_ROWS:
            return cls()
        import xgboost

        data = xgboost.DMatrix(table.rows, label=np.array(right), base_margin=_start(table), nthread=1)
        effects = tuple(map(int, table.effects.values()))
        booster = xgboost.train(_PARAMETERS | {"monotone_constraints": effects}, data, _ROUNDS)
        booster.set_attr(features=" ".join(table.effects))
        return cls(booster)

    def can_use(self, names: Container[str]) -> bool:
        """Whether these are all the features that it needs."""
        return all(name in names for name in self.features)

    def probabilities(self, table: FeatureTable) -> Floats:
        if self._booster is None or not len(table.rows) or not self.can_use(table.effects):
            return 1 / (1 + np.exp(-table.column("odds")))
        rows = table.select(self.features)
        return np.asarray(self._booster.inplace_predict(rows, base_margin=_start(table)), np.float32)

    def to_json(self) -> Any:
        return self._booster and json.loads(self._booster.save_raw("json"))

    @classmethod
    def from_json(cls, trees: Any) -> Self:
        if trees is None:
            return cls()
        import xgboost

        booster = xgboost.Booster({"nthread": 1}, model_file=bytearray(json.dumps(trees).encode()))
        verifier = cls(booster)
        if len(set(verifier.features)) != booster.num_features():
            raise ValueError("the trees do not name their features")
        return verifier


def _start(table: FeatureTable) -> Floats:
    return np.clip(table.column("odds"), -5, 5) * np.float32(0.7)
