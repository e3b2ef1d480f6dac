"""A call's turns as they are stored: one text, in place of an object for each word."""

from dataclasses import dataclass
from typing import Self

from pydantic import TypeAdapter

from autoreview.schema.calls import Call, Turn
from autoreview.schema.profiles import Profile, talk_of

_TURNS = TypeAdapter(list[Turn])


def turns_encode(turns: list[Turn]) -> str:
    return _TURNS.dump_json(turns, exclude_none=True).decode()


def turns_decode(content: str) -> list[Turn]:
    return _TURNS.validate_json(content)


@dataclass(frozen=True)
class PackedTurns:
    """All that storing a new call needs of its turns. It is cheap to hold, and to pass between processes."""

    content: str
    talk: str
    profile: Profile  # its tags are out of date if a spreadsheet has added to the call since

    @classmethod
    def of(cls, call: Call) -> Self:
        return cls(turns_encode(call.turns), talk_of(call), Profile.of(call))

    def put_back(self, call: Call) -> Call:
        return call.model_copy(update={"turns": turns_decode(self.content)})
