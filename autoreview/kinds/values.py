"""Written values: the canonical form of a field's value, and when two are equal."""

import re

from autoreview.kinds import kind_of
from autoreview.schema import patterns
from autoreview.schema.calls import MAX_VALUE_CHARS
from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition, Locale

_UNSTORABLE = re.compile(r"[\0\ud800-\udfff]")


def normalize(text: str, definition: FieldDefinition, locale: Locale) -> str:
    """The canonical form of a typed value; raises `InputError` saying why it does not fit the field."""
    canonical = kind_of(definition).canonical
    # The canonical form can be the longer one, as a ligature becomes its letters.
    if len(text) > MAX_VALUE_CHARS or len(value := canonical(text, definition, locale)) > MAX_VALUE_CHARS:
        raise InputError(f"A value has at most {MAX_VALUE_CHARS:,} characters.")
    if _UNSTORABLE.search(value):
        raise InputError("A value cannot hold a NUL character or half of a surrogate pair.")
    if not fits_pattern(value, definition):
        raise InputError(f"This does not fit the field's pattern, {definition.pattern}.")
    return value


def fits_pattern(value: str, definition: FieldDefinition) -> bool:
    if not definition.pattern:
        return True
    forms = kind_of(definition).pattern_forms(value)
    return any(patterns.matches(definition.pattern, form) for form in forms)


def key(text: str, definition: FieldDefinition, locale: Locale) -> str:
    return kind_of(definition).key(text, definition, locale)


def same(a: str | None, b: str | None, definition: FieldDefinition, locale: Locale) -> bool:
    if a is None or b is None or a == b:
        return a == b
    return key(a, definition, locale) == key(b, definition, locale)
