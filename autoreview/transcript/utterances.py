"""What the word-error model is told about one turn."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import nan
from typing import Self

from rapidfuzz.distance import Levenshtein

from autoreview.caches import make_room
from autoreview.schema.calls import Turn, Word
from autoreview.transcript.comparison import keys
from autoreview.transcript.units import units, word_places

MAX_RIVALS = 10
MAX_WORDS = 200  # the model leaves a longer turn to the recogniser's own doubts


@dataclass(frozen=True, slots=True)
class Utterance:
    words: Sequence[str]
    confidences: Sequence[float]  # of each word; NaN where the recogniser gives none
    alternatives: Sequence[tuple[str, float]] = ()  # text and confidence, the best one included
    question: str = ""
    topic: str = ""  # what the question is about: a field's name, or a dialogue act

    @classmethod
    def of(cls, turns: Sequence[Turn], index: int, topic: str = "") -> Self:
        turn = turns[index]
        alternatives = [
            (each.text, nan if each.confidence is None else each.confidence)
            for each in (turn.alternatives or [])[:MAX_RIVALS]
        ]
        return cls(turn.best.split(), confidences(turn), alternatives, question_before(turns, index), topic)

    def agreement(self) -> list[list[bool]]:
        """For each alternative, which of the words it holds in the same place."""
        text = " ".join(self.words)
        ours, places = units(text), word_places(text)
        word_at = [index for index, (start, end) in enumerate(places) for _ in range(start, end + 1)]
        rows = []
        for other, _ in self.alternatives:
            row = [True] * len(places)
            for edit in Levenshtein.editops(keys(ours), keys(units(other))):
                # An added unit disputes a word only from inside it, as an extra digit does a figure.
                place = edit.src_pos
                inside = (
                    0 < place < len(ours) and word_at[ours[place - 1].start] == word_at[ours[place].start]
                )
                if edit.tag != "insert" or inside:
                    for index in range(word_at[ours[place].start], word_at[ours[place].end - 1] + 1):
                        row[index] = False
            rows.append(row)
        return rows

    def plain_doubts(self) -> list[float]:
        """With no model: the recogniser's own doubt, or else the share of alternatives that differ."""
        rows = self.agreement() or [[True] * len(self.words)]
        dissent = [1 - sum(column) / len(rows) for column in zip(*rows, strict=True)]
        return [1 - c if c == c else share for c, share in zip(self.confidences, dissent, strict=True)]


@dataclass(frozen=True, slots=True)
class Lesson:
    utterance: Utterance
    wrong: Sequence[bool]  # for each word
    reference: str


def question_before(turns: Sequence[Turn], index: int) -> str:
    earlier = reversed(turns[max(index - 4, 0) : index])
    return next((turn.best for turn in earlier if turn.speaker == "bot"), "")


def word_details(turn: Turn) -> Sequence[Word | None]:
    """The recogniser's entry for each of `turn.best.split()`. Its own list may be cut otherwise."""
    make_room([turn.best])
    words = turn.best.split()
    given = (turn.alternatives[0].words if turn.alternatives else None) or []
    if not given:
        return [None] * len(words)
    if words == [word.word for word in given]:
        return given
    details: list[Word | None] = [None] * len(words)
    ours, theirs = ([" ".join(keys(units(w))) for w in side] for side in (words, [w.word for w in given]))
    for block in Levenshtein.opcodes(ours, theirs).as_matching_blocks():
        details[block.a : block.a + block.size] = given[block.b : block.b + block.size]
    return details


def confidences(turn: Turn) -> list[float]:
    return [nan if w is None or w.confidence is None else w.confidence for w in word_details(turn)]
