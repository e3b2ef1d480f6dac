"""What makes calls alike to a certificate, and what makes two of them the same call."""

import re
from collections.abc import Callable, Container
from hashlib import sha256
from typing import Any, NamedTuple, Self

from pydantic import BaseModel

from autoreview.schema.calls import MAX_ID_CHARS, Call

_WORD = re.compile(r"\w+")
_ASCII_GAPS = {
    code: " " for code in range(128) if not _WORD.match(chr(code))
}  # a quicker way to the same words
_TAGS = ("bot_version", "recognizer")
_PARTS = {
    "alternatives": "alternatives",
    "confidences": "confidences",
    "word_confidences": "word confidences",
}


def _tags_of(call: Call) -> dict[str, Any]:
    return {name: call.tag(name)[:MAX_ID_CHARS] for name in _TAGS}


class Profile(BaseModel, frozen=True):
    """The bot and the recogniser behind a call, and what its transcript carries."""

    bot_version: str = ""
    recognizer: str = ""
    alternatives: bool = False
    confidences: bool = False
    word_confidences: bool = False

    @classmethod
    def of(cls, call: Call) -> Self:
        heard = [turn.alternatives for turn in call.turns if turn.speaker != "bot" and turn.alternatives]
        return cls(
            **_tags_of(call),
            alternatives=any(len(each) > 1 for each in heard),
            confidences=any(each[0].confidence is not None for each in heard),
            word_confidences=any(w.confidence is not None for each in heard for w in each[0].words or ()),
        )

    def tagged_as(self, call: Call) -> Self:
        return self.model_copy(update=_tags_of(call))

    @property
    def origin(self) -> str:
        """Its bot and recogniser, in words."""
        named = [f"{name} “{tag}”" for name in _TAGS if (tag := getattr(self, name))]
        return ", ".join(named) or "no bot_version or recognizer"

    def differences(self, known: "Profile") -> list[str]:
        """How these calls are unlike the `known` ones, in words. To carry more evidence is no difference."""
        tags = {name: getattr(self, name) for name in _TAGS}
        other = [name for name, tag in tags.items() if tag != getattr(known, name)]
        gone = [words for part, words in _PARTS.items() if getattr(known, part) and not getattr(self, part)]
        return [
            *(f"{name} “{tags[name]}”" if tags[name] else f"no {name}" for name in other),
            *(f"no {words}" for words in gone),
        ]


class Promise(NamedTuple):
    """Approvals that must meet their target alone."""

    field: str = ""  # a critical one; empty for the ordinary fields
    nulls: bool = False

    @classmethod
    def covering(cls, field_id: str, null: bool, promises: Container["Promise"]) -> "Promise":
        own = cls(field_id, null)
        return own if own in promises else cls("", null)

    def describe(self, label: Callable[[str], str]) -> str:
        words = ["null" if self.nulls else "", label(self.field) if self.field else "", "values"]
        return " ".join(filter(None, words))


class Coverage(BaseModel, frozen=True):
    """What the calls of one profile contributed to one promise of a certificate."""

    profile: Profile
    promise: Promise
    approved: int
    errors: int
    covered: bool  # the certificate speaks for such calls
    missed: bool  # they were wrong more often than the target allows
    proven: bool  # they would have passed its test alone


def talk_of(call: Call) -> str:
    """The same for calls with the same words, whatever their ids, values, case and punctuation."""
    text = " ".join([turn.best for turn in call.turns]).casefold()
    words = text.translate(_ASCII_GAPS).split() if text.isascii() else _WORD.findall(text)
    return sha256(" ".join(words).encode()).hexdigest()[:32]
