"""Ordinary words as a recogniser mishears them: as other words that are a letter or two away."""

import re
from functools import cache
from random import Random

from rapidfuzz import process
from rapidfuzz.distance import Indel

from autoreview.link.pieces import WEIGHTS
from autoreview.spoken.words import MONTHS, NEGATIONS, NO, ORDINALS, SECOND_THOUGHTS, TENS, UNITS, YES

_TELLING = frozenset({*NEGATIONS, *NO, *YES, *SECOND_THOUGHTS, *MONTHS, *ORDINALS, *TENS, *UNITS})
_COMMONEST = 16_000
_NEAREST = 12


def slurred(words: str, rate: float, rng: Random) -> str:
    """Words that a label may turn on are neither lost nor made."""

    def heard(match: re.Match[str]) -> str:
        word = match[0].lower()
        if word in _TELLING or rng.random() >= rate:
            return match[0]
        other = rng.choice(_neighbours(word))
        return other.title() if match[0].istitle() else other

    return re.sub(r"(?<![\w'])[A-Za-z][a-z]+(?![\w'])", heard, words)


@cache
def _neighbours(word: str) -> list[str]:
    found = process.extract(word, _common_words(), scorer=Indel.normalized_similarity, limit=_NEAREST)
    return [other for other, _, _ in found]


@cache
def _common_words() -> list[str]:
    pieces = (WEIGHTS / "vocabulary.txt").read_text(encoding="utf-8").split()[:_COMMONEST]
    return [piece for piece in pieces if re.fullmatch("[a-z]{2,}", piece) and piece not in _TELLING]
