"""From the reader's word-by-word chances to the few passages of a call that may give a field's value."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from autoreview.kinds.base import Kind
from autoreview.link.pieces import Pieces
from autoreview.link.reader import Floats, Pointing
from autoreview.schema.calls import Turn
from autoreview.spoken.characters import is_character
from autoreview.spoken.readings import Role
from autoreview.spoken.tokens import PAUSE, tokenize
from autoreview.spoken.words import LETTER_WORDS, SECOND_THOUGHTS

MAX_PASSAGES = 7
_FAINTEST = 0.008
_SURE, _CORE = 0.5, 0.2  # of the passage's strongest word; only sure words reach across a gap
_HINT = 4.0
_QUESTION_REACH = 6
_LEAST_SENSE = 0.02


@dataclass(frozen=True, slots=True)
class Sense:
    """One way to take a passage."""

    role: Role
    choice: int | None
    share: float


@dataclass(slots=True)
class Passage:
    turn: int
    start: int  # characters of the turn's best alternative
    end: int
    fringe: list[tuple[int, int]]  # the words in and around it that may be part of the value
    belief: float  # that the field's value is given here rather than elsewhere, or not at all
    giving: float  # that it gives the value, though another passage may too
    withdrawn: float
    senses: list[Sense]
    state: NDArray[np.float16]  # of the networks, at the piece that they are surest of
    question: int | None = None  # the bot's last turn up to it
    is_asked: bool = False  # that turn holds one of the field's triggers


def passages_of(pointing: Pointing, kind: Kind) -> list[Passage]:
    """In the order of the call."""
    roles = pointing.roles
    giving, withdrawn = roles[:, list(kind.roles)].sum(1), roles[:, Role.WITHDRAWN]
    offered = np.maximum(giving, pointing.chances)
    free = pointing.read.edges[:, 1] > 0
    is_withdrawn = withdrawn > np.maximum(offered, 0.3)
    faintest = min(_FAINTEST, _CORE * float((offered * free).max()))  # even a poor best is a suggestion
    passages: list[Passage] = []
    for strength, usable in ((offered, ~is_withdrawn), (withdrawn, is_withdrawn)):
        while len(passages) < MAX_PASSAGES + 2 * (strength is withdrawn):
            left = strength * (free & usable)
            if left[peak := int(left.argmax())] <= (_FAINTEST if strength is withdrawn else faintest):
                break
            first, last = _around(left, peak, pointing.read, kind, _CORE)
            wide = _around(left, peak, pointing.read, kind, kind.fringe)
            own, taken = slice(first, last + 1), slice(wide[0], wide[1] + 1)
            edges = pointing.read.edges
            passages.append(
                Passage(
                    int(pointing.read.turn[peak]),
                    int(edges[first, 0]),
                    int(edges[last, 1]),
                    list(map(tuple, edges[taken][left[taken] > kind.fringe * left[peak]].tolist())),
                    float(pointing.chances[taken] @ free[taken]),
                    float(giving[own].max()),
                    float(withdrawn[peak]),
                    _senses(pointing, own, left[own] + 3 * pointing.chances[own], kind),
                    np.concatenate([states[peak] for states in pointing.states]).astype(np.float16),
                )
            )
            free[taken] = False
    return sorted(passages, key=lambda passage: (passage.turn, passage.start))


def with_continuations(passages: list[Passage], turns: list[Turn]) -> list[Passage]:
    """A turn of nothing but characters, straight after a code's, is the rest of it, marked or not."""
    lead = max(passages, key=lambda passage: passage.belief, default=None)
    for first in (lead.turn, lead.turn - 1) if lead else ():
        assert lead
        if first < 0 or [turn.speaker for turn in turns[first : first + 2]] != ["human", "human"]:
            continue
        tokens = set(tokenize(turns[first + 1].best[:200])) - {PAUSE}
        other = first + 1 if first == lead.turn else first
        own = [passage for passage in passages if passage.turn == other]
        if tokens and all(map(is_character, tokens)) and (other > lead.turn or not own):
            end, belief = min(len(turns[other].best), 200), sum([passage.belief for passage in own])
            part = replace(lead, turn=other, start=0, end=end, fringe=[(0, end)], belief=belief)
            kept = [passage for passage in passages if passage.turn != other]
            return sorted([*kept, part], key=lambda passage: (passage.turn, passage.start))
    return passages


def weigh_hints(passages: list[Passage], turns: list[Turn], asks: Callable[[str], bool]) -> None:
    """Favour passages that follow a trigger. That moves belief among them, and none from "not given"."""
    for passage in passages:
        earlier = range(passage.turn, max(passage.turn - _QUESTION_REACH, -1), -1)
        passage.question = next((n for n in earlier if turns[n].speaker == "bot"), None)
        passage.is_asked = passage.question is not None and asks(turns[passage.question].best)
    weights = [passage.belief * (_HINT if passage.is_asked else 1) for passage in passages]
    scale = sum([passage.belief for passage in passages]) / (sum(weights) or 1)
    for passage, weight in zip(passages, weights, strict=True):
        passage.belief = weight * scale


def _around(strength: Floats, peak: int, read: Pieces, kind: Kind, share: float) -> tuple[int, int]:
    """The first and last piece of the stretch about the peak whose words have this share of its strength."""
    top, turn = strength[peak], read.turn[peak]

    def reach(step: int) -> int:
        edge = at = peak
        while 0 <= (at := at + step) < len(read) and read.turn[at] == turn and abs(at - edge) <= kind.gap + 1:
            if read.words[at] in SECOND_THOUGHTS or (not kind.gap and read.words[at] in (",", ".")):
                break
            is_letter = read.words[at] in LETTER_WORDS and (
                kind.register == "code" or (kind.is_name and read.words[at - 1] == "initial")
            )
            least = 0 if is_letter else top * (share if at == edge + step or kind.is_name else _SURE)
            if strength[at] > least:
                edge = at
        return edge

    return reach(-1), reach(1)


def _senses(pointing: Pointing, own: slice, weights: Floats, kind: Kind) -> list[Sense]:
    if len(kind.roles) == 1 and not pointing.choices.size:
        return [Sense(kind.roles[0], None, 1.0)]
    chances = (
        pointing.choices[own] if pointing.choices.size else pointing.roles[own][:, list(kind.roles)] + 1e-12
    )
    shares = (weights @ (chances / chances.sum(1, keepdims=True)) / weights.sum()).tolist()
    senses = [
        Sense(Role.VALUE, index, share) if pointing.choices.size else Sense(kind.roles[index], None, share)
        for index, share in enumerate(shares)
        if share > _LEAST_SENSE or share == max(shares)
    ]
    return sorted(senses, key=lambda sense: -sense.share)[:3]
