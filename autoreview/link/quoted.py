"""The value in words that a person has picked out of a transcript."""

from contextlib import suppress
from datetime import datetime

from autoreview.kinds import kind_of
from autoreview.kinds.audible import from_audible, read
from autoreview.kinds.values import normalize, same
from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition, Form
from autoreview.spoken.derived import call_day
from autoreview.spoken.readings import Asking


def read_words(words: str, name: str, form: Form, started_at: datetime | None = None) -> str:
    """What `words` give for the value called `name`, or the words themselves if they read as nothing.

    The person has said whose value it is, so the form's other fields have no claim on it.
    """
    defined = form.definition(name)
    assert defined
    definition = FieldDefinition(kind=defined.kind, choices=defined.choices)
    kind, locale = kind_of(definition), form.locale
    quoted = " ".join(words.split()).strip(' .,;:?!"“”')
    best = read(
        quoted, Asking(definition, locale, defined.label.lower(), today=call_day(started_at, locale))
    ).best
    heard = from_audible(best, definition, locale) if best and "?" not in best else None
    # Where the words are the value already, they keep their dashes and capitals.
    as_quoted = heard is None or kind.free_text or same(heard, quoted, definition, locale)
    value = quoted if heard is None or as_quoted else heard
    with suppress(InputError):
        return normalize(value, definition, locale)
    return value
