"""What a source of evidence is, and the table of named columns that the sources fill."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import chain
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from autoreview.correct.channel import Floats
from autoreview.verify.shortlist import Shortlist

OfField = TypeVar("OfField", bound=Callable[[Shortlist], float])
OfCandidates = TypeVar("OfCandidates", bound=Callable[[Shortlist], Sequence[float]])


class Effect(IntEnum):
    """The only way that a rise in a feature may move the probability. More evidence never lowers it."""

    RAISES = 1
    LOWERS = -1
    EITHER = 0


@dataclass(frozen=True)
class Feature:
    name: str
    effect: Effect
    compute: Callable[[Shortlist], Sequence[float]]  # one number for each candidate; NaN where it is unknown


class Source:
    """The features of one source of evidence. Its two decorators add a function under its own name."""

    def __init__(self) -> None:
        self.features: list[Feature] = []

    def of_candidates(self, effect: Effect) -> Callable[[OfCandidates], OfCandidates]:
        def add(compute: OfCandidates) -> OfCandidates:
            self.features.append(Feature(compute.__name__, effect, compute))
            return compute

        return add

    def of_field(self, compute: OfField) -> OfField:
        """For a feature that all of a field's candidates share."""
        self.features.append(
            Feature(compute.__name__, Effect.EITHER, lambda field: [compute(field)] * len(field.keys))
        )
        return compute


def effects_of(sources: Iterable[Source]) -> dict[str, Effect]:
    effects: dict[str, Effect] = {}
    for feature in chain.from_iterable(source.features for source in sources):
        if feature.name in effects:
            raise ValueError(f"two features are called {feature.name}")
        effects[feature.name] = feature.effect
    return effects


@dataclass(frozen=True)
class FeatureTable:
    """A row for each candidate, and a column for each name of `effects`."""

    effects: dict[str, Effect]
    rows: Floats

    @classmethod
    def of(cls, fields: Sequence[Shortlist], sources: Sequence[Source]) -> Self:
        effects, fields = effects_of(sources), [field for field in fields if field.keys]
        rows = np.empty((sum(len(field.keys) for field in fields), len(effects)), np.float32)
        for column, feature in enumerate(chain.from_iterable(source.features for source in sources)):
            rows[:, column] = np.fromiter(chain.from_iterable(map(feature.compute, fields)), np.float32)
        return cls(effects, rows)

    @classmethod
    def joined(cls, tables: Sequence[Self]) -> Self:
        """One or more tables from the same sources, end to end."""
        return cls(tables[0].effects, np.concatenate([table.rows for table in tables]))

    def where(self, kept: NDArray[np.bool_]) -> Self:
        return type(self)(self.effects, self.rows[kept])

    def select(self, names: Sequence[str]) -> Floats:
        places = {name: place for place, name in enumerate(self.effects)}
        return self.rows.take([places[name] for name in names], axis=1)

    def column(self, name: str) -> Floats:
        return self.select([name])[:, 0]
