"""Trains the tagger on simulated talk, and the ranking on simulated calls."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import get_args

import numpy as np
import pycrfsuite
from scipy.optimize import minimize
from scipy.special import expit

from autoreview.correct.channel import Floats
from autoreview.correct.corrector import Batch, Corrector
from autoreview.extras.cold_start import talk
from autoreview.extras.cold_start.calls import simulate
from autoreview.extras.cold_start.features import EDGE, OFFSETS, Word, joint_features, word_features, words_of
from autoreview.extras.cold_start.ranking import BIAS, EVIDENCE, Ranker, inputs
from autoreview.extras.cold_start.spans import Entity
from autoreview.extras.cold_start.tagger import Tagger, Weights
from autoreview.link.answers import finder_for
from autoreview.link.evidence import gather
from autoreview.schema.forms import FieldDefinition, Form, Kind, Locale
from autoreview.spoken.audible import identity, to_audible
from autoreview.verify.features import FEATURES, ODDS
from autoreview.verify.scoring import decode

SAMPLES = 18_000
CALLS = 300  # in each locale

# Real talk uses other words than the simulator, so no single feature may be relied on.
_DROPOUT = 0.25
_PARAMETERS = {"c1": 0.05, "c2": 0.5, "max_iterations": 70, "feature.minfreq": 2}
_RANKED: dict[Kind, str] = {
    "code": "account number",
    "name": "your name",
    "date": "start date",
    "money": "balance",
    "phone": "phone number",
}
_PENALTY = 3.0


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


def train_ranker(calls: int = CALLS) -> Ranker:
    """Logistic regression on top of the decoder's odds, each weight held to its feature's direction."""
    parts = [_candidates(locale, calls, seed) for seed, locale in enumerate(get_args(Locale))]
    rows, right = np.vstack([rows for rows, _ in parts]), np.concatenate([right for _, right in parts])
    odds, columns = rows[:, ODDS], inputs(rows).astype(float)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = odds + columns @ weights
        value = np.sum(np.logaddexp(0, logits) - right * logits) + _PENALTY * weights @ weights
        return value, columns.T @ (expit(logits) - right) + 2 * _PENALTY * weights

    bounds = [*((0, None) if FEATURES[name] > 0 else (None, 0) for name in EVIDENCE), (None, None)]
    fitted = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    return Ranker(dict(zip((*EVIDENCE, BIAS), fitted.round(2).tolist(), strict=True)))


def _candidates(locale: Locale, calls: int, seed: int) -> tuple[Floats, list[bool]]:
    """The features of each candidate in simulated calls, and whether it is right."""
    fields = {str(kind): FieldDefinition(kind=kind, triggers=(trigger,)) for kind, trigger in _RANKED.items()}
    form = Form(locale=locale, fields=fields)
    labelled = [
        (evidence, to_audible(call.fields[evidence.name].gold or "", evidence.definition, locale))
        for call in simulate(form, calls, seed, noise_rate=0.12)
        for evidence in gather(call, finder_for(form))
    ]
    decoded = decode(Batch([evidence for evidence, _ in labelled]), Corrector())
    return decoded.rows, [
        identity(candidate.audible) == identity(gold)
        for (_, gold), candidates in zip(labelled, decoded.candidates, strict=True)
        for candidate in candidates
    ]
