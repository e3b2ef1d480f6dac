"""What the vendors' schemas share."""

from collections.abc import Collection, Iterable
from functools import partial
from statistics import fmean
from typing import Annotated, Any, TypeVar, dataclass_transform

from pydantic import (
    AfterValidator,
    AliasChoices,
    AliasGenerator,
    BaseModel,
    ConfigDict,
    Field,
    model_validator,
)
from pydantic.alias_generators import to_camel
from pydantic.dataclasses import dataclass

from autoreview.formats.names import TAGS, squash
from autoreview.formats.transcripts import MAX_TRANSCRIPT_WORDS
from autoreview.schema.calls import MAX_ID_CHARS, Word

T = TypeVar("T")
Document = dict[str, Any]
MAX_ENTRIES = 20_000  # of any list but one of words; not every message or segment becomes a turn
# With `fail_fast` there is one error, not one for each of a million bad entries.
Many = Annotated[list[T], Field(max_length=MAX_ENTRIES, fail_fast=True)]
Words = Annotated[list[T], Field(max_length=MAX_TRANSCRIPT_WORDS, fail_fast=True)]
MOST_CONFIDENCE = 1.01  # single-precision arithmetic leaves some a hair above one
Confidence = Annotated[float, Field(ge=0, le=MOST_CONFIDENCE), AfterValidator(partial(min, 1.0))]
Label = Annotated[str, Field(max_length=MAX_ID_CHARS)]
Milliseconds = Annotated[float, AfterValidator(lambda milliseconds: milliseconds / 1000)]  # read as seconds
Keyword = Annotated[str, AfterValidator(squash)]


class Schema(BaseModel):
    """Takes keys in camelCase or snake_case, as SDKs differ, and reads null as absent."""

    model_config = ConfigDict(
        alias_generator=AliasGenerator(validation_alias=lambda name: AliasChoices(to_camel(name), name)),
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return {key: value for key, value in given.items() if value is not None}
        return given


@dataclass_transform()
def word_schema(cls: type[T]) -> type[T]:
    """A `Schema` in a fraction of the time and memory, for words. Each attribute must allow null itself."""
    return dataclass(cls, slots=True, config=Schema.model_config)  # type: ignore[return-value]


def dig(document: Any, *keys: str) -> Any:
    """The value at a path, or None."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document


def mean_confidence(words: Iterable[Word]) -> float | None:
    known = [word.confidence for word in words if word.confidence is not None]
    return round(fmean(known), 4) if known else None


def tags_among(*variables: Document) -> Document:
    """The payer, client and so on. A later one wins."""
    return {
        tag: value for given in variables for tag, value in given.items() if tag in TAGS and value is not None
    }


def written_during(variables: Document, inputs: Document, system: Collection[str]) -> Document:
    """The variables that the call set. What the bot knew beforehand is no live value."""
    return {
        name: value
        for name, value in variables.items()
        if name not in system and (name not in inputs or inputs[name] != value)
    }


def recognizer_name(settings: Any) -> str | None:
    """Such as `deepgram nova-3`."""
    parts = (dig(settings, "provider"), dig(settings, "model"))
    return " ".join(part for part in parts if isinstance(part, str)).strip() or None


def link(address: str | None) -> str | None:
    return address if address and address.startswith(("https://", "http://")) else None
