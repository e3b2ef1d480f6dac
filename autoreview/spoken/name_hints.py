"""What people say about their names: "with a K", "my last name starts with R"."""

import re

from rapidfuzz import process
from rapidfuzz.distance import Indel, Levenshtein

from autoreview.spoken.census import shares, sound_of
from autoreview.spoken.tokens import PAUSE, Tokens

_HINT = re.compile(
    r"\b(?:spelled |spelt )?(with(?:out| no)?|(?<=, )no|(?<=, )(?=two |one ))(?: an?)? ?(two |double |one )?"
    r"\b([a-z])(?:'?s)?\b( (?:, )?not (?:an? )?[a-z]\b)?"
)
_HINT_WORDS = frozenset({"with", "without", "no", "two", "one"})
_SIGNS = re.compile(
    r"help|assist|else|sure thing|no problem|call me|is this|with|letter|initial(?: ,|$)|name(?: ,|$)"
)
_COURTESY = re.compile(
    r"\b(?:sure thing|^is this \w+|no problem|(?:they|you can) call me"
    r"|(?:(?:how|what) (?:can|may) i|is there anything|anything else)\b.*)"
)
_INITIAL_BEFORE = re.compile(
    r"\b(?:(?:last name|surname) (?:start|begin)\w* with(?: an?(?= \w))?"
    r"|first letter of (?:\w+ )?(?:last name|surname))"
)
_INITIAL_AFTER = re.compile(
    r"(?<!\S)([a-z](?: (?:as in|for|like) \w+)?)(?: for| is)? (?:my|the) (?:(?:last )?initial"
    r"|last name)(?= ,$|$)"
)


def mark_initial(tokens: Tokens) -> Tokens:
    """Put "last name starts with R" and "R for my initial" in the usual form, and blank out small talk."""
    words = " ".join(tokens)
    if not _SIGNS.search(words):
        return tokens

    def in_place(match: re.Match[str], *kept: str) -> str:
        return " ".join([*kept, *[PAUSE] * (match[0].count(" ") + 1 - len(kept))])

    words = _COURTESY.sub(in_place, words)
    words = _INITIAL_BEFORE.sub(lambda match: in_place(match, "initial"), words)
    words = _INITIAL_AFTER.sub(lambda match: in_place(match, "initial", *match[1].split()), words)
    return tuple(words.split())


def take_hint(tokens: Tokens) -> tuple[Tokens, re.Match[str] | None]:
    """Blank out "with a K" or "with two Ns", and return it."""
    if _HINT_WORDS.isdisjoint(tokens):
        return tokens, None
    words = " ".join(tokens).lower()
    hint = _HINT.search(words)
    if hint is None or (
        words[hint.end() :].startswith((" as ", " for ", " like ")) and not hint[2] and " a" not in hint[0]
    ):
        return tokens, None
    start, length = words.count(" ", 0, hint.start()), hint[0].count(" ") + 1
    return (*tokens[:start], *[PAUSE] * length, *tokens[start + length :]), hint


def apply_hint(said: tuple[str, ...], hint: re.Match[str]) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
    """The name respelled to obey the hint, and the like names that disobey it."""
    letter, count = hint[3].upper(), (hint[2] or "").strip()

    def obeys(word: str) -> bool:
        if hint[1] not in ("with", ""):
            return letter not in word
        return word.count(letter) == 1 if count == "one" else word.count(letter) >= (2 if count else 1)

    near = [
        name
        for name, _, _ in process.extract(
            said[0], list(shares(True)), scorer=Indel.distance, score_cutoff=3, limit=40
        )
    ]
    if obeys(said[0]) or (hint[1] in ("with", "") and obeys(said[-1])):
        return said, [(name, *said[1:]) for name in near if not obeys(name)]
    alike = [name for name in near if obeys(name)]
    respelled = max(
        alike,
        key=lambda name: (
            sound_of(name) == sound_of(said[0]),
            -Levenshtein.distance(name, said[0]),
            len(name) == len(said[0]) and name[-1] != "E",
        ),
        default=said[0],
    )
    return (respelled, *said[1:]), [said, *((name, *said[1:]) for name in near if not obeys(name))]
