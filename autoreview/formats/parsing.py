"""One JSON document, in our format or a vendor's, into calls."""

import re
from collections.abc import Iterator
from typing import Any

import pydantic_core
from pydantic import ValidationError

from autoreview.calls import Call, check_storable
from autoreview.errors import InputError, describe
from autoreview.formats.documents import TOO_DEEP, TOO_LARGE, is_too_large
from autoreview.formats.records import NOT_UTF8, Entry, Notice, Options, Problem, Record

_KEYS = frozenset(Call.model_fields)


def read_document(text: str, options: Options, source: str, line: int | None, name: str) -> list[Record]:
    """`name` is the id for a transcript that brings none."""
    if is_too_large(text):
        return [Problem(source, line, TOO_LARGE)]
    text = text.lstrip("\ufeff").rstrip()  # files joined with `cat` keep each one's byte-order mark
    try:
        try:
            call = Call.model_validate_json(text)
            records: list[Record] = [Entry(source, line, call, size=len(text))]
            if not call.fields and (keys := _unknown_keys(text)):
                cause = f'call {call.id}: no "fields", so no live values; unknown keys were ignored: {keys}'
                records.insert(0, Notice(source, line, cause))
        except ValidationError as error:
            records = list(_read_vendor(text, options, source, line, name))
            records = records or [Problem(source, line, describe(error))]
        for record in records:
            if isinstance(record, Entry) and "\\u0000" in text:
                check_storable(record.call.model_dump(exclude_unset=True))
    except InputError as error:
        return [Problem(source, line, str(error))]
    return records


def _unknown_keys(text: str) -> str:
    """The first few, for a message."""
    keys = [key for key in parse_json(text) if key not in _KEYS]
    return ", ".join(repr(key[:40]) for key in keys[:5])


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


def _read_vendor(text: str, options: Options, source: str, line: int | None, name: str) -> Iterator[Record]:
    """Yields nothing if the document is no vendor's."""
    from autoreview.formats.assembly import assemble
    from autoreview.formats.transcripts import NoCall
    from autoreview.formats.vendors import recognise

    document = parse_json(text)
    vendor = recognise(document)
    if vendor is None:
        return
    for part in vendor.parts(document):
        try:
            transcript = vendor.read(part)
            call_id = (name if options.name_ids else None) or transcript.id or name
            if not call_id:
                raise InputError("the transcript has no id of its own; give it one with ?id=")
            call, warnings = assemble(transcript, call_id, options)
        except NoCall as skipped:
            yield Notice(source, line, f"{vendor.name}: skipped {skipped}")
        except ValidationError as error:
            yield Problem(source, line, f"{vendor.name}: {describe(error)}")
        except InputError as error:
            yield Problem(source, line, f"{vendor.name}: {error}")
        else:
            yield from (Notice(source, line, warning) for warning in warnings)
            yield Entry(source, line, call, format=vendor.name, size=len(text))
