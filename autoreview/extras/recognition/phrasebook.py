"""What people really say: a language model of the references, and the references nearest to a hypothesis."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

_MOST_WORDS = 24  # a longer sentence will not recur
_NEIGHBOURS = 20


@dataclass
class Phrasebook:
    """Words are given as their keys. A topic is what the question was about."""

    runs: Counter[str] = field(default_factory=Counter)  # of one to three words, and their contexts
    sentences: dict[str, Counter[str]] = field(default_factory=dict)  # by topic

    def add(self, words: Sequence[str], topic: str) -> None:
        self.runs.update([key for runs in _runs(words, topic) for run in runs for key in run])
        if len(words) <= _MOST_WORDS:
            self.sentences.setdefault(topic, Counter())[" ".join(words)] += 1

    def update(self, other: "Phrasebook") -> None:
        self.runs.update(other.runs)
        for topic, sentences in other.sentences.items():
            self.sentences.setdefault(topic, Counter()).update(sentences)

    def fluency(self, words: Sequence[str], topic: str) -> list[float]:
        """The log chance of each word, and of the end, under a smoothed trigram model."""
        logs, count = [], self.runs.get
        for runs in _runs(words, topic):
            chance = 1e-4
            for run, context in runs:
                chance = (count(run, 0) + 5 * chance) / (count(context, 0) + 5)
            logs.append(math.log(chance))
        return logs

    def familiarity(self, words: Sequence[str]) -> int:
        return self._overall[" ".join(words)]

    def nearest(self, words: Sequence[str], topic: str) -> tuple[list[str], np.ndarray]:
        """The known sentences that may have been said instead, with the log of how usual each is here."""
        known, usual = self._index
        prior = usual.get(topic, usual[None])
        distances = process.cdist([" ".join(words)[:400]], known, scorer=Levenshtein.distance)[0]
        best = np.argpartition(0.7 * distances - prior, min(_NEIGHBOURS, len(known)) - 1)[:_NEIGHBOURS]
        return [known[index] for index in best], prior[best]

    @cached_property
    def _overall(self) -> Counter[str]:
        overall = Counter({"": 1})
        for sentences in self.sentences.values():
            overall.update(sentences)
        return overall

    @cached_property
    def _index(self) -> tuple[list[str], dict[str | None, np.ndarray]]:
        known = sorted(self._overall)
        anywhere = 0.1 * np.array([self._overall[text] for text in known])
        usual: dict[str | None, np.ndarray] = {None: np.log(anywhere)}
        for topic, sentences in self.sentences.items():
            usual[topic] = np.log(anywhere + [sentences.get(text, 0) for text in known])
        return known, usual


def _runs(words: Sequence[str], topic: str) -> list[tuple[tuple[str, str], ...]]:
    """For each word and the end: it with no, one and two words before it, each beside its context alone."""
    padded = [f"^{topic}", "^", *words, "$"]
    return [
        ((word, " *"), (f"{b} {word}", f"{b} *"), (f"{a} {b} {word}", f"{a} {b} *"))
        for a, b, word in zip(padded, padded[1:], padded[2:], strict=False)
    ]
