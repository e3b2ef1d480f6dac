"""Judges whether a transcript's errors change its meaning.

After Harvill et al., "Significant ASR error detection for conversational voice assistants": distance between
the two texts gives weak labels, and a model learns from the confident ones and then from a few human ones.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from autoreview.extras.logistic import chances, fit_logistic
from autoreview.extras.recognition.meaning import Effect
from autoreview.transcript.comparison import keys

if TYPE_CHECKING:
    from autoreview.extras.recognition.embeddings import Embedder

Labelled = Sequence[tuple[Effect, bool]]  # true: significant

SIGNIFICANT = 0.5
NEAR, FAR = 0.05, 0.2  # the paper's bounds: a weak label between them is too unsure to learn from
MOST_WEAK_LABELS = 1_000
_WEAK_WORTH = 20  # all weak labels together count as this many human ones
_STIFFNESS = 1.0  # how firmly each stage holds on to the weights before it

# Log odds for each feature before any label. They were set by judgement, and not fitted.
_FIRST_WEIGHTS = {
    "constant": -3.0,
    "asked": 0.5,
    "number": 2.0,
    "negation": 1.5,
    "name": 2.0,
    "spelling": 2.0,
    "lost": 1.0,
    "share_lost": 1.5,
    "lost_answer": 2.0,
    "invented": 0.5,
    "letter_distance": 1.0,
    "embedding_distance": 0.5,
    "embedding_distance_as_answer": 5.0,
}


@dataclass(frozen=True)
class Judge:
    name: str  # what a report says was used
    score: Callable[[Sequence[Effect]], Sequence[float]]  # sees only pairs that differ

    def probabilities(self, effects: Sequence[Effect]) -> list[float]:
        """The chance that each is significant. A changed number, negation, name or spelling always is."""
        differing = [effect for effect in effects if effect.comparison.changes]
        scores = iter(self.score(differing) if differing else ())
        chances = [float(next(scores)) if effect.comparison.changes else 0.0 for effect in effects]
        return [
            max(chance, SIGNIFICANT + 0.01 + chance / 10) if effect.critical else chance
            for effect, chance in zip(effects, chances, strict=True)
        ]


def train_judge(
    unlabelled: Sequence[Effect] = (), labelled: Labelled = (), embedder: "Embedder | None" = None
) -> Judge:
    """Works with no pairs and no labels too. Without an embedder, distances come from letters."""
    weights = np.array(list(_FIRST_WEIGHTS.values()))
    weak = weak_labels(unlabelled, embedder)
    human = [(effect, label) for effect, label in labelled if effect.comparison.changes]
    for stage, worth in ((weak, min(len(weak), _WEAK_WORTH)), (human, len(human))):
        if stage:
            effects, labels = zip(*stage, strict=True)
            weights = _refit(weights, _rows(effects, embedder), np.array(labels), worth)
    name = f"word alignment and sentence embeddings ({embedder.name})" if embedder else "word alignment alone"
    return Judge(name, lambda effects: chances(_rows(effects, embedder) @ weights).tolist())


def weak_labels(effects: Sequence[Effect], embedder: "Embedder | None") -> Labelled:
    """The confident ones, with as many of each kind as of the other."""
    differing = [effect for effect in effects if effect.comparison.changes]
    drawn = random.Random(0).sample(differing, min(len(differing), MOST_WEAK_LABELS))
    distances = embedder.distances(list(map(_texts, drawn))) if embedder else [e.distance for e in drawn]
    pairs = list(zip(drawn, distances, strict=True))
    significant = [(effect, True) for effect, distance in pairs if distance > FAR or effect.critical]
    harmless = [(effect, False) for effect, distance in pairs if distance < NEAR and not effect.critical]
    return [entry for pair in zip(significant, harmless, strict=False) for entry in pair]


def _texts(effect: Effect, before: str = "") -> tuple[str, str]:
    said, heard = (" ".join(keys(side)) for side in (effect.comparison.said, effect.comparison.heard))
    return before + said, before + heard


def _rows(effects: Sequence[Effect], embedder: "Embedder | None") -> np.ndarray:
    embedded = np.zeros((len(effects), 2))
    if embedder:  # centred, so that the other weights mean the same with and without them
        embedded[:, 0] = np.sqrt(embedder.distances(list(map(_texts, effects)))) - 0.35
        answers = [_texts(effect, f"{effect.question[-100:]} ") for effect in effects]
        embedded[:, 1] = np.sqrt(embedder.distances(answers)) - 0.2
    aligned = [
        (
            1.0,
            "?" in effect.question,
            *(kind in effect.critical for kind in ("number", "negation", "name", "spelling")),
            np.log1p(effect.lost),
            effect.lost / (effect.weight + 1),
            effect.lost_answer,
            np.log1p(effect.invented),
            effect.distance**0.5,
        )
        for effect in effects
    ]
    return np.hstack([np.array(aligned), embedded])


def _refit(start: np.ndarray, rows: np.ndarray, labels: np.ndarray, worth: float) -> np.ndarray:
    """Logistic regression that shrinks toward `start`. No sign of damage may come to count as harmless."""
    bounds = [(None, None), *[(0, None)] * (len(start) - 1)]
    return fit_logistic(rows, labels, bounds, ridge=_STIFFNESS, start=start, row_weight=worth / len(rows))
