"""What readers are told, and what they yield."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from autoreview.schema.calls import Call
from autoreview.schema.forms import Form, Forms, OneOrMoreForms
from autoreview.schema.packing import PackedTurns

NOT_UTF8 = "not UTF-8 text; save it as UTF-8"
OPTION_HELP = {
    "bot": "The bot's speaker label or channel, as the transcripts give it.",
    "gold": "The spreadsheets' plain columns hold gold values, not live ones.",
    "name_ids": "Use each transcript's file name as its id, even where the vendor gave it one.",
}


@dataclass(frozen=True)
class Options:
    forms: OneOrMoreForms | None = None
    bot: str | None = None  # the bot's speaker label, where the file does not say
    gold: bool = False  # a spreadsheet's plain columns hold gold values, not live ones
    name_ids: bool = False  # a transcript takes its file's name as id, even if the vendor gave it one
    most_bytes: int | None = None  # of one file, once decompressed
    most_calls: int | None = None  # of one sheet, which is read to its end before it gives any
    bot_option: str = "with --bot"  # how the user names the bot

    @cached_property
    def form(self) -> Form | None:
        """The definitions to read by, until `for_form` narrows them to a call's own."""
        return None if self.forms is None else Forms.of(self.forms).merged

    def for_form(self, name: object) -> Self:
        """`name` is the call's `metadata.form`, if it has one."""
        if self.forms is None:
            return self
        return replace(self, forms=Forms.of(self.forms).named("" if name is None else str(name).strip()))


@dataclass(frozen=True)
class Entry:
    """A call and where it was found."""

    source: str
    line: int | None
    call: Call
    values_only: bool = False  # it has no transcript, and adds to the call of the same id
    format: str = "Calls"
    size: int = 0  # in characters, as it was given
    not_given: Sequence[str] = ()  # fields whose null gold was written out in words, so is surely meant
    packed: PackedTurns | None = None  # from `read_packed` alone: its turns, which `call` then lacks


@dataclass(frozen=True)
class Remark:
    """Words about a place in a file. They never quote a transcript or a value."""

    source: str
    line: int | None
    cause: str

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.source, f"line {self.line}" if self.line else ""]))
        return f"{place}: {self.cause}" if place else self.cause


@dataclass(frozen=True)
class Problem(Remark):
    """A part of a file that could not be read."""

    # The id of a call that is incomplete without that part. Empty: a sheet's row that names none.
    call: str | None = None
    too_large: bool = False  # the file as a whole is past a limit


class Notice(Remark):
    """A warning about a part that was read, or that holds no call."""


Record = Entry | Problem | Notice
