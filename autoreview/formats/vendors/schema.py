"""What the vendors' schemas share."""

from collections.abc import Iterable
from statistics import fmean
from typing import Annotated, Any, TypeVar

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

from autoreview.calls import Word
from autoreview.formats.names import squash

T = TypeVar("T")
Document = dict[str, Any]
Many = Annotated[list[T], Field(fail_fast=True)]  # one error, not one for each of a million bad entries
# Single-precision arithmetic leaves some confidences a hair above one.
Confidence = Annotated[float, Field(ge=0, le=1.01), AfterValidator(lambda value: min(value, 1.0))]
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


def dig(document: Any, *keys: str) -> Any:
    """The value at a path, or None."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document


def mean_confidence(words: Iterable[Word]) -> float | None:
    known = [word.confidence for word in words if word.confidence is not None]
    return round(fmean(known), 4) if known else None


def link(address: str | None) -> str | None:
    return address if address and address.startswith(("https://", "http://")) else None
