"""Rewrites a candidate place by place, to what all alternatives and attempts together say."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from autoreview.correct.alignment import MAX_TARGET, Alignment, Hearings, align, votes
from autoreview.correct.channel import PADDING, SIZE, SPACE, Costs, Floats
from autoreview.spoken.sounds import ALPHABET

_CHARACTERS = np.frombuffer(ALPHABET.encode(), np.uint8)
_RUNNERS_UP = 4
_CLOSE_RUNNER_UP = 6.5


@dataclass(frozen=True, slots=True)
class Rewrite:
    texts: tuple[str, ...]  # the consensus, then its likeliest single changes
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
    best = heard.argmax(axis=2)
    top = np.take_along_axis(heard, best[..., None], 2)
    behind = np.where(inside[..., None], top - heard, np.inf)
    own_behind = (top - own_score)[..., 0]
    np.put_along_axis(behind, best[..., None], np.inf, 2)
    own_lead = np.where(own_behind > 0, -own_behind, behind.min(axis=2))
    flat = map(
        Rewrite,
        _with_runners_up(_texts(best, alignment), behind),
        alignment.likelihood.tolist(),
        np.where(is_literal[..., 0], own_lead, 50).min(axis=1).tolist(),
        np.minimum(own_vote.min(axis=1), 50).tolist(),
    )
    return [[next(flat) for _ in field] for field in seeds]


def _with_runners_up(texts: list[str], behind: Floats) -> list[tuple[str, ...]]:
    """Each text, then the few single changes to it that lose least."""
    losses = behind.reshape(len(texts), -1)
    lanes, found = np.arange(len(texts)), [[text] for text in texts]
    for _ in range(_RUNNERS_UP):
        change = losses.argmin(axis=1)
        close = np.flatnonzero(losses[lanes, change] < _CLOSE_RUNNER_UP)
        for row, cell in zip(close.tolist(), change[close].tolist(), strict=True):
            place, char = divmod(cell, SIZE)
            found[row].append(texts[row][:place] + ALPHABET[char] + texts[row][place + 1 :])
        losses[lanes, change] = np.inf
    return list(map(tuple, found))


def _texts(symbols: np.ndarray, alignment: Alignment) -> list[str]:
    width = symbols.shape[1]
    text = _CHARACTERS[symbols].tobytes().decode()
    lengths = (alignment.symbols != PADDING).sum(axis=1).tolist()
    return [text[row * width : row * width + length] for row, length in enumerate(lengths)]
