"""Hesitations and fillers, which may fall in the middle of a number or a date."""

from collections.abc import Callable

from autoreview.spoken.readings import Asking, Reading
from autoreview.spoken.tokens import PAUSE, Tokens
from autoreview.spoken.words import HESITATIONS

_FILLERS = HESITATIONS - {"dash", "hyphen"} | {"know"}


def read_past_fillers(reader: Callable[[Tokens, Asking], Reading], tokens: Tokens, asking: Asking) -> Reading:
    """What `reader` finds without them, with its span counted in all the tokens."""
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
