"""The second-stage verifier: the fast path's odds, moved by what the components say."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from autoreview.extras.language_models.cascade.components import Name, Outage
from autoreview.extras.language_models.cases import Case
from autoreview.extras.logistic import chances, fit_logistic
from autoreview.kinds.audible import identity
from autoreview.schema.reasons import Reason
from autoreview.verify.scoring import Score

HOPELESS = 0.1  # below this, no component is asked and none can bring an approval
_RIDGE = 2.0

Signals = Mapping[Name, float | Outage]
Unsure = tuple[Score, Case, Signals]


def is_unsure(entry: Score, sure: float) -> bool:
    """A value built from a name is never asked about: it follows the name."""
    return not entry.veto and not entry.evidence.source and HOPELESS <= entry.probability < sure


def outage(signals: Signals, names: Sequence[Name]) -> Outage | None:
    return next((found for name in names if isinstance(found := signals[name], Outage)), None)


class Stage(BaseModel, frozen=True):
    """A logistic regression that starts from the fast path. A component's yes never lowers the odds."""

    names: tuple[Name, ...] = ()
    weights: tuple[float, ...] = (0.0, 0.0, 0.0)  # three for the fast path, then one for each name

    @classmethod
    def fit(cls, names: Sequence[Name], fields: Sequence[Unsure], right: Sequence[bool]) -> Self:
        """No field may have an outage among `names`."""
        rows = _rows(names, fields)
        bounds = [(-0.5, None), (None, None), (None, None), *[(0, None)] * len(names)]
        weights = fit_logistic(rows, np.array(right, float), bounds, ridge=_RIDGE, offset=rows[:, 0])
        return cls(names=tuple(names), weights=tuple(weights.tolist()))

    def judge(self, fields: Sequence[Unsure]) -> list[float | Outage]:
        """The probability of each live value, or the outage that sends it to review."""
        outages = [outage(signals, self.names) for _, _, signals in fields]
        rows = _rows(self.names, [field for field, found in zip(fields, outages, strict=True) if not found])
        judged = iter(chances(rows[:, 0] + rows @ np.array(self.weights)).tolist())
        return [found or next(judged) for found in outages]


def _rows(names: Sequence[Name], fields: Sequence[Unsure]) -> NDArray[np.float64]:
    rows = [
        (
            np.log(entry.probability / (1 - entry.probability)),
            1.0,
            case.reads_as(case.best, entry.evidence.live_audible),
            *(signals[name] for name in names),
        )
        for entry, case, signals in fields
    ]
    return np.array(rows, float).reshape(-1, 3 + len(names))


def rescored(
    scores: Sequence[Score], unsure: Sequence[Unsure], judged: Sequence[float | Outage]
) -> list[Score]:
    """Copies of `scores` with the second stage's judgements of the unsure ones. Vetoes stay."""
    new = {id(entry): _moved(entry, result) for (entry, _, _), result in zip(unsure, judged, strict=True)}
    for entry in scores:
        if entry.source and (source := new.get(id(entry.source))):
            probability = min(entry.probability * source.probability / entry.source.probability, 1.0)
            new[id(entry)] = replace(entry, source=source, probability=probability)
    return [new.get(id(entry), entry) for entry in scores]


def _moved(entry: Score, result: float | Outage) -> Score:
    if isinstance(result, Outage):
        return replace(entry, veto=Reason.OUTAGE, outage=result.reason)
    live, rest = identity(entry.evidence.live_audible), (1 - result) / (1 - entry.probability)
    ranked = [(audible, result if identity(audible) == live else p * rest) for audible, p in entry.ranked]
    return replace(entry, probability=result, ranked=sorted(ranked, key=lambda pair: -pair[1]))
