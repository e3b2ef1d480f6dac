"""The word-error model: the chance that each recognised word is wrong.

Boosted trees weigh a word's confidence, rivals, record, neighbours and question.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, islice
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from autoreview.extras.recognition.word_features import (
    ALTERNATIVE_COLUMNS,
    CONFIDENCE_COLUMNS,
    Memory,
    Rows,
    describe,
)
from autoreview.schema.calls import Call
from autoreview.schema.verdicts import Verdict
from autoreview.transcript.utterances import MAX_WORDS, Lesson, Utterance

if TYPE_CHECKING:
    from xgboost import Booster

RECENT_LESSONS = 2_000  # the trees learn from no more, which bounds a retrain's time and a model's size
_BLOCKS = 5
_MOST_TURNS = 12  # of one field that are shaded, the last ones
_FEATURES_VERSION = 1  # trees saved under other features are set aside
_FEWEST_ERRORS = 50
_MOST_ROUNDS = 400
_PARAMETERS = {
    "objective": "binary:logistic",
    "max_depth": 6,
    "min_child_weight": 5,
    "lambda": 10,
    "subsample": 0.8,
    "colsample_bynode": 0.3,
    "max_bin": 64,
    "nthread": 1,
    "seed": 0,
}


@dataclass(frozen=True)
class WordModel:
    """With no trees, as before there are enough labels, it passes on the recogniser's own doubts."""

    memory: Memory = field(default_factory=Memory)
    booster: "Booster | None" = None

    @classmethod
    def from_lessons(cls, lessons: Sequence[Lesson]) -> Self:
        """`lessons` come in order of time, so that a block holds whole calls but for its edges."""
        recent = lessons[-RECENT_LESSONS:]
        size = len(recent) // _BLOCKS + 1
        return cls.fit([recent[start : start + size] for start in range(0, len(recent), size)])

    @classmethod
    def fit(cls, blocks: Sequence[Sequence[Lesson]]) -> Self:
        """Each block is described by the memory of the others, so keep one speaker's lessons together."""
        blocks = [[lesson for lesson in block if lesson.wrong] for block in blocks]
        wrong = np.array([label for block in blocks for lesson in block for label in lesson.wrong], bool)
        if min(wrong.sum(), (~wrong).sum()) < _FEWEST_ERRORS:
            return cls()
        import xgboost

        memories = [Memory.of(block) for block in blocks]
        described = []
        for own, block in enumerate(blocks):
            others = Memory.merged([memory for index, memory in enumerate(memories) if index != own])
            described += [describe(lesson.utterance, others) for lesson in block]
        rows = np.concatenate(described)
        sparse, kept = _impoverished(rows)
        data = xgboost.DMatrix(np.vstack([rows, sparse]), label=np.append(wrong, wrong[kept]), nthread=1)
        rounds = int(np.clip(wrong.sum() // 20, 60, _MOST_ROUNDS))
        booster = xgboost.train(_PARAMETERS | {"eta": rounds**-0.5}, data, rounds)
        return cls(Memory.merged(memories), booster)

    def doubts(self, utterances: Sequence[Utterance]) -> list[list[float]]:
        """For each utterance, the chance that each of its words is wrong."""
        judged = [self.booster is not None and 0 < len(each.words) <= MAX_WORDS for each in utterances]
        rows = [describe(utterance, self.memory) for utterance in compress(utterances, judged)]
        chances = iter(
            self.booster.inplace_predict(np.vstack(rows)).tolist() if self.booster and rows else ()
        )
        return [
            list(islice(chances, len(utterance.words))) if is_judged else utterance.plain_doubts()
            for utterance, is_judged in zip(utterances, judged, strict=True)
        ]

    def shade(self, calls: Iterable[Call], verdicts: Sequence[Verdict]) -> list[Verdict]:
        """The verdicts with `doubts` filled in. It costs more than a check: pass only those for review."""
        if self.booster is None:
            return list(verdicts)
        turns = {call.id: call.turns for call in calls}
        shown = [[index for attempt in v.attempts for index in attempt][-_MOST_TURNS:] for v in verdicts]
        pairs = list(zip(verdicts, shown, strict=True))
        doubts = iter(
            self.doubts([Utterance.of(turns[v.call], i, v.field) for v, indexes in pairs for i in indexes])
        )
        return [
            replace(verdict, doubts={index: tuple(round(p, 2) for p in next(doubts)) for index in indexes})
            for verdict, indexes in pairs
        ]

    def to_json(self) -> Any:
        if self.booster is None:
            return None
        trees = json.loads(self.booster.save_raw("json"))
        return {"features": _FEATURES_VERSION, "memory": self.memory.to_json(), "trees": trees}

    @classmethod
    def from_json(cls, saved: Any) -> Self:
        if not saved or saved["features"] != _FEATURES_VERSION:
            return cls()
        import xgboost

        booster = xgboost.Booster({"nthread": 1}, model_file=bytearray(json.dumps(saved["trees"]).encode()))
        return cls(Memory.from_json(saved["memory"]), booster)


def _impoverished(rows: Rows) -> tuple[Rows, np.ndarray]:
    """Half of the rows again, as a recogniser with no confidences, no alternatives or neither gives them."""
    kept = np.arange(0, len(rows), 2)
    sparse, kind = rows[kept], np.arange(len(kept)) % 3
    sparse[kind != 0, CONFIDENCE_COLUMNS] = np.nan
    sparse[kind != 1, ALTERNATIVE_COLUMNS] = np.nan
    return sparse, kept
