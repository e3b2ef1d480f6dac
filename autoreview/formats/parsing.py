"""One JSON document into one call."""

import re
from typing import Any

import pydantic_core
from pydantic import ValidationError

from autoreview.calls import MAX_CALL_BYTES, Call, check_storable
from autoreview.errors import InputError, describe
from autoreview.formats.documents import TOO_DEEP, TOO_LARGE

NOT_UTF8 = "not UTF-8 text; save it as UTF-8"


def parse_call(text: str) -> Call:
    """Raises `InputError` naming the JSON path and the cause."""
    if len(text) > MAX_CALL_BYTES:
        raise InputError(TOO_LARGE)
    text = text.lstrip("\ufeff").rstrip()  # files joined with `cat` keep each one's byte-order mark
    try:
        call = Call.model_validate_json(text)
    except ValidationError as error:
        parse_json(text)
        raise InputError(describe(error)) from None
    if "\\u0000" in text:
        check_storable(call.model_dump(exclude_unset=True))
    return call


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
