"""Number words into figures."""

import re
from collections.abc import Sequence
from decimal import Decimal

from autoreview.spoken.words import (
    AFTER_PRONOUN_ONE,
    BEFORE_PRONOUN_ONE,
    NUMBER_WORDS,
    REPEATS,
    SCALES,
    TEENS,
    TENS,
    UNITS,
)

_SMALL_WHOLE = re.compile(r"(\d{1,2})(\.00)?")


def cardinal(tokens: Sequence[str], start: int) -> tuple[int, int] | None:
    """The one number that begins at `start`, and the index after it.

    "four eighty two" is two numbers, 4 and 82; what they make together is the caller's business.
    """
    first = below_hundred(tokens, start)
    if first is None and tokens[start] == "a" and _at(tokens, start + 1) in SCALES:
        first = 1, start + 1
    if first is None and tokens[start] in ("hundred", "thousand") and not tokens[start - 1][:1].isdigit():
        first = 1, start
    if first is None:
        return None
    total, (part, end), largest = 0, first, 10**9
    while (scale := SCALES.get(_at(tokens, end), 0)) and part and scale < largest:
        if scale == 100:
            if part >= 100:
                break
            part *= 100
        else:
            total, part, largest = total + part * scale, 0, scale
        end += 1
        if scale == 100 and SCALES.get(_at(tokens, end), 0) > 100:  # "five hundred thousand"
            continue
        joined = _at(tokens, end) == "and"
        rest = below_hundred(tokens, end + joined)
        # In "eight hundred five five five" the fives start a new group.
        if rest is None or (not joined and rest[0] < 10 and _at(tokens, rest[1]) in NUMBER_WORDS):
            break
        part, end = part + rest[0], rest[1]
    return total + part, end


def is_pronoun(tokens: Sequence[str], index: int) -> bool:
    """The "one" of "one moment" and "for that one", which counts nothing."""
    if tokens[index] != "one":
        return False
    following = _at(tokens, index + 1)
    goes_on = (
        following in NUMBER_WORDS or following in SCALES or following in REPEATS or following[:1].isdigit()
    )
    return following in AFTER_PRONOUN_ONE or (
        index > 0
        and tokens[index - 1] in BEFORE_PRONOUN_ONE
        and not goes_on
        and following not in ("oh", "o", "dollar", "pound", "pounds", "percent")
    )


def below_hundred(tokens: Sequence[str], start: int) -> tuple[int, int] | None:
    word = _at(tokens, start)
    if word in TENS:
        unit = UNITS.get(_at(tokens, start + 1))
        return (TENS[word] + unit, start + 2) if unit else (TENS[word], start + 1)
    value = UNITS.get(word, TEENS.get(word))
    return None if value is None else (value, start + 1)


def _at(tokens: Sequence[str], index: int) -> str:
    return tokens[index] if index < len(tokens) else ""


def sound_alike(a: int, b: int) -> bool:
    """Fifteen and fifty, and the like."""
    low, high = sorted((a, b))
    return 13 <= low <= 19 and high == (low - 10) * 10


def teens_and_tens(amount: str) -> list[str]:
    """The amounts that sound like this one."""
    match = _SMALL_WHOLE.fullmatch(amount)
    return [f"{n}{match[2] or ''}" for n in range(13, 91) if sound_alike(n, int(match[1]))] if match else []


def plain_number(number: Decimal) -> str:
    return f"{number.normalize():f}"
