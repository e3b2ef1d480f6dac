"""A model's components, what training found out about each, and the stage that uses the helpful ones."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, Self

from pydantic import BaseModel

from autoreview.extras.language_models.cascade.components import TITLES, Components, Name, signal
from autoreview.extras.language_models.cascade.stage import Signals, Stage, is_unsure, rescored
from autoreview.extras.language_models.cases import Case, cases_of
from autoreview.extras.language_models.llm.client import Client
from autoreview.schema.calls import Call
from autoreview.verify.scoring import Score


class Finding(BaseModel, frozen=True):
    """How one component did on the held-out calls that choose components."""

    name: Name
    used: bool
    note: str
    alone: Stage  # the second stage with this component only, for `evaluate`


class Cascade(BaseModel, frozen=True):
    components: Components
    stage: Stage
    sure: float  # from this probability up, the fast path decides alone
    findings: tuple[Finding, ...]
    notes: tuple[str, ...] = ()

    @property
    def is_used(self) -> bool:
        return bool(self.stage.names)

    @property
    def pip_extra(self) -> str | None:
        return "neural" if self.components.adapters else None

    def to_json(self) -> Any:
        return self.model_dump(mode="json")

    @classmethod
    def from_json(cls, saved: Any) -> Self:
        return cls.model_validate(saved)

    def summary(self) -> list[str]:
        """Sentences for the person who asked for the training. They hold nothing from any call."""
        found = [f"{TITLES[f.name]} is {'used' if f.used else 'not used'}: {f.note}." for f in self.findings]
        return [*found, *self.notes]

    def rescore(self, scores: list[Score], calls: Sequence[Call], llm: Client | None) -> list[Score]:
        """`calls` holds the call of each score."""
        if not self.is_used:
            return scores
        pairs = [pair for pair in zip(scores, calls, strict=True) if is_unsure(pair[0], self.sure)]
        by_call = (list(own) for _, own in groupby(pairs, key=lambda pair: id(pair[1])))
        cases = [case for own in by_call for case in cases_of(own[0][1], [s.evidence for s, _ in own])]
        signals = signals_for(self.components, self.stage.names, cases, llm)
        unsure = list(zip([entry for entry, _ in pairs], cases, signals, strict=True))
        return rescored(scores, unsure, self.stage.judge(unsure))


def signals_for(
    components: Components, names: Sequence[Name], cases: Sequence[Case], llm: Client | None
) -> list[Signals]:
    outputs = {name: components.run(name, cases, llm) for name in names}
    return [{name: signal(name, case, outputs[name][i]) for name in names} for i, case in enumerate(cases)]
