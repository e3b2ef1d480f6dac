"""What a turn does in the conversation: ask again, read back, wait, transfer."""

import re
from enum import Enum, auto

from autoreview.caches import text_cache
from autoreview.spoken.facets import plain_words
from autoreview.spoken.words import (
    BACKCHANNEL,
    CONFIRMATION,
    HOLD,
    MONTHS,
    NUMBER_WORDS,
    REPAIR,
    SMALL_TALK,
)


class Move(Enum):
    """What the bot does while a field is being answered."""

    AGAIN = auto()  # asks for the answer again, or spelled
    MORE = auto()  # asks for the rest of a name
    READ_BACK = auto()
    WAIT = auto()
    PRESENCE = auto()  # "are you still there?"
    THANKS = auto()
    OTHER = auto()


_AGAIN = re.compile(
    r"\b(?:repeat\w*|again|spell\w*|(?:one|once) more|come again|pardon|slow\w*|at a time"
    r"|by (?:letter|digit)|phonetic\w*"
    r"|(?:didn't|did not|couldn't|could not|can't) (?:quite )?(?:catch|get|hear|understand|make)|missed"
    r"|(?:cut|cutting|broke|breaking) (?:out|up|off)|read (?:\w+ )?back|go over|what was that|double check"
    r"|(?:confirm|clarify|verify) (?:that|it))\b"
)
_READ_BACK = re.compile(
    r"\b(?:(?:is|was) that|did you say|you said|i (?:have|heard|got)|to confirm|confirming"
    r"|read(?:ing)? (?:\w+ )?back"
    r"|did i get|so (?:that's|it's|that is))\b|\b(?:correct|right)$"
)
_MORE = re.compile(r"\b(?:last (?:name|initial)|surname|family name)\b")
_PRESENCE = re.compile(r"\b(?:(?:still|you|anyone) (?:there|on the line|with me)|hear me)\b|^hello$")
_WAIT = re.compile(
    r"\b(?:take your time|go (?:ahead|on)|(?:i'll|i can|i will|happy to) (?:hold|wait)"
    r"|no (?:problem|rush|worries)"
    r"|continue|the rest|i'm (?:ready|listening|here)|of course)\b"
)
_THANKS = re.compile(r"\b(?:thanks?|got it|great|perfect|noted|understood)\b")
_HOLD = re.compile(rf"\b(?:{HOLD})\b")
_TRANSFER = re.compile(
    r"\b(?:transferr?(?:ing|ed)?|connect(?:ing)? you|put(?:ting)? you through|get you (?:over )?to"
    r"|thanks?(?: you)? for calling|how (?:can|may) i (?:help|assist))\b"
)
_INTRODUCTION = re.compile(r"\b(?:this is|my name is|speaking)\b")
_CORRECTION = re.compile(rf"\b(?:{REPAIR}|earlier|i (?:gave|told) you|should (?:be|have been)|mistake)\b")
_MISTAKE = re.compile(r"\bmis(?:take|spoke|read)")
_AGREES = re.compile(rf"^(?:\w+ )?(?:{CONFIRMATION})\b")
_DENIES = re.compile(
    r"^(?:(?:uh|um|oh|sorry) )*(?:no|nope|not|almost|close|actually|incorrect)\b"
    r"|\b(?:not (?:quite|right|correct)|wrong|except|but)\b"
)
_ASKS_BACK = re.compile(r"^(?:\w+ )?(?:for|which|what|is|do|did|can|could|may|in|are)\b\D*$")


def bot_move(text: str, previous: str = "") -> Move:
    """`previous` is what the human last said, which a bare "fourteen?" echoes."""
    return _move(text, any(map(previous.lower().__contains__, _news(text))))


@text_cache(20_000)
def _news(text: str) -> tuple[str, ...]:
    return tuple(word for word in plain_words(text).split() if word not in SMALL_TALK)


@text_cache(20_000)
def _move(text: str, repeats_human: bool) -> Move:
    words, news = plain_words(text), _news(text)
    parts = words.split()
    if _PRESENCE.search(words) and len(parts) < 12:
        return Move.PRESENCE
    if _MORE.search(words) and "spell" not in words and not _READ_BACK.search(words):
        return Move.MORE
    echoes = repeats_human or any(map(_is_value, news)) or _spells(parts)
    if echoes and (
        _READ_BACK.search(words) or (len(parts) <= 4 and "?" in text) or all(map(_is_value, news))
    ):
        return Move.READ_BACK
    if _AGAIN.search(words) and len(news) <= (
        0 if re.search(r"\b(?:what(?:'s| is)|is there|how)\b", words) else 2
    ):
        return Move.AGAIN
    if (_WAIT.search(words) and len(news) <= 3) or all(word in BACKCHANNEL for word in parts):
        return Move.WAIT
    return Move.THANKS if _THANKS.search(words) and len(news) <= 1 and "?" not in text else Move.OTHER


def _is_value(word: str) -> bool:
    return len(word) == 1 or word in NUMBER_WORDS or word in MONTHS or any(map(str.isdigit, word))


def _spells(words: list[str]) -> bool:
    return sum(len(word) == 1 and word not in "ai" for word in words) > 1


def is_bare(words: str) -> bool:
    """Whether plain words say nothing of their own."""
    return all(
        word in SMALL_TALK or word in ("amount", "one", "same", "been", "far") for word in words.split()
    )


def is_hold(text: str) -> bool:
    return bool(_HOLD.search(text.lower()))


def is_transfer(text: str) -> bool:
    return bool(_TRANSFER.search(text.lower()))


def introduces(text: str) -> bool:
    """A new representative picks up and gives a name."""
    return bool(_INTRODUCTION.search(text.lower())) and is_transfer(text)


def corrects(text: str) -> bool:
    return bool(_CORRECTION.search(plain_words(text)))


def owns_up(text: str) -> bool:
    """Whether lower-case words admit that something said before was wrong."""
    return "wrong" in text or ("mis" in text and bool(_MISTAKE.search(text))) or "correction" in text


def denies(text: str) -> bool:
    return bool(_DENIES.search(plain_words(text)))


def agrees(text: str) -> bool:
    return bool(_AGREES.search(plain_words(text))) and not denies(text)


def asks_back(text: str) -> bool:
    """The human needs something from the bot before answering: "For which code?"."""
    return text.endswith("?") and text.count(" ") < 12 and bool(_ASKS_BACK.search(text.lower()))
