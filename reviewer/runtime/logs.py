"""Logs without health data. An exception's message, a warning or an address may quote a call."""

import errno
import logging
import logging.config
import sys
import threading
import traceback
import warnings
from typing import Any

from reviewer.runtime.environment import Preferences

TRUSTED = ("reviewer", "autoreview", "__main__", "rq")  # jobs carry only ids
WITHHELD = "(withheld)"

logger = logging.getLogger(__name__)


def safe_traceback(error: BaseException | None) -> str:
    """Where `error` and its causes were raised, and their types, but none of their messages."""
    parts: list[str] = []
    seen: set[int] = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        frames = "".join(traceback.format_tb(error.__traceback__))
        parts.append(f"Traceback (most recent call last):\n{frames}{_summary(error)}")
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return "\n\nwhich led to\n\n".join(reversed(parts))


def _summary(error: BaseException) -> str:
    """Its type, and the code that Postgres or the system gave it."""
    kind = f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
    if Preferences().log_messages:
        return f"{kind}: {error}"
    code = errno.errorcode.get(error.errno or 0) if isinstance(error, OSError) else None
    code = code or getattr(error, "sqlstate", None)
    return f"{kind}{f' [{code}]' if code else ''} (message withheld)"


class SafeFormatter(logging.Formatter):
    """Our own messages are written to hold ids alone. Other libraries' lose the text that they fill in."""

    def format(self, record: logging.LogRecord) -> str:
        record = logging.makeLogRecord(vars(record))
        record.exc_text = None  # another handler may have cached the full text
        if record.name.startswith(("django.request", "django.security")):
            record.msg, record.args = _request_line(record), ()
        elif record.name.partition(".")[0] not in TRUSTED:
            record.msg = record.msg if isinstance(record.msg, str) else _screened(record.msg)
            if isinstance(record.args, tuple):
                record.args = tuple(map(_screened, record.args))
            elif record.args:
                record.args = {name: _screened(value) for name, value in record.args.items()}
        return super().format(record)

    def formatException(self, ei: Any) -> str:
        return safe_traceback(ei[1])


def _screened(value: object) -> object:
    if isinstance(value, BaseException):
        return _summary(value)
    return value if isinstance(value, int | float) else WITHHELD


def _request_line(record: logging.LogRecord) -> str:
    """The route in place of the path, which may hold a call's id."""
    request = getattr(record, "request", None)
    match = getattr(request, "resolver_match", None)
    return f"Status {getattr(record, 'status_code', 'unknown')}" + (f" for /{match.route}" if match else "")


def configure(config: dict[str, Any]) -> None:
    """For `LOGGING_CONFIG`. Also takes over what Python would print past the loggers."""
    logging.config.dictConfig(config)
    sys.excepthook = lambda kind, error, trace: _uncaught("The command", error)
    threading.excepthook = lambda failure: _uncaught("A thread", failure.exc_value)
    sys.unraisablehook = lambda failure: _uncaught("A clean-up", failure.exc_value)
    warnings.showwarning = _warn


def _uncaught(what: str, error: BaseException | None) -> None:
    if not isinstance(error, SystemExit):
        logger.error("%s failed. AUTOREVIEW_LOG_MESSAGES=1 shows errors' messages.", what, exc_info=error)


def _warn(
    message: Any, category: type[Warning], filename: str, lineno: int, *more: Any, **named: Any
) -> None:
    warning = message if isinstance(message, Warning) else category(message)
    logger.warning("%s:%s: %s", filename, lineno, _summary(warning))
