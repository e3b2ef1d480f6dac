"""What is known of a word before any context: its parts of speech, and the lists that hold it."""

import gzip
import re
from functools import cache
from string import ascii_lowercase

from rapidfuzz import process
from rapidfuzz.distance import OSA

from autoreview.caches import text_cache
from autoreview.extras.cold_start.grammar import DATA, rules
from autoreview.spoken import census
from autoreview.spoken.tokens import fold
from autoreview.spoken.words import (
    CUE_WORDS,
    FRAME,
    LETTER_NAMES,
    MONTHS,
    NUMBER_WORDS,
    ORDINALS,
    REPEATS,
    SCALES,
    word_set,
)

FUNCTION_WORDS = frozenset(word.replace("'", "") for word in FRAME) | word_set(
    "a after ago also am any anyone anyway are around because been before being between both by cant cause "
    "couldnt didnt doesnt during each either ever every everything had hasnt havent having hed hes hey him "
    "id into isnt itself might mine must myself never nobody nor nothing off oh only onto other out over "
    "shes should since some someone something still than them these theyre those though through too under "
    "until up us very via wanna gonna wasnt were weve where whether which while who whose why without wont "
    "wouldnt ya yet"
)
_CLOSED = {
    "month": MONTHS,
    "number": NUMBER_WORDS | SCALES.keys() | REPEATS.keys() | {"oh"},
    "ordinal": ORDINALS,
    "mark": word_set("dot dash hyphen underscore slash period point"),
    "unit": word_set("day days week weeks month months year years weekend night nights hours"),
    "recent": word_set("today yesterday tomorrow tonight"),
    "title": word_set("mr mrs ms miss dr mister"),
    "suffix": word_set("com net org edu io co uk gov de"),
    "host": word_set("gmail yahoo hotmail outlook icloud aol protonmail mail"),
}
_LISTED = ("weekday", "daytime", "prefix", "gadget", "brand", "service", "variant", "line", "thing", "tier")
_ALSO_LISTED = ("quality", "utility", "offer", "record", "place", "part", "kin")
_MENDED = (
    "month",
    "weekday",
    "gadget",
    "brand",
    "service",
    "line",
    "thing",
    "host",
    "ordinal",
    "unit",
    "record",
)
_EDITS = ("", *ascii_lowercase)
_EVERYDAY = ("fault", "did", "event", "request", "trouble", "about_email", "about_id", "relative_date")


def key_of(word: str) -> str:
    """Without what recognisers write inconsistently: capitals, accents and apostrophes."""
    return fold(word).lower().replace("'", "").replace("’", "")


@cache
def dictionary() -> dict[str, list[tuple[str, str]]]:
    """Each English word's parts of speech and lemmas, from LemmInflect's table."""
    found: dict[str, list[tuple[str, str]]] = {}
    for line in gzip.decompress((DATA / "lemmas.csv.gz").read_bytes()).decode().splitlines():
        word, part, lemma = line.split(",")
        found.setdefault(word, []).append((part, lemma))
    return found


@cache
def _lists() -> dict[str, list[str]]:
    """The lists that hold each word, the most telling first."""
    listed = {
        name: {key_of(word) for option in rules()[name] for word in option.split()} - {"and"}
        for name in (*_LISTED, *_ALSO_LISTED, "world_first", "world_last")
    }
    found: dict[str, list[str]] = {}
    for name, words in (_CLOSED | listed | {"cue": CUE_WORDS, "letter": LETTER_NAMES}).items():
        for word in words:
            found.setdefault(word, []).append(name)
    return found


@cache
def _mendable() -> list[str]:
    telling = [word for word, lists in _lists().items() if len(word) > 3 and lists[0] in _MENDED]
    everyday = re.findall(
        r"(?<![{\w])[a-z]{4,}", " ".join(line for name in _EVERYDAY for line in rules()[name])
    )
    return sorted(telling) + sorted(set(everyday))


def lists_of(key: str) -> list[str]:
    return _lists().get(key, [])


def parts_of(key: str) -> str:
    """Initials of the word's parts of speech; `f` for a function word, and `?` for one in no dictionary."""
    if key in FUNCTION_WORDS:
        return "f"
    initials = {"r" if part == "adv" else part[0] for part, _ in dictionary().get(key, ())}
    return "".join(sorted(initials)) or "?"


def name_rank(key: str, first: bool) -> int:
    """From 0 for no known name to 3 for a common one."""
    share = census.shares(first).get(re.sub("[^A-Z]", "", key.upper()), 0.0)
    if ("world_first" if first else "world_last") in lists_of(key):
        return 3
    return (share > 0) + (share > 2e-5) + (share > 1.5e-4)


@text_cache(50_000)
def mended(key: str) -> str:
    """The telling word that an unknown one is a slip for, as "febuary" is; otherwise the word itself."""
    known = parts_of(key) != "?" or lists_of(key) or name_rank(key, True) or name_rank(key, False) > 1
    if known or not key.isalpha() or not 4 <= len(key) <= 20:
        return key
    match = process.extractOne(key, _mendable(), scorer=OSA.distance, score_cutoff=1 + (len(key) > 7))
    return match[0] if match and match[0][0] == key[0] else key


def resemblance(key: str) -> str:
    """Whether an unknown word is two joined (`j`), or a letter away from a word (`w`) or a name (`n`)."""
    if not 4 <= len(key) <= 20:
        return ""
    cuts = [(key[:at], key[at:]) for at in range(1, len(key))]
    near = {head + letter + tail[skip:] for head, tail in cuts for letter in _EDITS for skip in (0, 1)}
    near |= {head + tail[1::-1] + tail[2:] for head, tail in cuts}
    joined = any(all(p in FUNCTION_WORDS or (len(p) > 3 and p in dictionary()) for p in cut) for cut in cuts)
    word = not (dictionary().keys().isdisjoint(near) and FUNCTION_WORDS.isdisjoint(near))
    return "j" * joined + "w" * word + "n" * (not _common_names().isdisjoint(near))


@cache
def _common_names() -> frozenset[str]:
    return frozenset(name.lower() for first in (True, False) for name in list(census.shares(first))[:2_000])
