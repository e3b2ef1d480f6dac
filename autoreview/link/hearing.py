"""Reads a passage in each alternative of its turn, with the grammar of the field's kind."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from rapidfuzz.distance import Levenshtein

from autoreview.kinds import kind_of
from autoreview.kinds.audible import read
from autoreview.kinds.base import Kind
from autoreview.link.passages import Passage, Sense
from autoreview.schema.calls import Alternative, Turn
from autoreview.spoken.characters import is_character
from autoreview.spoken.name_hints import mark_initial, take_hint
from autoreview.spoken.readings import Asking, Reading, Role
from autoreview.spoken.tokens import PAUSE, Tokens, offsets, tokenize
from autoreview.spoken.words import CUE_WORDS, DASHES, HOMOPHONES, LETTER_WORDS, NAME_TALK, WEEKDAYS

MAX_ALTERNATIVES = 12  # further ones weigh next to nothing
_DASHED = re.compile(r"\d+(?:-\d+){2}")


@dataclass(slots=True)
class Heard:
    """One distinct alternative of an attempt."""

    reading: Reading
    weight: float  # the weights of an attempt sum to 1
    rank: int
    text: str


@dataclass(slots=True)
class Excerpt:
    """The words of a passage in one alternative."""

    text: str  # of the whole turn
    start: int  # the index of its first token there
    tokens: Tokens
    weight: float
    rank: int

    @property
    def words(self) -> str:
        places = offsets(self.text)[self.start : self.start + len(self.tokens)]
        return self.text[places[0][0] : places[-1][1]] if places else ""


def excerpts_of(passage: Passage, turn: Turn, kind: Kind, most: int = MAX_ALTERNATIVES) -> list[Excerpt]:
    return excerpts_in(passage, turn.best, _weighted(turn.heard[:most]), kind)


def excerpts_in(
    passage: Passage, best: str, texts: list[tuple[str, float, int]], kind: Kind
) -> list[Excerpt]:
    """The passage lies in `best`. Each of `texts` is another take on that, with its weight and rank."""
    tokens, places = tokenize(best), offsets(best)
    starts, ends = [start for start, _ in places], [end for _, end in places]
    fringe = passage.fringe
    if kind.has_dashes:
        runs = (run.span() for run in _DASHED.finditer(best, max(passage.start - 10, 0), passage.end + 10))
        fringe = [*fringe, *((a, b) for a, b in runs if a < passage.end and b > passage.start)]
    marked = {n for start, end in fringe for n in range(bisect_right(ends, start), bisect_left(starts, end))}
    core = range(bisect_right(ends, passage.start), bisect_left(starts, passage.end))
    start, end = _widened(tokens, core.start, core.stop, marked, kind)
    others = _other_talk(tokens, start, end, marked, core) if kind.is_name else set()
    excerpts = []
    for text, weight, rank in texts:
        own = tokens if text is best else tokenize(text)
        first, last = _aligned(tokens, own, start, end)
        kept = tuple([PAUSE if token in others else token for token in own[first:last]])
        excerpts.append(Excerpt(text, first, kept, weight, rank))
    return excerpts


def _widened(tokens: Tokens, start: int, end: int, marked: set[int], kind: Kind) -> tuple[int, int]:
    """The passage with any characters that run on from it, and some words on each side for the grammar."""

    def reach(edge: int, step: int) -> int:
        at = edge
        while 0 <= (at := at + step) < len(tokens):
            is_adjacent = kind.register == "code" and (
                at == edge + step or tokens[at] in LETTER_WORDS or tokens[at - step] in DASHES
            )
            if (at in marked and kind.register) or (
                is_character(tokens[at]) and (is_adjacent or at in marked)
            ):
                edge = at
            elif tokens[at] != PAUSE and tokens[at] not in DASHES:
                break
        marked_edge = edge
        for at in islice(range(edge + step, len(tokens) if step > 0 else -1, step), kind.margin):
            is_value = is_character(tokens[at]) or (tokens[at] in WEEKDAYS and abs(at - marked_edge) > 2)
            if is_value and not (kind.is_name and (len(tokens[at]) == 1 or tokens[at] in NAME_TALK)):
                break
            edge = at
        return edge

    if kind.runs_on and (more := kind.runs_on.match(" ".join(tokens[end : end + 6]))):
        end += len(more[0].split())
    return (reach(start, -1), reach(end - 1, 1) + 1) if start < end else (start, end)


def _other_talk(tokens: Tokens, start: int, end: int, marked: set[int], core: range) -> set[str]:
    """Any word could be a name, so those that the reader does not mark are left out.

    A faint mark is enough where the name is spelled, since letters are often written as words.
    """
    around = tokens[start:end]
    near = set(tokens[max(core.start - 2, start) : min(core.stop + 3, end)]) - {PAUSE, "a", "i"}
    is_explained = take_hint(around)[1] or any(
        word.startswith(("initial", "spel")) for word in mark_initial(around)
    )
    if not is_explained and not any(map(is_character, near)):
        return set(around) - {tokens[n] for n in core if n in marked} - (NAME_TALK - HOMOPHONES.keys())
    own = {tokens[index] for index in marked}
    hints = {tokens[n] for n in range(start, end) if "with" in tokens[max(n - 2, 0) : n + 2]}
    unmarked = set(around) - own - hints - NAME_TALK - CUE_WORDS - HOMOPHONES.keys()
    return {token for token in unmarked if len(token) > 1 or token in "ai"}


def _aligned(best: Tokens, other: Tokens, start: int, end: int) -> tuple[int, int]:
    """Where `best[start:end]` lies in another alternative. Words that differ at its edges are taken in."""
    if best == other:
        return start, end
    first, last = 0, len(other)
    for block in Levenshtein.opcodes(best, other).as_matching_blocks() if start or end < len(best) else ():
        if block.size and block.a < start:
            first = block.b + min(block.size, start - block.a)
        if block.size and block.a + block.size > end:
            return first, block.b + max(0, end - block.a)
    return first, last


def _weighted(alternatives: list[Alternative]) -> list[tuple[str, float, int]]:
    best = alternatives[0].confidence
    weighted = []
    for rank, alternative in enumerate(alternatives):
        weight = float((rank + 1) ** -0.8)
        if best and alternative.confidence:
            weight *= min(alternative.confidence / best, 1.0) ** 2
        if alternative.lexical:  # the words as spoken, before the vendor's formatting could spoil them
            weighted += [(alternative.lexical, weight * 0.8, rank), (alternative.text, weight * 0.2, rank)]
        else:
            weighted.append((alternative.text, weight, rank))
    return weighted


def joined(
    first: Sequence[Excerpt], second: Sequence[Excerpt], link: str, in_one_turn: bool = False
) -> list[Excerpt]:
    """A value in two parts, rank by rank; the shorter list starts over from its best."""
    excerpts = []
    for n, longer in enumerate(first if len(first) >= len(second) else second):
        one, other = first[n % len(first)], second[n % len(second)]
        shared = one.start + len(one.tokens) - other.start
        if in_one_turn and one.text == other.text and shared >= 0:  # each was widened into the other
            excerpts.append(replace(one, tokens=(*one.tokens, *other.tokens[shared:])))
            continue
        tokens = (*one.tokens, *tokenize(link), *other.tokens)
        excerpts.append(Excerpt(one.words + link + other.words, 0, tokens, longer.weight, longer.rank))
    return excerpts


def hear(excerpts: Sequence[Excerpt], sense: Sense, asking: Asking) -> list[Heard]:
    """Read each distinct alternative once. Those that differ only in punctuation pool their weight."""
    kind, total = kind_of(asking.definition), sum([excerpt.weight for excerpt in excerpts])
    distinct: dict[Tokens, Heard] = {}
    for excerpt in excerpts:
        key = tuple([t for t in excerpt.tokens if t != PAUSE]) if kind.register else excerpt.tokens
        if key in distinct:
            distinct[key].weight += excerpt.weight / total
            continue
        reading = read(excerpt.words if kind.free_text else "", asking, excerpt.tokens)
        start, end = reading.span if reading.values else (0, len(excerpt.tokens))
        reading.span = start + excerpt.start, end + excerpt.start
        distinct[key] = Heard(reading, excerpt.weight / total, excerpt.rank, excerpt.text)
    heard = list(distinct.values())
    if sense.role is Role.OTHER_SHARE:
        return [
            replace(one, reading=replace(one.reading, values=kind.other_share(one.reading))) for one in heard
        ]
    implied = kind.implied(sense.role) if sense.choice is None else asking.definition.choices[sense.choice]
    if implied is None:
        return heard
    # The reader saw the best alternative, so it speaks only for those that read like it.
    gist = heard[0].reading.best
    for one in heard:
        if one.reading.best in (gist, None):
            one.reading = Reading({implied: 1.0}, span=one.reading.span)
    return heard
