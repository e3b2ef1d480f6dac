"""One JSON document, in our format or a vendor's, into calls."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import filterfalse, islice
from typing import Any

import pydantic_core
from pydantic import ValidationError

from autoreview.formats.assembly import assemble
from autoreview.formats.documents import TOO_LARGE, BrokenStream, is_too_large
from autoreview.formats.names import squash
from autoreview.formats.records import NOT_UTF8, Entry, Notice, Options, Problem, Record
from autoreview.formats.speakers import ROLES
from autoreview.formats.transcripts import NoCall, Transcript
from autoreview.schema.calls import MAX_TURNS, TOO_DEEP, Call, check_storable
from autoreview.schema.errors import InputError, describe

_KEYS = frozenset(Call.model_fields)


def read_document(text: str, options: Options, source: str, line: int | None, name: str) -> list[Record]:
    """`name` is the id for a transcript that brings none."""
    if is_too_large(text):
        return [Problem(source, line, TOO_LARGE)]
    text = text.lstrip("\ufeff").rstrip()  # files joined with `cat` keep each one's byte-order mark
    try:
        # Parsed first: validating the text itself would copy the document into each of its errors.
        document = parse_json(text)
        records = [] if _is_ours(document) else list(_read_vendor(document, options, source, line, name))
        records = records or _read_ours(document, source, line)
        entries = [record for record in records if isinstance(record, Entry)]
        for entry in entries if "\\u0000" in text else ():
            check_storable(entry.call.model_dump(exclude_unset=True))
    except InputError as error:
        return [Problem(source, line, str(error))]
    return [replace(r, size=len(text) // len(entries)) if isinstance(r, Entry) else r for r in records]


def _is_ours(document: Any) -> bool:
    return not isinstance(document, dict) or "turns" in document


def _read_ours(document: Any, source: str, line: int | None) -> list[Record]:
    _name_roles(document)
    try:
        call = Call.model_validate(document)
    except ValidationError as error:
        return [Problem(source, line, describe(error))]
    if call.fields or not (unknown := list(islice(filterfalse(_KEYS.__contains__, document), 5))):
        return [Entry(source, line, call)]
    keys = ", ".join(repr(key[:40]) for key in unknown)
    cause = f'call {call.id}: no "fields", so no live values; unknown keys were ignored: {keys}'
    return [Notice(source, line, cause), Entry(source, line, call)]


def _name_roles(document: Any) -> None:
    """A turn's speaker may be written as in a spreadsheet: `Bot`, `assistant`, `IVR`."""
    turns = document.get("turns") if isinstance(document, dict) else None
    for turn in turns[:MAX_TURNS] if isinstance(turns, list) else ():
        if isinstance(turn, dict) and (speaker := turn.get("speaker")) not in ("bot", "human", "other"):
            turn["speaker"] = ROLES.get(squash(speaker)) if isinstance(speaker, str) else None


def parse_json(text: str) -> Any:
    try:
        return pydantic_core.from_json(text.encode())
    except UnicodeEncodeError:
        raise InputError(NOT_UTF8) from None
    except ValueError as error:
        if "recursion" in str(error):
            raise InputError(TOO_DEEP) from None
        cause = re.sub(r"at line 1 column", "at column", str(error))
        raise InputError(f"not valid JSON: {cause}") from None


def _read_vendor(
    document: Any, options: Options, source: str, line: int | None, name: str
) -> Iterator[Record]:
    """Yields nothing if the document is no vendor's, but looks like a faulty call of ours."""
    from autoreview.formats.vendors import KNOWN_FORMATS, recognise

    if vendor := recognise(document):
        for part in vendor.parts(document):
            yield from read_transcript(partial(vendor.read, part), vendor.name, options, source, line, name)
    elif "fields" not in document and document.keys() - _KEYS:
        raise InputError(f"not a known format; {KNOWN_FORMATS}")


def read_transcript(
    read: Callable[[], Transcript], format: str, options: Options, source: str, line: int | None, name: str
) -> Iterator[Record]:
    """The call that `read` gives, or why there is none."""
    try:
        transcript = read()
        call_id = (name if options.name_ids else None) or transcript.id or name
        if not call_id:
            raise InputError("the transcript has no id of its own; give it one with ?id=")
        call, warnings = assemble(transcript, call_id, options)
    except NoCall as skipped:
        yield Notice(source, line, f"{format}: skipped {skipped}")
    except ValidationError as error:
        yield Problem(source, line, f"{format}: {describe(error)}")
    except InputError as error:
        yield Problem(source, error.line if isinstance(error, BrokenStream) else line, f"{format}: {error}")
    else:
        yield from (Notice(source, line, warning) for warning in warnings)
        yield Entry(source, line, call, format=format)
