"""The app's one door to the engine."""

from importlib import import_module
from typing import Any

from autoreview.calls import MAX_ID_CHARS, MAX_VALUE_CHARS, Alternative, Call, FieldValue, Turn
from autoreview.certificates import Certificate
from autoreview.drafting import draft_fields
from autoreview.errors import InputError, describe
from autoreview.fields import DEFAULT_PRECISION, FieldDefinition, Form, Kind, Locale, load_form, parse_form
from autoreview.formats import read_calls
from autoreview.values import normalize, same
from autoreview.verdicts import Suggestion, Verdict
from autoreview.verify.drift import FALSE_ALARM, Share, collapsed, interval, jumped, promise_broken

__all__ = [
    "DEFAULT_PRECISION",
    "FALSE_ALARM",
    "MAX_ID_CHARS",
    "MAX_VALUE_CHARS",
    "Alternative",
    "Call",
    "Certificate",
    "FieldDefinition",
    "FieldValue",
    "Form",
    "InputError",
    "Kind",
    "Locale",
    "Share",
    "Suggestion",
    "Turn",
    "Verdict",
    "collapsed",
    "describe",
    "draft_fields",
    "interval",
    "jumped",
    "load_form",
    "normalize",
    "parse_form",
    "promise_broken",
    "read_calls",
    "same",
]

_LATER = {
    "FORMAT_VERSION": "model",
    "Model": "model",
    "asked_fields": "answers",
    "find_answers": "answers",
    "train": "training",
}


def __getattr__(name: str) -> Any:
    """Import the heavier parts on first use."""
    if name not in _LATER:
        raise AttributeError(name)
    return getattr(import_module(f"autoreview.{_LATER[name]}"), name)
