"""Text into words, and words into the features that the tagger weighs."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from autoreview.caches import text_cache
from autoreview.extras.cold_start import lexicon
from autoreview.spoken.words import HESITATIONS, NUMBER_WORDS, word_set

OFFSETS = (-2, -1, 0, 1, 2)

_WORD = re.compile(
    r"[^\W_]+(?:(?:[@._+\-/:]|['’](?![sS]\b))[^\W_]+|(?<=\d),\d{3}\b)*(?:['’][sS]\b|\+)?|[@$£%]"
)
_FILLERS = (HESITATIONS - {"dash", "hyphen"}) | word_set("like mhm ummm uhhh hm")
_NEVER_POSSESSIVE = lexicon.FUNCTION_WORDS | word_set("year email number")
_REACH = 7  # how many words away the "at" of an address, or the "ago" of a date, still tells


class Word(NamedTuple):
    """A word without its place, so that what is worked out for it can be kept."""

    key: str
    case: str  # empty where capitals tell nothing
    before: str  # the punctuation on either side
    after: str


class Traits(NamedTuple):
    word: str
    kind: str  # the one class that says most about it
    details: tuple[str, ...]


EDGE = Word("", "", "", "")


def words_of(text: str) -> tuple[list[Word], list[tuple[int, int]]]:
    """The words and their offsets, less fillers and stutters: a span covers those within it and no others."""
    kept: list[tuple[str, int, int]] = []
    for key, start, end in _tokens(text):
        last = kept[-1][0] if kept else ""
        if (last, key) == ("you", "know"):
            kept.pop()
        elif key == last and len(key) > 1 and key.isalpha() and key not in NUMBER_WORDS and key != "oh":
            kept[-1] = (key, start, end)
        elif key not in _FILLERS:
            kept.append((key, start, end))
    cased = not text.isupper() and any(text[start].isupper() and key[0] != "i" for key, start, _ in kept[1:])
    marks = [_mark(text[a[2] : b[1]]) for a, b in pairwise(kept)]
    words = [
        Word(key, _case(text[start:end], before) if cased else "", before, after)
        for (key, start, end), before, after in zip(kept, [".", *marks], [*marks, "."], strict=False)
    ]
    return words, [(start, end) for _, start, end in kept]


def _tokens(text: str) -> Iterator[tuple[str, int, int]]:
    for match in _WORD.finditer(text):
        key, (start, end) = lexicon.key_of(match[0]) or "?", match.span()
        if match[0][-2:].lower() in ("'s", "’s") and key[:-1] not in _NEVER_POSSESSIVE:
            yield key[:-1] or "?", start, end - 2
            yield "'s", end - 2, end
        else:
            yield key, start, end


def _mark(gap: str) -> str:
    if gap == " ":
        return ""
    return "." if re.search(r"[.?!\n]", gap) else "," if re.search(r"[,;:—–(]| -", gap) else ""


def _case(word: str, before: str) -> str:
    if word.islower() or not word[0].isalpha():
        return "lower" if word[0].isalpha() else "figure"
    return (
        "upper"
        if word.isupper()
        else "mixed"
        if not word.istitle()
        else "first"
        if before == "."
        else "title"
    )


@text_cache(50_000)
def traits(key: str) -> Traits:
    if not key:
        return Traits("", "edge", ())
    if not key.isalpha() and not re.fullmatch(r"[a-z]{2,}(-[a-z]{2,})+", key):
        shape = re.sub(r"(.)\1+", r"\1", re.sub(r"\d", "9", re.sub(r"[^\W\d_]", "a", key)))[:8]
        exact = re.sub(r"\d", "9", re.sub(r"[^\W\d_]", "a", key))[:12]
        kind = "ordinal" if re.fullmatch(r"\d\d?(st|nd|rd|th)", key) else "a@a" if "@" in key[1:] else shape
        year = ("year",) * bool(re.fullmatch(r"(19|20)\d\d", key))
        return Traits(
            exact, kind, (*year, *lexicon.lists_of(key), *lexicon.lists_of(re.split(r"[\W\d]", key)[0]))
        )
    word = lexicon.mended(key)
    head = word if lexicon.lists_of(word) or lexicon.parts_of(word) != "?" else word.rpartition("-")[2]
    lists, parts = lexicon.lists_of(head), lexicon.parts_of(head)
    first, last = lexicon.name_rank(head, True), lexicon.name_rank(head, False)
    if len(word) == 1:
        return Traits(word, word if word in "ai" else "letter", ("single",))
    if parts == "f" and word != "may":
        return Traits(word, word, ("function", f"first={first}"))
    telling = [name for name in lists if name not in ("world_first", "world_last", "cue")]
    unknown = "?" if parts == "?" else ""
    alike = lexicon.resemblance(head) if unknown and not (lists or first or last) else ""
    named = f"first{unknown}" if first > 1 or (first and unknown) else f"last{unknown}" if last > 1 else ""
    ending = next((end for end in ("ing", "ed", "ly", "s") if word.endswith(end)), "")
    details = (
        *lists,
        f"parts={parts}",
        f"form={parts}{ending}",
        f"first={first}{unknown}",
        f"last={last}{unknown}",
        *([f"size={min(len(word), 5)}", f"end={word[-2:]}", f"alike={alike}"] if unknown else []),
        *["mended"] * (word != key),
        *[f"proper={bool(first or last)}"] * (head.title() in lexicon.dictionary()),
    )
    return Traits(word, telling[0] if telling else named or parts + (alike if unknown else ending), details)


def word_features(word: Word, offset: int) -> list[str]:
    """What a word says about the one `offset` places before it."""
    found = traits(word.key)
    features = [f"k={found.kind}", f"w={found.word}"]
    if abs(offset) < 2:
        features += [*found.details, f"c={word.case}"]
    if offset == 0:
        features += [f"ck={word.case}|{found.kind}", f"b={word.before}", f"a={word.after}"]
    return [f"{offset}:{feature}" for feature in features]


def joint_features(words: Sequence[Word]) -> list[list[str]]:
    """For each word, what its neighbours say together, and what lies further off."""
    padded = [traits(word.key) for word in (EDGE, EDGE, *words, EDGE, EDGE)]
    kinds, texts = [t.kind for t in padded], [t.word for t in padded]
    rows = []
    for at, word in enumerate(words, 2):
        before, own, after = kinds[at - 1 : at + 2]
        rows.append([
            f"kk-={before}|{own}",
            f"kk+={own}|{after}",
            f"kkk={before}|{own}|{after}",
            f"ww-={texts[at - 2]}|{texts[at - 1]}",
            f"ww+={texts[at + 1]}|{texts[at + 2]}",
            f"wk-={texts[at - 1]}|{own}",
            f"kw+={own}|{texts[at + 1]}",
            f"cc={words[at - 3].case if at > 2 else ''}|{word.before}|{word.case}",
        ])  # fmt: skip
    _look_across_spellings(rows, kinds[1:-1], [len(word.key) == 1 and word.key.isalpha() for word in words])
    for at, text in enumerate(texts[2:-2]):
        ahead = texts[at + 3 : at + 9]
        if text in ("at", "@") and any(
            word.startswith("dot") or "a.a" in word or word.endswith("mail") for word in ahead
        ):
            _spread(rows, "at", at, range(-_REACH, 4))
        elif text == "ago":
            _spread(rows, "ago", at, range(-5, 0))
        elif text in ("email", "name", "phone", "call", "zip"):
            _spread(rows, text, at, range(1, _REACH), by_distance=False)
    return rows


def _look_across_spellings(rows: list[list[str]], kinds: list[str], is_letter: list[bool]) -> None:
    """What stands on either side of a run of letters says whose they are. `kinds` has an edge at each end."""
    start = 0
    for spelled, run in groupby(is_letter):
        end = start + len(list(run))
        if spelled and end - start > 2:
            for row in rows[start : end + 1]:
                row += [f"spelling-={kinds[start]}", f"spelling+={kinds[end + 1]}"]
        start = end


def _spread(rows: list[list[str]], name: str, at: int, offsets: range, by_distance: bool = True) -> None:
    for offset in offsets:
        if 0 <= at + offset < len(rows):
            rows[at + offset].append(f"near={name}{offset if by_distance else ''}")
