"""Text into the tokens that every reader works on.

A token is a lower-case word, an UPPER-CASE chunk of letters, a figure, a symbol, or a pause (",").
"""

import re
import unicodedata
from itertools import chain

from autoreview.caches import text_cache
from autoreview.spoken.words import CUE_WORDS, FRAME, MONTHS, NUMBER_WORDS, REPEATS, UNITS

PAUSE = ","
MAX_TOKENS = 400  # of one answer; the rest of a longer one is not read, and its field is not approved

_TOKEN = re.compile(
    r"[Xx][- ]?[Rr][Aa][Yy]\b|[^\W\d_]+(?:'[^\W\d_]+)?|[0-9]+(?:[.,][0-9]+)*(?:(?:st|nd|rd|th)\b)?"
    r"|[,.?!;$£%@&+]"
)
_MARKS = {".": PAUSE, "?": PAUSE, "!": PAUSE, ";": PAUSE, "&": "and", "+": "and", "£": "$"}
_KNOWN = FRAME | CUE_WORDS | NUMBER_WORDS | frozenset(REPEATS) | frozenset(MONTHS)
_NOUGHT = re.compile(rf"\b({'|'.join(UNITS)}) not (?=(?:{'|'.join(UNITS)})\b)")
_SHOUTED = re.compile(r"\b(IS|THE|IT'S|THAT|YES|MY|ONE|TWO|THREE|FOUR|FIVE|SIX|SEVEN|EIGHT|NINE|ZERO)\b ")

Tokens = tuple[str, ...]


def with_noughts(text: str) -> str:
    """In "seven not four", with no pause, the recogniser has misheard "nought". No word moves."""
    return _NOUGHT.sub(r"\1 oh  ", text) if " not " in text else text


def tokenize(text: str) -> Tokens:
    text = with_noughts(text)
    if text.isupper() and _SHOUTED.search(text):
        text = text.lower()  # some recognisers write everything in capitals
    if "x ray" in text.lower():  # the one token that holds a space
        return _tokens(text)
    return tuple(chain.from_iterable(map(_split, text.split())))


def _tokens(text: str) -> Tokens:
    return tuple(map(_token, _TOKEN.findall(text.replace("’", "'"))))


_split = text_cache(50_000)(_tokens)


def offsets(text: str) -> list[tuple[int, int]]:
    """Where each of `tokenize(text)` lies in `text`."""
    return [match.span() for match in _TOKEN.finditer(text.replace("’", "'"))]


def plain_words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+(?:'[^\W_]+)?", text.lower().replace("’", "'")))


def fold(text: str) -> str:
    """Without accents, which speech does not carry."""
    if text.isascii():
        return text
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


@text_cache(50_000)
def _token(raw: str) -> str:
    word = fold(raw).lower()
    if not raw.isascii() and (not word or any(map(str.isdigit, word))):
        return PAUSE  # superscripts and the like
    if word in ("x-ray", "x ray", "xray"):
        return "xray"
    is_chunk = len(raw) > 1 and raw.isupper() and raw.isalpha() and (len(raw) <= 3 or word not in _KNOWN)
    return word.upper() if is_chunk and word not in ("ok", "umm", "hmm") else _MARKS.get(word, word)
