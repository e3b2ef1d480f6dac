"""Doubts about the words of an answer, for the person who will review it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from autoreview.extras.recognition.utterances import Utterance
from autoreview.extras.recognition.words import WordModel
from autoreview.schema.calls import Call
from autoreview.schema.verdicts import Verdict

_MOST_TURNS = 12  # of one field, the last ones


def shade(model: WordModel, calls: Iterable[Call], verdicts: Sequence[Verdict]) -> list[Verdict]:
    """The verdicts with `doubts` filled in. It costs more than a check: pass only those for review."""
    if model.booster is None:
        return list(verdicts)
    turns = {call.id: call.turns for call in calls}
    shown = [[index for attempt in v.attempts for index in attempt][-_MOST_TURNS:] for v in verdicts]
    pairs = list(zip(verdicts, shown, strict=True))
    doubts = iter(
        model.doubts([Utterance.of(turns[v.call], i, v.field) for v, indexes in pairs for i in indexes])
    )
    return [
        replace(verdict, doubts={index: tuple(round(p, 2) for p in next(doubts)) for index in indexes})
        for verdict, indexes in pairs
    ]
