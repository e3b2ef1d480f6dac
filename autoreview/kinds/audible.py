"""The audible form of a value: what of it can be heard, as the readers write it."""

from autoreview.kinds import kind_of
from autoreview.schema.forms import FieldDefinition, Locale
from autoreview.schema.reasons import Reason
from autoreview.spoken.readings import Asking, Reading
from autoreview.spoken.tokens import MAX_TOKENS, Tokens, tokenize


def read(text: str, asking: Asking, tokens: Tokens | None = None) -> Reading:
    """What one alternative says the field's value is; an empty reading when it gives none."""
    tokens = tokenize(text) if tokens is None else tokens
    reading = kind_of(asking.definition).read(text, tokens[:MAX_TOKENS], asking)
    if len(tokens) > MAX_TOKENS:
        reading.doubt = Reason.TOO_LONG
    return reading


def to_audible(value: str, definition: FieldDefinition, locale: Locale) -> str:
    return kind_of(definition).to_audible(value, definition, locale)


def from_audible(audible: str, definition: FieldDefinition, locale: Locale) -> str:
    return kind_of(definition).from_audible(audible, definition, locale)


def identity(audible: str) -> str:
    """Equal for audible values that are the same value."""
    return audible.replace(" ", "")
