"""Reads Deepgram's long lists of words column by column, several times faster than validating each word."""

from functools import cache
from typing import Annotated, Any

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from autoreview.formats.transcripts import MAX_TRANSCRIPT_WORDS, Labelled
from autoreview.formats.vendors.schema import MOST_CONFIDENCE, Label
from autoreview.schema.calls import Seconds, Text, Word

_TYPES: dict[str, Any] = {
    "word": Text,
    "confidence": Annotated[float, Field(ge=0, le=MOST_CONFIDENCE)],
    "start": Seconds,
    "end": Seconds,
    "speaker": Label,
}


@cache
def _adapter(key: str) -> TypeAdapter[list[Any]]:
    column = Annotated[list[_TYPES[key] | None], Field(fail_fast=True)]  # type: ignore[valid-type]
    return TypeAdapter(column, config=ConfigDict(coerce_numbers_to_str=True))


def labelled_words(entries: Any) -> list[Labelled]:
    if not isinstance(entries, list) or set(map(type, entries)) - {dict}:
        raise ValueError("Input should be a list of objects")
    if len(entries) > MAX_TRANSCRIPT_WORDS:
        raise ValueError(f"at most {MAX_TRANSCRIPT_WORDS:,} entries are allowed")
    confidences, starts, ends, speakers = (
        _column([entry.get(key) for entry in entries], key)
        for key in ("confidence", "start", "end", "speaker")
    )
    texts = [e.get("punctuated_word") or e.get("punctuatedWord") or e.get("word") for e in entries]
    labelled, new = [], object.__new__
    for speaker, text, confidence, start, end in zip(
        speakers, _column(texts, "word"), confidences, starts, ends, strict=True
    ):
        word = new(Word)  # of values that are valid already
        word.word, word.start, word.end = text or "", start, end
        word.confidence = 1.0 if confidence and confidence > 1.0 else confidence
        labelled.append((speaker, word))
    return labelled


def _column(values: list[Any], key: str) -> list[Any]:
    try:
        return _adapter(key).validate_python(values)
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        raise ValueError(f"[{problem['loc'][0]}].{key}: {problem['msg']}") from None
