"""The audible form of a value: what of it can be heard, as the readers write it."""

import re

from autoreview.schema import values
from autoreview.schema.forms import FieldDefinition, Locale
from autoreview.spoken.phrases import text_key
from autoreview.spoken.tokens import fold, tokenize

SPELLED_KINDS = frozenset({"code", "phone", "name"})


def to_audible(value: str, definition: FieldDefinition, locale: Locale) -> str:
    match definition.kind:
        case "name":
            return " ".join(re.sub(r"[^A-Z ]", "", re.sub(r"[-.,]", " ", fold(value).upper())).split())
        case "code":
            return (
                value
                if value.isascii() and value.isdigit()
                else re.sub(r"[^A-Z0-9]", "", fold(value).upper())
            )
        case "text":
            return text_key(tokenize(value))
        case "choice":
            return next((c for c in definition.choices if values.same(c, value, definition, locale)), value)
    key = values.key(value, definition, locale)
    if definition.kind == "phone":
        home = f"+{values.DIALLING_CODE[locale]}"
        return re.sub(r"[^0-9]", "", key.replace(home, "" if locale == "en-US" else "0"))
    return key


def from_audible(audible: str, definition: FieldDefinition, locale: Locale) -> str:
    if definition.kind == "name":
        return re.sub(r"\bMc([a-z])", lambda match: f"Mc{match[1].upper()}", audible.title())
    return values.key(audible, definition, locale) if definition.kind == "phone" else audible


def identity(audible: str) -> str:
    """Equal for audible values that are the same value."""
    return audible.replace(" ", "")
