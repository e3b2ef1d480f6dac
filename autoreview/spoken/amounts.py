"""Money, percentages and plain numbers."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise

from autoreview.spoken.numbers import below_hundred, cardinal, is_pronoun, plain_number
from autoreview.spoken.readings import Asking, Mention, Reading, weigh
from autoreview.spoken.tokens import PAUSE, Tokens
from autoreview.spoken.words import AMOUNT_UNITS, COUNT_WORDS, FRAME, SCALES, UNITS

_FIGURE = re.compile(r"(\d{1,3}(,\d{3}){1,3}|\d{1,12})(\.\d{1,4})?")
_PADDED = re.compile(r"0\d\d(\.\d\d)?")
_DAYS_IN = {"week": 7, "month": 30, "year": 365}


@dataclass(slots=True)
class _Figure:
    start: int
    end: int
    options: dict[Decimal, float]
    unit: str = ""
    spoken: bool = False  # in words, so that it may be one group of a longer figure

    @property
    def value(self) -> Decimal:
        return next(iter(self.options))


def read_amount(unit: str, tokens: Tokens, asking: Asking) -> Reading:
    """`unit` is the field's: money, percent or number."""
    figures = _figures(tokens)
    if unit == "percent" and (split := _smaller_share(figures)):
        return weigh([split])
    mentions = []
    for figure in _join(figures, tokens, unit):
        if figure.unit in ("", unit) and (unit != "percent" or figure.value <= 100):
            span = "".join(tokens[figure.end : figure.end + 1]) if "day" in asking.label else ""
            values = {_write(_in_days(value, span), unit): p for value, p in figure.options.items()}
            mentions.append(Mention(figure.start, figure.end, values, 1.0 if figure.unit else 0.3))
    return weigh(mentions or _in_words(unit, tokens, asking))


def _in_days(count: Decimal, span: str) -> Decimal:
    if span.startswith("month") and count and not count % 12:
        count, span = count / 12, "year"
    return count * _DAYS_IN.get(span.removesuffix("s"), 1)


def _in_words(unit: str, tokens: Tokens, asking: Asking) -> list[Mention]:
    """ "Half", "twice", "just me" and "a year"."""
    counts = {"number": COUNT_WORDS, "percent": {"half": 50}}.get(unit, {})
    counts = counts | _DAYS_IN if unit == "number" and "day" in asking.label else counts
    found = [
        Mention(n, n + 1, {str(counts[token]): 1.0}) for n, token in enumerate(tokens) if token in counts
    ]
    return found if len(found) == 1 else []


def _write(value: Decimal, unit: str) -> str:
    return f"{value:.2f}" if unit == "money" else plain_number(value)


def _figures(tokens: Tokens) -> list[_Figure]:
    figures, index = [], 0
    while index < len(tokens):
        figure = _figure(tokens, index)
        if figure is None:
            index += 1
            continue
        after = tokens[figure.end : figure.end + 2]
        if after == ("per", "cent"):
            figure.unit, figure.end = "percent", figure.end + 2
        elif after and after[0] in AMOUNT_UNITS:
            figure.unit = AMOUNT_UNITS[after[0]]
            figure.end += figure.unit != "number"
        if index and tokens[index - 1] == "$":
            figure.unit, figure.start = "money", index - 1
        elif after[:1] == ("$",) and not figure.unit and figure.value < 10:
            figure.unit = "number"  # "three $200 visits"
        elif (
            not figure.unit
            and 2000 < figure.value < 2100
            and figure.value % 50
            and tokens[index - 1] in ("for", "in", "of")
        ):
            figure.unit = "year"
        _allow_for_preposition(figure, tokens)
        figures.append(figure)
        index = figure.end
    return figures


