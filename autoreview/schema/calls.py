"""A call: its turns, what the recogniser heard, and the values that the bot wrote down."""

import math
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    Field,
    JsonValue,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic.dataclasses import dataclass
from pydantic_core import to_json

from autoreview.schema.errors import InputError

MAX_CALL_BYTES = 32 << 20
MAX_NESTING = 32
MAX_TURNS = 5_000
MAX_FIELDS = 2_000
MAX_ALTERNATIVES = 50
MAX_WORDS = 10_000  # of one alternative: as many as its text can hold
MAX_METADATA_BYTES = 64 << 10  # every result repeats it
MAX_TEXT_CHARS = 20_000
MAX_VALUE_CHARS = 1_000
MAX_ID_CHARS = 200
YEARS = range(1900, 3000)  # at the calendar's ends, a time cannot be moved to another zone
TOO_DEEP = f"nested more than {MAX_NESTING} levels deep"

SIMULATED = "simulated"  # the metadata entry that keeps a call out of every certificate
REDACTED = "█"  # stands for each character of a mark that a vendor left in place of words

Text = Annotated[str, Field(max_length=MAX_TEXT_CHARS)]
Value = Annotated[str, Field(max_length=MAX_VALUE_CHARS)]
Id = Annotated[str, Field(min_length=1, max_length=MAX_ID_CHARS)]
Confidence = Annotated[float, Field(ge=0, le=1)]
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]


def _placed(time: datetime) -> datetime:
    """A time without a zone is UTC. One with a zone keeps it, since "today's date" is the local one."""
    if time.year not in YEARS:
        raise ValueError(f"the year must be from {YEARS[0]} to {YEARS[-1]}; write null for no time")
    if abs(time.utcoffset() or timedelta()) > timedelta(hours=15):
        raise ValueError("no time zone is more than 15 hours from UTC")
    return time if time.tzinfo else time.replace(tzinfo=UTC)


Time = Annotated[datetime, AfterValidator(_placed)]


def check_storable(value: Any, place: str = "", depth: int = 0) -> None:
    """Refuse what JSON parsers let through but a database cannot hold, naming its place."""
    where = f"{place.lstrip('.')}: " if place else ""
    if depth > MAX_NESTING:
        raise InputError(TOO_DEEP)
    if isinstance(value, str) and "\0" in value:
        raise InputError(f"{where}holds a NUL character")
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"{where}NaN and Infinity are not JSON numbers; write null")
    if isinstance(value, dict):
        for key, item in value.items():
            check_storable(key, place, depth)
            check_storable(item, f"{place}.{key[:MAX_ID_CHARS]}", depth + 1)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            check_storable(item, f"{place}[{index}]", depth + 1)


def _entries(value: Any) -> int:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return len(items) + sum(map(_entries, items))


@dataclass(slots=True)  # a tenth of a model's memory, and calls hold words by the thousand
class Word:
    word: Text
    confidence: Confidence | None = None
    start: Seconds | None = None
    end: Seconds | None = None


class Alternative(BaseModel):
    """One entry of the recogniser's n-best list."""

    text: Text
    lexical: Text | None = None  # the words as spoken, where `text` is a formatted display form
    confidence: Confidence | None = None
    words: Annotated[list[Word], Field(max_length=MAX_WORDS, fail_fast=True)] | None = None


class Turn(BaseModel):
    speaker: Literal["bot", "human", "other"]
    text: Text | None = None
    alternatives: Annotated[list[Alternative], Field(max_length=MAX_ALTERNATIVES, fail_fast=True)] | None = (
        None
    )
    reference: Text | None = None
    start: Seconds | None = None
    end: Seconds | None = None

    @model_validator(mode="after")
    def _has_words(self) -> Self:
        if self.text is None and self.alternatives is None:
            raise ValueError("a turn needs text or alternatives")
        return self

    @property
    def heard(self) -> list[Alternative]:
        """The alternatives, best first. Plain text counts as one; silence gives none."""
        return self.alternatives or ([Alternative(text=self.text)] if self.text else [])

    @property
    def best(self) -> str:
        return self.alternatives[0].text if self.alternatives else self.text or ""


