"""A hypothesis aligned with its reference: the word errors, and an explanation of each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from rapidfuzz.distance import Levenshtein

from autoreview.caches import text_cache
from autoreview.spoken.words import HESITATIONS
from autoreview.transcript.units import Unit, units, word_places

_HESITATION = re.compile(r"u+[hm]+|e+r+m*|h*m{2,}|hm|a+h+|o+h+")

Units = Sequence[Unit]


@dataclass(frozen=True)
class Change:
    """A stretch of whole words in which the two differ."""

    said: str
    heard: str
    said_units: Units
    heard_units: Units

    def __str__(self) -> str:
        if self.said and self.heard:
            return f'"{self.said}" was misheard as "{self.heard}"'
        return f'"{self.said}" was dropped' if self.said else f'"{self.heard}" was added'

    @property
    def errors(self) -> int:
        return Levenshtein.distance(keys(self.said_units), keys(self.heard_units))


@dataclass(frozen=True)
class Comparison:
    reference: str
    hypothesis: str
    said: Units
    heard: Units
    changes: tuple[Change, ...]

    @property
    def errors(self) -> int:
        """Substitutions, deletions and insertions."""
        return sum(change.errors for change in self.changes)

    @property
    def explanation(self) -> str:
        return "; ".join(map(str, self.changes))

    def wrong_words(self) -> list[bool]:
        """For each of `hypothesis.split()`, whether it holds an error."""
        wrong: list[Unit] = []
        for change in self.changes:
            edits = Levenshtein.editops(keys(change.said_units), keys(change.heard_units))
            places = [e.dest_pos for e in edits if e.tag != "delete"] or [e.dest_pos for e in edits]
            last = len(change.heard_units) - 1
            wrong += [change.heard_units[min(place, last)] for place in places if last >= 0]
        return [
            any(unit.start < end and start < unit.end for unit in wrong)
            for start, end in word_places(self.hypothesis)
        ]


def keys(found: Units) -> list[str]:
    return [unit.key for unit in found]


def compare(reference: str, hypothesis: str) -> Comparison:
    """Hesitations, case, punctuation, contractions and the way a number is written are no errors."""
    said, heard = _fluent(reference), _fluent(hypothesis)
    changes = []
    stretches = [(said[i:k], heard[j:m]) for (i, j), (k, m) in pairwise(_cuts(said, heard))]
    for differs, run in groupby(stretches, key=lambda pair: keys(pair[0]) != keys(pair[1])):
        ours, theirs = ([unit for part in side for unit in part] for side in zip(*run, strict=True))
        if differs and "".join(keys(ours)) != "".join(keys(theirs)):  # "e mail" is "email"
            changes.append(Change(_written(reference, ours), _written(hypothesis, theirs), ours, theirs))
    return Comparison(reference, hypothesis, said, heard, tuple(changes))


def _fluent(text: str) -> list[Unit]:
    return [unit for unit in units(text) if not _is_hesitation(unit.key)]


@text_cache(20_000)
def _is_hesitation(key: str) -> bool:
    return key in HESITATIONS or bool(_HESITATION.fullmatch(key))


def _cuts(said: Units, heard: Units) -> Iterator[tuple[int, int]]:
    """The points on the cheapest alignment that lie between words on both sides."""
    yield 0, 0
    for block in Levenshtein.opcodes(keys(said), keys(heard)):
        for step in range(1, max(block.src_end - block.src_start, block.dest_end - block.dest_start) + 1):
            i, j = min(block.src_start + step, block.src_end), min(block.dest_start + step, block.dest_end)
            if _between_words(said, i) and _between_words(heard, j):
                yield i, j


def _between_words(found: Units, index: int) -> bool:
    return index in (0, len(found)) or found[index - 1].start != found[index].start


def _written(text: str, found: Units) -> str:
    return " ".join(text[found[0].start : found[-1].end].split()) if found else ""
