"""Text as the units in which transcripts are compared, so that formatting is never an error.

A unit is a lower-case word, one spelled letter or one digit: "fifteen", "15" and "one five" are all 1, 5.
"""

import re
from typing import NamedTuple

from autoreview.caches import text_cache
from autoreview.spoken.numbers import cardinal, is_pronoun
from autoreview.spoken.tokens import PAUSE, Tokens, offsets, tokenize
from autoreview.spoken.words import MONTHS, NUMBER_WORDS, ORDINALS, REPEATS, TENS, word_set

_UNWRITTEN = word_set("$ dollar dollars") | {PAUSE}
_SAME_AS = {
    "ok": "okay", "alright": "all right", "%": "percent", "@": "at", "mr": "mister", "dr": "doctor",
    "can't": "can not", "cannot": "can not", "won't": "will not", "ain't": "is not", "let's": "let us",
    "gonna": "going to", "wanna": "want to", "gotta": "got to", "kinda": "kind of", "sorta": "sort of",
    "dont": "do not", "doesnt": "does not", "didnt": "did not", "isnt": "is not", "cant": "can not",
    "im": "i am", "thats": "that is", "whats": "what is", "dunno": "do not know", "cause": "because",
}  # fmt: skip
_ENDINGS = {"n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would", "'s": "is"}
_CONTRACTION = re.compile(r"(\w+?)(n't|'m|'re|'ve|'ll|'d)|(it|that|he|she|t?here|what|who|where|how)('s)")


class Unit(NamedTuple):
    key: str
    start: int  # where the words that hold it lie in the text
    end: int


@text_cache(4096)
def units(text: str) -> tuple[Unit, ...]:
    tokens, places = tokenize(text), offsets(text)
    found: list[Unit] = []
    index = 0
    while index < len(tokens):
        keys, end = _number(tokens, index) or (_keys(tokens[index]), index + 1)
        found += [Unit(key, places[index][0], places[end - 1][1]) for key in keys]
        index = end
    return tuple(found)


@text_cache(20_000)
def _keys(token: str) -> tuple[str, ...]:
    if token in _UNWRITTEN:
        return ()
    if token[0].isdigit():
        figure = re.sub(r"\.00$|[^0-9.]", "", token)
        return tuple("point" if char == "." else char for char in figure)
    word = token.lower()
    if word in _SAME_AS and (token == word or word == "ok"):
        return tuple(_SAME_AS[word].split())
    if match := _CONTRACTION.fullmatch(word):
        return match[1] or match[3], _ENDINGS[match[2] or match[4]]
    return tuple(word) if token.isupper() else (word.replace("'", ""),)


def _number(tokens: Tokens, index: int) -> tuple[tuple[str, ...], int] | None:
    """The digits of the number words at `index`, and the index after them."""
    token, following = tokens[index], "".join(tokens[index + 1 : index + 2])
    if token in TENS and ORDINALS.get(following, 10) < 10:
        return tuple(str(TENS[token] + ORDINALS[following])), index + 2
    if token in ORDINALS and (ORDINALS[token] > 2 or not MONTHS.keys().isdisjoint(tokens)):
        return tuple(str(ORDINALS[token])), index + 1
    if token == "oh" and any(map(_is_numeral, tokens[max(index - 1, 0) : index + 2])):
        return ("0",), index + 1
    if token in REPEATS and (following == "oh" or len(following) == 1 or _is_numeral(following)):
        repeated = ("0",) if following == "oh" else (_number((following,), 0) or (_keys(following),))[0]
        return repeated[:1] * (REPEATS[token] - 1) + repeated, index + 2
    if (token in NUMBER_WORDS or token == "a") and not is_pronoun(tokens, index):
        number = cardinal(tokens, index)
        return number and (tuple(str(number[0])), number[1])
    return None


def _is_numeral(token: str) -> bool:
    return token in NUMBER_WORDS or token[:1].isdigit()


def word_places(text: str) -> list[tuple[int, int]]:
    """Where each of `text.split()` lies: the words that a reviewer sees."""
    return [match.span() for match in re.finditer(r"\S+", text)]
