"""How often each word was misheard, by its confidence and by the word before it.

This is the word-error model's cheap stage, and the part of it that the verifier hears on every field.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import nan
from typing import Self

from autoreview.caches import text_cache

_USUAL_RATE = 0.1
_PRIOR_WORDS = 8  # a rate leans on the more general one as much as on this many words of its own

Cue = tuple[str, str, str]  # a word's keys, each more specific than the last


@text_cache(50_000)
def word_key(word: str) -> str:
    """Figures and spelled letters go by their shape: few recur, and a model should not hoard them."""
    bare = word.strip('.,?!;:"').replace("’", "").replace("'", "")
    if len(bare) > 1 and (bare.isupper() or any(map(str.isdigit, bare))):
        return re.sub(r"\d", "9", re.sub(r"[^\W\d]", "A", bare))[:16]
    return bare.lower()[:24] or "."


def cues(words: Sequence[str], confidences: Sequence[float]) -> list[Cue]:
    found, previous = [], "^"
    for word, confidence in zip(words, confidences, strict=True):
        key, band = word_key(word), f"c{int(confidence * 4.99)}" if confidence == confidence else "c"
        found.append((band, f"{band} {key}", f"{band} {previous} {key}"))
        previous = key
    return found


@dataclass
class Lexicon:
    seen: Counter[str] = field(default_factory=Counter)
    wrong: Counter[str] = field(default_factory=Counter)

    def add(self, words: Iterable[Sequence[str]], wrong: Iterable[bool]) -> None:
        """Count each word under all of its keys."""
        for word_keys, is_wrong in zip(words, wrong, strict=True):
            self.seen.update(word_keys)
            if is_wrong:
                self.wrong.update(word_keys)

    @classmethod
    def merged(cls, parts: Iterable[Self]) -> Self:
        whole = cls()
        for part in parts:
            whole.seen.update(part.seen)
            whole.wrong.update(part.wrong)
        return whole

    def rate(self, key: str, prior: float = _USUAL_RATE) -> float:
        return (self.wrong.get(key, 0) + _PRIOR_WORDS * prior) / (self.seen.get(key, 0) + _PRIOR_WORDS)

    def doubt(self, cue: Cue) -> float:
        return self.rate(cue[2], self.rate(cue[1], self.rate(cue[0])))

    def expected_errors(self, answer: Sequence[Cue]) -> float:
        """How many of an answer's words are likely wrong; NaN before anything is learned."""
        return sum(map(self.doubt, answer)) if answer and self.seen else nan

    def to_json(self) -> dict[str, dict[str, int]]:
        return {"seen": self.seen, "wrong": self.wrong}

    @classmethod
    def from_json(cls, saved: dict[str, dict[str, int]] | None) -> Self:
        return cls(Counter(saved["seen"]), Counter(saved["wrong"])) if saved else cls()
