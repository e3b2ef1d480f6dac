"""Trains the tagger on simulated talk."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import pycrfsuite

from autoreview.extras.cold_start import talk
from autoreview.extras.cold_start.features import EDGE, OFFSETS, Word, joint_features, word_features, words_of
from autoreview.extras.cold_start.spans import Entity
from autoreview.extras.cold_start.tagger import Tagger, Weights

SAMPLES = 18_000

# Real talk uses other words than the simulator, so no single feature may be relied on.
_DROPOUT = 0.25
_PARAMETERS = {"c1": 0.05, "c2": 0.5, "max_iterations": 70, "feature.minfreq": 2}


def train_tagger(samples: Iterable[tuple[str, list[Entity]]] | None = None) -> Tagger:
    """Learn from texts and their entities: by default, simulated ones."""
    trainer, rng = pycrfsuite.Trainer("lbfgs", _PARAMETERS, verbose=False), Random(0)
    for text, entities in talk.samples(SAMPLES) if samples is None else samples:
        words, places = words_of(text)
        rows = [[feature for feature in row if rng.random() > _DROPOUT] for row in _features(words)]
        trainer.append(rows, list(_tags(places, entities)))
    with TemporaryDirectory() as folder:
        path, reader = str(Path(folder, "crf")), pycrfsuite.Tagger()
        trainer.train(path)
        with reader.open(path):
            learned = reader.info()
    return Tagger(_nested(learned.state_features, 1 - _DROPOUT), _nested(learned.transitions, 1.0))


def _features(words: list[Word]) -> list[list[str]]:
    padded, rows = (EDGE, EDGE, *words, EDGE, EDGE), joint_features(words)
    for at, row in enumerate(rows, 2):
        for offset in OFFSETS:
            row += word_features(padded[at + offset], offset)
    return rows


def _tags(places: list[tuple[int, int]], entities: list[Entity]) -> Iterator[str]:
    previous = None
    for start, end in places:
        entity = next((e for e in entities if e.start < end and start < e.end), None)
        yield f"{'I' if entity is previous else 'B'}-{entity.label}" if entity else "O"
        previous = entity


def _nested(weights: dict[tuple[str, str], float], scale: float) -> Weights:
    nested: Weights = {}
    for (source, tag), weight in weights.items():
        if abs(weight) >= 0.02:
            nested.setdefault(source, {})[tag] = round(weight * scale, 2)
    return nested
