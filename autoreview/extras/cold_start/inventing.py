"""Random values that fit a field's definition."""

from datetime import date, timedelta
from functools import cache
from itertools import accumulate
from random import Random
from string import ascii_uppercase, digits

from rstr.xeger import Xeger

from autoreview.extras.cold_start.grammar import expand
from autoreview.extras.cold_start.lexicon import key_of
from autoreview.kinds.values import normalize
from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition, Locale
from autoreview.spoken import census
from autoreview.spoken.places import STATE_CODES

_TRIES = 200
_LAYOUTS = (
    "######",
    "########",
    "#########",
    "@@####",
    "@######",
    "@@@######",
    "##@####",
    "@#@#@#",
    "####@@",
)


def invent(definition: FieldDefinition, locale: Locale, rng: Random) -> str:
    """A value in canonical form. Raises `InputError` when none can be found that fits the pattern."""
    for attempt in range(_TRIES):
        # A code's pattern is its whole format. That of another kind only narrows the usual values.
        from_pattern = definition.kind == "code" or attempt >= _TRIES / 2
        if definition.pattern and from_pattern:
            text = Xeger(rng).xeger(definition.pattern)
        else:
            text = _usual(definition, locale, rng)
        try:
            return normalize(text, definition, locale)
        except InputError:
            continue
    raise InputError(f"found no {definition.kind} that fits the pattern {definition.pattern}")


def _usual(definition: FieldDefinition, locale: Locale, rng: Random) -> str:
    match definition.kind:
        case "code":
            return fill(rng.choice(_LAYOUTS), rng)
        case "name":
            surname = rng.choice([name_part(False, rng), name_part(False, rng), fill("@", rng)])
            return f"{name_part(True, rng)} {surname}"
        case "date":
            return (date(2030, 1, 1) - timedelta(rng.randrange(rng.choice([3_000, 30_000])))).isoformat()
        case "boolean":
            return rng.choice(["yes", "no"])
        case "money":
            return (
                f"{rng.randint(1, 99) * rng.choice([1, 5, 50, 100])}{rng.choice(['', '', '', '.50', '.99'])}"
            )
        case "percent":
            return str(rng.randint(0, 20) * 5)
        case "number":
            return str(rng.randint(1, rng.choice([12, 60, 400])))
        case "phone":
            return fill(f"{rng.randint(201, 989)}55501##" if locale == "en-US" else "07700900###", rng)
        case "email":
            return f"{''.join(mailbox(rng))}@example.{rng.choice(['com', 'org', 'net'])}"
        case "address":
            town = f"{name_part(False, rng)}{rng.choice(['ville', 'ton', ' Falls'])}"
            street = f"{fill('1##', rng)} {name_part(False, rng)} {rng.choice(['Street', 'Road', 'Avenue'])}"
            first = rng.choice([street, f"PO Box {rng.randint(10, 99_999)}"])
            return f"{first}, {town}, {rng.choice(sorted(STATE_CODES))} {fill('#####', rng)}"
        case "choice":
            return rng.choice(definition.choices)
    return (
        f"{name_part(False, rng)} {expand('(Logistics|Foods|Medical Group|School District|and Sons)', rng)}"
    )


def fill(layout: str, rng: Random) -> str:
    """A digit for each `#` and a letter for each `@`."""
    return "".join(rng.choice({"#": digits, "@": ascii_uppercase}.get(char, char)) for char in layout)


def name_part(first: bool, rng: Random) -> str:
    names, weights = _names(first)
    return rng.choices(names, cum_weights=weights)[0].title()


@cache
def _names(first: bool) -> tuple[list[str], list[float]]:
    """Flatter than the census, so that rare names turn up."""
    shares = census.shares(first)
    return list(shares), list(accumulate(share**0.85 for share in shares.values()))


def mailbox(rng: Random) -> list[str]:
    """The words, marks and figures before the @ of an address."""
    first, last = (key_of(name_part(is_first, rng)) for is_first in (True, False))
    layout = expand(
        "(F . L|F . L|F L|FL|I . L|IL|IL|F|F|F _ L|F . I|F I|L . F|F - L|I . I . L"
        "|(info|support|sales|admin|contact))"
        "( ##| 19##| #| 20##|||||||)",
        rng,
    )
    parts = {"F": first, "L": last, "I": first[0]}
    return ["".join(parts.get(char, char) for char in piece) for piece in fill(layout, rng).split()]
