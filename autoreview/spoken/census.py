"""How common a name is, from the 1990 US census lists in `data/`."""

import gzip
from collections import Counter
from functools import cache
from pathlib import Path

from jellyfish import metaphone
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from autoreview.caches import text_cache

_DATA = Path(__file__).with_name("data")
_RAREST = 2e-6  # the lists round smaller shares to zero
_SEARCHED = 5_000  # the commonest names, among which near misses are sought


@cache
def shares(first: bool) -> dict[str, float]:
    """Upper-case first names or surnames, commonest first, with their share of people."""
    files = ("male_first_names", "female_first_names") if first else ("surnames",)
    found: dict[str, float] = {}
    for file in files:
        cells = gzip.decompress((_DATA / f"{file}.txt.gz").read_bytes()).decode().split()
        for name, percent in zip(cells[::2], cells[1::2], strict=True):
            found[name] = found.get(name, 0.0) + (float(percent) / 100 / len(files) or _RAREST)
    return dict(sorted(found.items(), key=lambda item: -item[1])) if first else found


def is_name(word: str) -> bool:
    return word in shares(True) or shares(False).get(word, 0) > _RAREST


@cache
def _letter_counts() -> Counter[str]:
    """Runs of one to three letters in common names, and their contexts (ending in `*`)."""
    padded = [f"^^{name}$" for first in (True, False) for name in list(shares(first))[:_SEARCHED]]
    counts = Counter(
        name[end - n : end] for name in padded for n in (1, 2, 3) for end in range(3, len(name) + 1)
    )
    for run, count in list(counts.items()):
        counts[f"{run[:-1]}*"] += count
    return counts


def spelling_chance(word: str) -> float:
    """The chance of these letters as a name that is on no list: Jalyn is likely, Jdrom is not."""
    counts, padded, chance = _letter_counts(), f"^^{word[:24]}$", 1.0
    for end in range(3, len(padded) + 1):
        p = 1 / 27
        for n in (1, 2, 3):
            run = padded[end - n : end]
            p = (counts[run] + 8 * p) / (counts[f"{run[:-1]}*"] + 8)
        chance *= p
    return chance


@text_cache(50_000)
def sound_of(word: str) -> str:
    return metaphone(word)


@cache
def _index(first: bool) -> tuple[dict[int, list[str]], dict[str, list[str]]]:
    by_length: dict[int, list[str]] = {}
    by_sound: dict[str, list[str]] = {}
    for name in list(shares(first))[:_SEARCHED]:
        by_sound.setdefault(metaphone(name), []).append(name)
        for length in (len(name) - 1, len(name), len(name) + 1):
            by_length.setdefault(length, []).append(name)
    return by_length, by_sound


@text_cache(50_000)
def names_like(word: str, first: bool) -> tuple[str, ...]:
    """Common names one letter from `word`, or that sound like it."""
    by_length, by_sound = _index(first)
    alike = [name for name in by_sound.get(sound_of(word), ()) if Levenshtein.distance(name, word) <= 3]
    if word in shares(first):
        return tuple(alike[:2])
    near = process.extract(
        word, by_length.get(len(word), []), scorer=Levenshtein.distance, score_cutoff=1, limit=2
    )
    return (*(name for name, _, _ in near), *alike[:2])