class FieldValue(BaseModel, extra="forbid"):
    """A live value, what another source says it is and, once reviewed, its gold value.

    An absent `gold` and a null one differ, so serialise with `exclude_unset=True`.
    """

    value: Value | None = None
    gold: Value | None = None
    expected: Value | None = None

    @field_validator("value", "gold", "expected")
    @classmethod
    def _blank_is_null(cls, value: str | None) -> str | None:
        return (value or "").strip() or None

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, given: Any) -> Any:
        if isinstance(given, dict) and len(given) > 10:  # each would be an error of its own
            raise ValueError("a field has only a value, a gold value and an expected one")
        return given if isinstance(given, dict | FieldValue) else {"value": given}

    @property
    def reviewed(self) -> bool:
        return "gold" in self.model_fields_set


def _without_lists(given: dict[Any, Any]) -> dict[Any, Any]:
    """`"claims": [{"paid": …}]` becomes `claims.0.paid`."""
    fields: dict[Any, Any] = {}
    for name, value in _named_values(given):
        if name in fields:
            raise ValueError(f"{name[:MAX_ID_CHARS]} is given both by name and in a list")
        if len(fields) == MAX_FIELDS:
            raise ValueError(f"a call has at most {MAX_FIELDS:,} fields")
        fields[name] = value
    return fields


def _named_values(given: dict[Any, Any]) -> Iterator[tuple[Any, Any]]:
    for name, value in given.items():
        if isinstance(value, list) and all(isinstance(row, dict) for row in value):
            for number, row in enumerate(value):
                yield from ((f"{name}.{number}.{member}", entry) for member, entry in row.items())
        else:
            yield name, value


class Call(BaseModel):
    id: Id
    turns: Annotated[list[Turn], Field(max_length=MAX_TURNS, fail_fast=True)]
    fields: dict[Id, FieldValue] = Field(default_factory=dict)
    metadata: dict[str, JsonValue] = Field(default_factory=dict)
    started_at: Time | None = None
    due_at: Time | None = None
    priority: Annotated[int, Field(ge=-(10**9), le=10**9)] = 0
    audio: Annotated[str, Field(max_length=4_000)] | None = None
    revision: Annotated[int, Field(ge=1, lt=2**31, description="A higher one replaces the stored call")] = 1

    @field_validator("fields", "metadata", "priority", "revision", mode="before")
    @classmethod
    def _bounded_or_absent(cls, given: Any, info: ValidationInfo) -> Any:
        if info.field_name == "fields" and isinstance(given, dict):
            given = _without_lists(given)
        if info.field_name == "metadata" and len(to_json(given, fallback=str)) > MAX_METADATA_BYTES:
            raise ValueError(f"at most {MAX_METADATA_BYTES >> 10} KB are allowed")
        return {"priority": 0, "revision": 1}.get(str(info.field_name), {}) if given is None else given

    @field_validator("metadata")
    @classmethod
    def _is_storable(cls, metadata: dict[str, JsonValue]) -> dict[str, JsonValue]:
        check_storable(metadata)
        return metadata

    @property
    def simulated(self) -> bool:
        return self.tag(SIMULATED).lower() == "true"

    @property
    def redacted(self) -> bool:
        """Words are missing, and any of them may have given, changed or taken back any value."""
        return any(REDACTED in turn.best for turn in self.turns) or any(
            REDACTED in (field.value or "") for field in self.fields.values()
        )

    @property
    def parts(self) -> int:
        """Its turns, alternatives and metadata entries, which take far more memory than their text."""
        return sum([1 + len(turn.alternatives or ()) for turn in self.turns]) + _entries(self.metadata)

    def tag(self, name: str) -> str:
        """A metadata entry such as `payer` or `client` as text; empty when there is none."""
        value = self.metadata.get(name)
        return "" if value is None else str(value).strip()
