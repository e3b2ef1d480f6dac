"""Word error rate beside meaning preserved, by field, payer and recogniser."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from autoreview.extras.recognition.confusions import Confusion, costliest, phrases
from autoreview.schema.measures import Measure
from autoreview.verify.drift import Share, interval

_DRAWS = 1_000
_FEWEST_CALLS = 10  # resampling fewer says nothing


Measures = Sequence[Measure]


@dataclass(frozen=True)
class Figures:
    utterances: int
    pseudo_labelled: int
    preserved: int
    words: int  # in the references
    errors: int

    @classmethod
    def of(cls, measures: Measures) -> Self:
        return cls(
            len(measures),
            sum(measure.is_pseudo for measure in measures),
            sum(measure.is_preserved for measure in measures),
            sum(measure.words for measure in measures),
            sum(measure.errors for measure in measures),
        )

    @property
    def word_error_rate(self) -> float | None:
        return self.errors / self.words if self.words else None

    @property
    def meaning_preserved(self) -> float | None:
        return self.preserved / self.utterances if self.utterances else None

    @property
    def interval(self) -> tuple[float, float]:
        """Of meaning preserved: the exact binomial one, which treats utterances as independent."""
        return interval(Share(self.preserved, self.utterances))

    @property
    def references(self) -> str:
        if self.pseudo_labelled in (0, self.utterances):
            return "pseudo-labels" if self.pseudo_labelled else "human"
        return f"{self.pseudo_labelled:,} pseudo-labels, {self.utterances - self.pseudo_labelled:,} human"

    def to_json(self) -> dict[str, Any]:
        rates = ("word_error_rate", "meaning_preserved", "interval")
        return vars(self) | {name: getattr(self, name) for name in rates}


@dataclass(frozen=True)
class Difference:
    """In meaning preserved: one recogniser's less the most used one's, with a 95% interval."""

    recognizer: str
    against: str
    share: float
    low: float
    high: float
    shared_calls: int  # heard by both; with none, the calls themselves may be what differs

    def __str__(self) -> str:
        verdict = (
            "is better than" if self.low > 0 else "is worse than" if self.high < 0 else "cannot be told from"
        )
        calls = f"{self.shared_calls:,} calls that both heard" if self.shared_calls else "different calls"
        return (
            f"{self.recognizer} {verdict} {self.against}: {self.share * 100:+.1f} points of meaning "
            f"preserved ({self.low * 100:+.1f} to {self.high * 100:+.1f}), on {calls}."
        )


@dataclass(frozen=True)
class Report:
    judge: str
    total: Figures
    groups: dict[str, dict[str, Figures]]  # by "field", "payer" or "recognizer", then by name
    differences: list[Difference]
    confusions: list[Confusion]
    phrases: list[str]

    @property
    def phrase_list(self) -> str:
        return "".join(f"{phrase}\n" for phrase in self.phrases)

    @property
    def notes(self) -> list[str]:
        notes = [f"Meaning is judged by {self.judge}."]
        if count := self.total.pseudo_labelled:
            notes.append(
                f"{count:,} of {self.total.utterances:,} references are pseudo-labels, made from gold "
                "values. They show only errors in the value itself, so the true word error rate "
                "is higher."
            )
        return notes

    def to_json(self) -> dict[str, Any]:
        return {
            "judge": self.judge,
            "total": self.total.to_json(),
            **{by: {name: x.to_json() for name, x in rows.items()} for by, rows in self.groups.items()},
            "differences": list(map(vars, self.differences)),
            "confusions": list(map(vars, self.confusions)),
            "phrases": self.phrases,
        }


def make_report(measures: Measures, judge: str, others: Measures = ()) -> Report:
    """`others` would bias the rates, so they add only to the confusions and the phrases."""
    groups = {
        "field": _grouped(measures, lambda measure: measure.fields or [""]),
        "payer": _grouped(measures, lambda measure: [measure.payer]),
        "recognizer": _grouped(measures, lambda measure: [measure.recognizer]),
    }
    return Report(
        judge,
        Figures.of(measures),
        {by: {name: Figures.of(part) for name, part in parts.items()} for by, parts in groups.items()},
        list(_differences(groups["recognizer"])),
        costliest([*measures, *others]),
        phrases([*measures, *others]),
    )


def _grouped(measures: Measures, names: Callable[[Measure], Sequence[str]]) -> dict[str, Measures]:
    """The largest group first."""
    groups = defaultdict(list)
    for measure in measures:
        for name in names(measure):
            groups[name].append(measure)
    return dict(sorted(groups.items(), key=lambda group: (-len(group[1]), group[0])))


def _differences(recognizers: dict[str, Measures]) -> Iterator[Difference]:
    """Whole calls are resampled. Where two recognisers heard the same calls, only those count, in pairs."""
    named = {name: _by_call(measures) for name, measures in recognizers.items() if name}
    for name in list(named)[1:]:
        against, theirs = next(iter(named.items()))
        ours = named[name]
        if min(len(ours), len(theirs)) < _FEWEST_CALLS:
            continue
        shared = ours.keys() & theirs.keys()
        is_paired = len(shared) >= _FEWEST_CALLS
        calls = sorted(shared if is_paired else ours.keys() | theirs.keys())
        counts = np.array([[*ours.get(call, (0, 0)), *theirs.get(call, (0, 0))] for call in calls])
        rng = np.random.default_rng(0)
        draws = [counts[rng.integers(len(calls), size=len(calls))].sum(axis=0) for _ in range(_DRAWS)]
        gaps = [
            a / max(b, 1) - c / max(d, 1) for a, b, c, d in np.array([counts.sum(axis=0), *draws]).tolist()
        ]
        low, high = np.percentile(gaps[1:], [2.5, 97.5]).tolist()
        yield Difference(name, against, gaps[0], low, high, len(calls) if is_paired else 0)


def _by_call(measures: Measures) -> dict[str, tuple[int, int]]:
    """Utterances preserved, and all utterances."""
    calls = _grouped(measures, lambda measure: [measure.call])
    return {call: (sum(measure.is_preserved for measure in part), len(part)) for call, part in calls.items()}
