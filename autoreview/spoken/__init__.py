"""Spoken words into weighted candidate values, one module for each kind."""

from collections.abc import Callable

from autoreview.spoken.amounts import read_amount
from autoreview.spoken.booleans import read_boolean
from autoreview.spoken.codes import read_code, read_phone
from autoreview.spoken.dates import read_date
from autoreview.spoken.emails import read_email
from autoreview.spoken.names import read_name
from autoreview.spoken.phrases import read_choice, read_text
from autoreview.spoken.readings import Asking, Reading
from autoreview.spoken.tokens import MAX_TOKENS, Tokens, tokenize

TOO_LONG = "The answer is too long to read whole"

_READERS: dict[str, Callable[[Tokens, Asking], Reading]] = {
    "code": read_code,
    "phone": read_phone,
    "name": read_name,
    "date": read_date,
    "boolean": read_boolean,
    "money": read_amount,
    "percent": read_amount,
    "number": read_amount,
    "choice": read_choice,
    "text": read_text,
}


def read(text: str, asking: Asking, tokens: Tokens | None = None) -> Reading:
    """What one alternative says the field's value is; an empty reading when it gives none."""
    tokens = tokenize(text) if tokens is None else tokens
    kind = asking.definition.kind
    reading = read_email(text, asking) if kind == "email" else _READERS[kind](tokens[:MAX_TOKENS], asking)
    if len(tokens) > MAX_TOKENS:
        reading.doubt = TOO_LONG
    return reading
