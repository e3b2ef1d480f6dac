"""Rewrites a candidate place by place, to what all alternatives and attempts together say."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from autoreview.correct.alignment import MAX_TARGET, Alignment, Hearings, align, votes
from autoreview.correct.channel import PADDING, SIZE, SPACE, Costs, Floats
from autoreview.spoken.sounds import ALPHABET

_CHARACTERS = np.frombuffer(ALPHABET.encode(), np.uint8)
_CLOSE_RUNNER_UP = 5.0


@dataclass(frozen=True, slots=True)
class Rewrite:
    texts: tuple[str, ...]  # the consensus, then the same with its least certain character changed
    likelihood: float  # of the seed itself
    weakest_place: float  # of the seed's own characters, as in `Candidate`
    weakest_vote: float


def rewrites(
    hearings: Hearings, costs: Costs, seeds: Sequence[Sequence[str]], profiles: Sequence[Floats] | None = None
) -> list[list[Rewrite]]:
    """One rewrite for each seed. `profiles` give each seed's log prior of characters by place."""
    alignment = align(hearings, costs, seeds, trace=True)
    heard = votes(hearings, costs, alignment)
    inside = alignment.symbols != PADDING
    own = np.minimum(alignment.symbols, SPACE)[..., None]
    is_literal = (alignment.symbols < SPACE)[..., None]
    own_vote = np.where(is_literal, np.take_along_axis(heard, own, 2), np.inf)[..., 0]
    if profiles is None:
        heard[..., :10] -= 10
    else:
        heard[inside] += np.concatenate([profile[:MAX_TARGET] for profile in profiles])
    heard[..., SPACE] = np.where(alignment.symbols == SPACE, 1e3, -1e3)
    # Where the sounds say nothing, the seed's character stays.
    own_score = np.take_along_axis(heard, own, 2) + 0.3 * is_literal
    np.put_along_axis(heard, own, own_score, 2)
    best, runner_up, lead = _two_best(heard)
    behind = np.take_along_axis(heard, best[..., None], 2)[..., 0] - own_score[..., 0]
    own_lead = np.where(is_literal[..., 0], np.where(behind > 0, -behind, lead), np.inf).min(axis=1)
    lead[~inside] = np.inf
    lanes, unsure = np.arange(len(best)), lead.argmin(axis=1)
    second = best.copy()
    second[lanes, unsure] = np.where(
        lead[lanes, unsure] < _CLOSE_RUNNER_UP, runner_up[lanes, unsure], best[lanes, unsure]
    )
    flat = map(
        Rewrite,
        zip(_texts(best, alignment), _texts(second, alignment), strict=True),
        alignment.likelihood.tolist(),
        np.minimum(own_lead, 50).tolist(),
        np.minimum(own_vote.min(axis=1), 50).tolist(),
    )
    return [[next(flat) for _ in field] for field in seeds]


def _two_best(scores: Floats) -> tuple[np.ndarray, np.ndarray, Floats]:
    flat = scores.reshape(-1, SIZE)
    lanes, best = np.arange(len(flat)), flat.argmax(axis=1)
    top = flat[lanes, best]
    flat[lanes, best] = -np.inf
    runner_up = flat.argmax(axis=1)
    flat[lanes, best] = top
    shape = scores.shape[:2]
    return best.reshape(shape), runner_up.reshape(shape), (top - flat[lanes, runner_up]).reshape(shape)


def _texts(symbols: np.ndarray, alignment: Alignment) -> list[str]:
    width = symbols.shape[1]
    text = _CHARACTERS[symbols].tobytes().decode()
    lengths = (alignment.symbols != PADDING).sum(axis=1).tolist()
    return [text[row * width : row * width + length] for row, length in enumerate(lengths)]
