"""Tracebacks without health data: an exception's message may quote a value, so only its type is kept."""

import logging
import traceback
from typing import Any


def safe_traceback(error: BaseException | None) -> str:
    """Where `error` and its causes were raised, and their types, but none of their messages."""
    parts: list[str] = []
    seen: set[int] = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        frames = "".join(traceback.format_tb(error.__traceback__))
        kind = f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
        parts.append(f"Traceback (most recent call last):\n{frames}{kind} (message withheld)")
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return "\n\nwhich led to\n\n".join(reversed(parts))


class SafeFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        record.exc_text = None  # another handler may have cached the full text
        return super().format(record)

    def formatException(self, ei: Any) -> str:
        return safe_traceback(ei[1])
