"""Spoken words into weighted candidate values, one module for each kind."""

from collections.abc import Callable

from autoreview.schema.reasons import Reason
from autoreview.spoken.amounts import read_amount
from autoreview.spoken.booleans import read_boolean
from autoreview.spoken.codes import read_code, read_phone
from autoreview.spoken.dates import read_date
from autoreview.spoken.emails import read_email
from autoreview.spoken.names import read_name
from autoreview.spoken.phrases import read_choice, read_text
from autoreview.spoken.readings import Asking, Reading
from autoreview.spoken.tokens import MAX_TOKENS, PAUSE, Tokens, tokenize
from autoreview.spoken.words import HESITATIONS

_FILLERS = HESITATIONS - {"dash", "hyphen"} | {"know"}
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


def _read_fluent(tokens: Tokens, asking: Asking) -> Reading:
    """Read past hesitations and fillers, which may fall in the middle of a number or a date."""
    reader = _READERS[asking.definition.kind]
    if _FILLERS.isdisjoint(tokens):
        return reader(tokens, asking)
    skipped: set[int] = set()
    for index, token in enumerate(tokens):
        is_you_know = (
            token == "know" and tokens[index - 1] == "you" and tokens[index - 2] not in ("if", "do", "let")
        )
        if is_you_know or (token in _FILLERS and token != "know"):
            skipped.update(
                range(index - is_you_know, index + 1 + (tokens[index + 1 : index + 2] == (PAUSE,)))
            )
    kept = [index for index in range(len(tokens)) if index not in skipped]
    reading = reader(tuple(tokens[index] for index in kept), asking)
    start, end = reading.span
    if start < end:
        reading.span = kept[start], kept[end - 1] + 1
    return reading


def read(text: str, asking: Asking, tokens: Tokens | None = None) -> Reading:
    """What one alternative says the field's value is; an empty reading when it gives none."""
    tokens = tokenize(text) if tokens is None else tokens
    kind = asking.definition.kind
    reading = read_email(text, asking) if kind == "email" else _read_fluent(tokens[:MAX_TOKENS], asking)
    if len(tokens) > MAX_TOKENS:
        reading.doubt = Reason.TOO_LONG
    return reading
