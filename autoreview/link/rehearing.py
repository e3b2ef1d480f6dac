"""Reads what a speech model heard in the recording, at the passages that the transcript points to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Indel

from autoreview.budget import Budget
from autoreview.kinds import kind_of
from autoreview.kinds.audible import identity
from autoreview.kinds.base import Kind
from autoreview.link.hearing import Excerpt, excerpts_in, hear
from autoreview.link.passages import Passage
from autoreview.schema.calls import Turn
from autoreview.schema.hearings import Hearings
from autoreview.spoken.readings import Asking
from autoreview.spoken.tokens import PAUSE

UNHEARD = -12.0  # the speech model is never surer than this against a value
_SAID_NAME = 0.2  # of the usual weight: sound cannot tell Katherine from Catherine
_SOME_VALUE = 0.1
_NEAR = 0.65
_TEXTS_A_STEP = 8  # they are all alike, and most words lie outside the passage


@dataclass(frozen=True, slots=True)
class Rehearing:
    """One attempt, by ear."""

    values: list[str]  # audible ones, likeliest first, and no two that sound the same
    gaps: dict[str, float]  # by `sound_key`: its log chance beside the likeliest's
    transcribed: str  # the identity that the transcript gives
    weight: float

    def bears_on(self, key: str, kind: Kind) -> bool:
        """Another attempt may be at another value altogether."""
        if key == self.transcribed or sound_key(key) in self.gaps:
            return True
        is_near = Indel.normalized_similarity(key, self.transcribed) >= _NEAR
        return is_near if kind.register else kind.resembles(key, self.transcribed)

    def gap(self, key: str) -> float:
        return self.weight * max(self.gaps.get(sound_key(key), UNHEARD), UNHEARD)

    def lead(self, key: str) -> float:
        """Over the best of its rivals."""
        rival = next((value for value in self.values if sound_key(value) != sound_key(key)), "")
        return self.gap(key) - self.gap(rival)


def rehear(
    parts: Sequence[Passage], asking: Asking, turns: list[Turn], hearings: Hearings, budget: Budget
) -> Rehearing | None:
    """None unless all parts of the attempt were heard, and read as some value."""
    if not all(part.turn in hearings.turns for part in parts):
        return None
    kind, options = kind_of(asking.definition), []
    for part in parts:
        texts = [(text, math.exp(max(score, -50)), 0) for text, score in hearings.turns[part.turn]]
        best = turns[part.turn].best
        budget.spend(sum(len(text) for text, _, _ in texts) // _TEXTS_A_STEP)
        options.append(excerpts_in(part, best, [(best, 0.0, 0), *texts], kind))
    heard = hear(_whole(options), parts[0].senses[0], asking)
    shares: dict[str, float] = {}
    audible: dict[str, str] = {}
    for one in sorted(heard, key=lambda one: -one.weight):
        for value, share in sorted(one.reading.values.items(), key=lambda item: -item[1]):
            audible.setdefault(key := sound_key(value), value)
            shares[key] = shares.get(key, 0.0) + share * one.weight
    ranked = sorted(filter(shares.get, shares), key=lambda key: -shares[key])
    if sum(shares.values()) < _SOME_VALUE:  # silence, noise or other talk
        return None
    is_said = kind.is_name and not max(heard, key=lambda one: one.weight).reading.spelled
    return Rehearing(
        [audible[key] for key in ranked],
        {key: math.log(shares[key] / shares[ranked[0]]) for key in ranked},
        identity(heard[0].reading.best or ""),
        _SAID_NAME if is_said else 1.0,
    )


def sound_key(audible: str) -> str:
    """The letter O is said as a zero often is."""
    return identity(audible).replace("O", "0")


def _whole(options: list[list[Excerpt]]) -> list[Excerpt]:
    """The transcript, which weighs nothing; then each text of each part, among the other parts' best."""
    if len(options) == 1:
        return options[0]
    best = [texts[1] for texts in options]
    rows = [[texts[0] for texts in options], best]
    rows += [[*best[:n], other, *best[n + 1 :]] for n, texts in enumerate(options) for other in texts[2:]]
    return [
        Excerpt(
            " ".join(part.words for part in row),
            0,
            tuple(token for part in row for token in (PAUSE, *part.tokens))[1:],
            math.prod(part.weight for part in row),
            0,
        )
        for row in rows
    ]
