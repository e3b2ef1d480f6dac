"""A call: its turns, what the recogniser heard, and the values that the bot wrote down."""

import math
from datetime import UTC, datetime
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

from autoreview.errors import InputError

MAX_CALL_BYTES = 32 << 20
MAX_NESTING = 32
MAX_TURNS = 5_000
MAX_FIELDS = 2_000
MAX_ALTERNATIVES = 50
MAX_TEXT_CHARS = 20_000
MAX_VALUE_CHARS = 1_000
MAX_ID_CHARS = 200

SIMULATED = "simulated"  # the metadata entry that keeps a call out of every certificate

Text = Annotated[str, Field(max_length=MAX_TEXT_CHARS)]
Value = Annotated[str, Field(max_length=MAX_VALUE_CHARS)]
Id = Annotated[str, Field(min_length=1, max_length=MAX_ID_CHARS)]
Confidence = Annotated[float, Field(ge=0, le=1)]
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
# A time without a zone is UTC. One with a zone keeps it, since "today's date" is the local one.
Time = Annotated[datetime, AfterValidator(lambda time: time if time.tzinfo else time.replace(tzinfo=UTC))]


def check_storable(value: Any, place: str = "", depth: int = 0) -> None:
    """Refuse what JSON parsers let through but a database cannot hold, naming its place."""
    where = f"{place.lstrip('.')}: " if place else ""
    if depth > MAX_NESTING:
        raise InputError(f"nested more than {MAX_NESTING} levels deep")
    if isinstance(value, str) and "\0" in value:
        raise InputError(f"{where}holds a NUL character")
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"{where}NaN and Infinity are not JSON numbers; write null")
    if isinstance(value, dict):
        for key, item in value.items():
            check_storable(key, place, depth)
            check_storable(item, f"{place}.{key}", depth + 1)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            check_storable(item, f"{place}[{index}]", depth + 1)


class Word(BaseModel):
    word: Text
    confidence: Confidence | None = None
    start: Seconds | None = None
    end: Seconds | None = None


class Alternative(BaseModel):
    """One entry of the recogniser's n-best list."""

    text: Text
    lexical: Text | None = None  # the words as spoken, where `text` is a formatted display form
    confidence: Confidence | None = None
    words: Annotated[list[Word], Field(fail_fast=True)] | None = None


class Turn(BaseModel):
    speaker: Literal["bot", "human", "other"]
    text: Text | None = None
    alternatives: Annotated[list[Alternative], Field(max_length=MAX_ALTERNATIVES)] | None = None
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
    """A live value and, once reviewed, its gold value.

    An absent `gold` and a null one differ, so serialise with `exclude_unset=True`.
    """

    value: Value | None = None
    gold: Value | None = None

    @field_validator("value", "gold")
    @classmethod
    def _blank_is_null(cls, value: str | None) -> str | None:
        return (value or "").strip() or None

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, given: Any) -> Any:
        return given if isinstance(given, dict | FieldValue) else {"value": given}

    @property
    def reviewed(self) -> bool:
        return "gold" in self.model_fields_set


class Call(BaseModel):
    id: Id
    turns: Annotated[list[Turn], Field(max_length=MAX_TURNS)]
    fields: dict[Id, FieldValue] = Field(default_factory=dict)
    metadata: dict[str, JsonValue] = Field(default_factory=dict)
    started_at: Time | None = None
    due_at: Time | None = None
    priority: Annotated[int, Field(ge=-(10**9), le=10**9)] = 0
    audio: Annotated[str, Field(max_length=4_000)] | None = None

    @field_validator("fields", "metadata", "priority", mode="before")
    @classmethod
    def _bounded_or_absent(cls, given: Any, info: ValidationInfo) -> Any:
        if info.field_name == "fields" and isinstance(given, dict) and len(given) > MAX_FIELDS:
            raise ValueError(f"a call has at most {MAX_FIELDS:,} fields")
        return (0 if info.field_name == "priority" else {}) if given is None else given

    @field_validator("metadata")
    @classmethod
    def _is_storable(cls, metadata: dict[str, JsonValue]) -> dict[str, JsonValue]:
        check_storable(metadata)
        return metadata

    @property
    def simulated(self) -> bool:
        return self.tag(SIMULATED).lower() == "true"

    def tag(self, name: str) -> str:
        """A metadata entry such as `payer` or `client` as text; empty when there is none."""
        value = self.metadata.get(name)
        return "" if value is None else str(value).strip()
