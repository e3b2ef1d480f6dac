"""Finds entities in speech: a linear-chain CRF over word features, overruled by a few rules."""

import json
from functools import cache, lru_cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from autoreview.extras.cold_start import rules
from autoreview.extras.cold_start.features import EDGE, OFFSETS, Word, joint_features, word_features, words_of
from autoreview.extras.cold_start.grammar import DATA
from autoreview.extras.cold_start.spans import LABELS, Entity
from autoreview.schema.errors import InputError

FORMAT_VERSION = 1
TAGS = ("O", *(f"{place}-{label}" for label in LABELS for place in "BI"))
SHIPPED = DATA / "tagger.json"

Weights = dict[str, dict[str, float]]  # of a feature, or of the tag before, for each tag


class Tagger:
    def __init__(self, features: Weights, transitions: Weights) -> None:
        self.features, self.transitions = features, transitions
        self._row = {feature: row for row, feature in enumerate(features, 1)}
        self._weights = _table([{}, *features.values()])
        self._steps = _table([transitions.get(tag, {}) for tag in TAGS]).T.copy()
        for row, tag in enumerate(TAGS):
            if tag[0] == "I":
                self._steps[row, [before[2:] != tag[2:] for before in TAGS]] = -1e4
        self._votes = lru_cache(maxsize=20_000)(self._word_votes)

    def tag(self, text: str) -> list[Entity]:
        """The entities that the speaker let stand, in order and without overlaps."""
        return rules.standing(text, rules.combine(text, rules.by_rule(text), self.by_model(text)))

    def by_model(self, text: str) -> list[Entity]:
        words, places = words_of(text)
        entities: list[Entity] = []
        for tag, (start, end) in zip(self._best_tags(words) if words else (), places, strict=True):
            if tag != "O":
                entities.append(Entity(tag[2:], entities.pop().start if tag[0] == "I" else start, end))
        return [entity for entity in entities if entity.end - entity.start > 1]

    def _word_votes(self, word: Word) -> NDArray[np.float32]:
        rows = ([self._row.get(f, 0) for f in word_features(word, offset)] for offset in OFFSETS)
        return np.array([self._weights[row].sum(axis=0) for row in rows])

    def _scores(self, words: list[Word]) -> NDArray[np.float32]:
        joint = joint_features(words)
        rows = [self._row.get(feature, 0) for features in joint for feature in features]
        starts = np.cumsum([0, *map(len, joint[:-1])])
        scores: NDArray[np.float32] = np.add.reduceat(self._weights[rows], starts)
        votes = np.array([self._votes(word) for word in (EDGE, EDGE, *words, EDGE, EDGE)])
        for column in range(len(OFFSETS)):
            scores += votes[column : column + len(words), column]
        return scores

    def _best_tags(self, words: list[Word]) -> list[str]:
        """Viterbi decoding. The text starts as if after an `O`."""
        scores = self._scores(words)
        totals = [scores[0] + np.minimum(self._steps[:, 0] + 1e3, 0)]
        for row in scores[1:]:
            totals.append(np.maximum.reduce(self._steps + totals[-1], axis=1) + row)
        path = [int(totals.pop().argmax())]
        for total in reversed(totals):
            path.append(int((self._steps[path[-1]] + total).argmax()))
        return [TAGS[index] for index in reversed(path)]

    def dumps(self) -> str:
        saved = {"format_version": FORMAT_VERSION, "transitions": self.transitions, "features": self.features}
        return json.dumps(saved, separators=(",", ":"), sort_keys=True)

    @classmethod
    def loads(cls, text: str | bytes) -> Self:
        try:
            saved = json.loads(text)
            if saved["format_version"] == FORMAT_VERSION:
                return cls(saved["features"], saved["transitions"])
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError("not an Auto Review tagger, or a damaged one") from None
        raise InputError(
            f"the tagger has format {saved['format_version']}; this version reads {FORMAT_VERSION}"
        )


def _table(rows: list[dict[str, float]]) -> NDArray[np.float32]:
    return np.array([[row.get(tag, 0.0) for tag in TAGS] for row in rows], np.float32)


@cache
def shipped() -> Tagger:
    """The tagger that comes with the package."""
    return Tagger.loads(SHIPPED.read_bytes())