def _figure(tokens: Tokens, index: int) -> _Figure | None:
    token, end = tokens[index], index + 1
    following = tokens[end] if end < len(tokens) else ""
    if _FIGURE.fullmatch(token):
        scale = 1000 if following == "k" else SCALES.get(following, 1)
        return _Figure(index, end + (scale > 1), {Decimal(token.replace(",", "")) * scale: 1.0})
    if token in ("oh", "o") and index and tokens[index - 1] in UNITS:
        return _Figure(index, end, {Decimal(0): 1.0}, spoken=True)
    number = cardinal(tokens, index)
    if number is None or is_pronoun(tokens, index):
        return None
    value, end = Decimal(number[0]), number[1]
    tail = below_hundred(tokens, end + 1) if tokens[end - 1] == "thousand" else None
    if tail and tail[0] >= 10 and (hundreds := UNITS.get(tokens[end])):  # "two thousand four fifty"
        value, end = value + 100 * hundreds + tail[0], tail[1]
    if tokens[end : end + 3] == ("and", "a", "half"):
        value, end = value + Decimal("0.5"), end + 3
    elif tokens[end : end + 1] == ("point",):
        places = ""
        while len(places) < 4 and end + 1 < len(tokens) and (more := below_hundred(tokens, end + 1)):
            places, end = places + str(more[0]), more[1] - 1
        value, end = Decimal(f"{value}.{places or 0}"), end + 1
    scale = SCALES.get(tokens[end], 1) if end < len(tokens) and value % 1 else 1
    return _Figure(index, end + (scale > 1), {value * scale: 1.0}, spoken=True)


def _allow_for_preposition(figure: _Figure, tokens: Tokens) -> None:
    """Recognisers write "thirty for specialists" as "34 specialists"."""
    value, following = figure.value, tokens[figure.end] if figure.end < len(tokens) else PAUSE
    if (
        20 < value < 100
        and value % 10 == 4
        and following != PAUSE
        and tokens[figure.end - 1] not in AMOUNT_UNITS
        and figure.unit != "number"
    ):
        chance = 0.2 if following in FRAME - {"is"} or following in ("per", "a", "each") else 0.7
        options = [(value, 1 - chance), (value - 4, chance)]
        figure.options = dict(sorted(options, key=lambda option: -option[1]))


def _join(figures: list[_Figure], tokens: Tokens, unit: str) -> list[_Figure]:
    """Make one figure of "three seventy five", "four zero" and "ten dollars and fifty cents"."""
    joined: list[_Figure] = []
    for figure in figures:
        last = joined[-1] if joined else None
        between = tokens[last.end : figure.start] if last else None
        whole = last is not None and not (last.value % 1 or figure.value % 1) and figure.value < 100
        if last and whole and figure.unit == "cents" and between in ((), ("and",), (PAUSE,), (PAUSE, "and")):
            joined[-1] = _Figure(last.start, figure.end, {last.value + figure.value / 100: 1.0}, "money")
        elif figure.unit == "cents":
            joined.append(replace(figure, options={figure.value / 100: 1.0}, unit="money"))
        elif last and whole and between == () and _is_split_by_sign(last, figure, tokens):
            joined[-1] = _Figure(last.start, figure.end, {last.value + figure.value: 1.0}, "money")
        elif last and whole and between == () and last.spoken and figure.spoken and last.value < 10**6:
            joined[-1] = _run_on(last, figure, unit)
        elif last and between == (PAUSE,) and _is_split_at_comma(last, figure, tokens):
            joined[-1] = _Figure(last.start, figure.end, {last.value * 1000 + figure.value: 1.0}, last.unit)
        else:
            joined.append(figure)
    return joined


def _is_split_at_comma(thousands: _Figure, rest: _Figure, tokens: Tokens) -> bool:
    """No amount begins with a zero, so "28, 080" is one."""
    return thousands.value < 1000 and not thousands.value % 1 and bool(_PADDED.fullmatch(tokens[rest.start]))


def _is_split_by_sign(tens: _Figure, units: _Figure, tokens: Tokens) -> bool:
    """Formatters write "forty-five dollars" as "40-$5"."""
    is_round = 20 <= tens.value < 1000 and not tens.value % 10 and not tens.unit
    return is_round and units.value < 10 and tokens[units.start] == "$"


def _run_on(first: _Figure, second: _Figure, unit: str) -> _Figure:
    together, with_cents = Decimal(f"{first.value}{second.value}"), first.value + second.value / 100
    if first.unit == "money":
        options = {with_cents: 1.0}
    elif unit == "money" and second.value >= 10 and not second.unit:
        options = {together: 0.7, with_cents: 0.3}
    else:
        options = {together: 1.0}
    return _Figure(first.start, second.end, options, first.unit or second.unit, spoken=not first.unit)


def _smaller_share(figures: list[_Figure]) -> Mention | None:
    """ "Eighty twenty" reads as 20. The reader says where a field wants the other share."""
    for first, second in pairwise(figures):
        if first.end == second.start and first.value + second.value == 100:
            return Mention(first.start, second.end, {plain_number(min(first.value, second.value)): 1.0})
    return None
