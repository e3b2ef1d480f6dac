"""Money, percentages and plain numbers."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise

from autoreview.spoken.facets import axes, overlay
from autoreview.spoken.numbers import cardinal, is_pronoun, plain_number
from autoreview.spoken.owners import settle
from autoreview.spoken.readings import Asking, Mention, Reading
from autoreview.spoken.tokens import PAUSE, Tokens
from autoreview.spoken.words import AMOUNT_UNITS, FRAME, SCALES, UNITS

_FIGURE = re.compile(r"(\d{1,3}(,\d{3}){1,3}|\d{1,12})(\.\d{1,4})?")
_NOTHING = re.compile(
    r"\b(?:no (?:co ?pay\w*|deductible|co ?insurance|charge|cost)|(?:covered|paid) in full|waived|nothing"
    r"|none"
    r"|(?:doesn't|does not|don't|do not) (?:have (?:a|an|any|one)|apply)|isn't (?:a|one|any))\b"
)
_PLAN, _MEMBER = frozenset({"share=plan"}), frozenset({"share=member"})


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
    mentions = _split_shares(figures) if unit == "percent" else []
    taken = {mention.start for mention in mentions}
    for figure in _join([figure for figure in figures if figure.start not in taken], tokens, unit):
        if figure.unit in ("", unit) and (unit != "percent" or figure.value <= 100):
            values = {_write(value, unit): p for value, p in figure.options.items()}
            mentions.append(Mention(figure.start, figure.end, values, 1.0 if figure.unit else 0.3))
    if unit != "number" and (nothing := _NOTHING.search(words := " ".join(tokens))):
        at = words.count(" ", 0, nothing.start())
        if not any(mention.start <= at < mention.end for mention in mentions):
            mentions.append(Mention(at, at + 1, {_write(Decimal(0), unit): 1.0}, 0.1))
    mentions.sort(key=lambda mention: mention.start)
    return _settle_share(mentions, tokens, asking) if unit == "percent" else settle(mentions, tokens, asking)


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
    if tokens[end : end + 3] == ("and", "a", "half"):
        value, end = value + Decimal("0.5"), end + 3
    elif tokens[end : end + 1] == ("point",):
        places = ""
        while len(places) < 4 and end + 1 < len(tokens) and (more := cardinal(tokens, end + 1)):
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
        if last and whole and figure.unit == "cents" and between in ((), ("and",)):
            joined[-1] = _Figure(last.start, figure.end, {last.value + figure.value / 100: 1.0}, "money")
        elif figure.unit == "cents":
            joined.append(replace(figure, options={figure.value / 100: 1.0}, unit="money"))
        elif last and whole and between == () and last.spoken and figure.spoken and last.value < 10**6:
            joined[-1] = _run_on(last, figure, unit)
        else:
            joined.append(figure)
    return joined


def _run_on(first: _Figure, second: _Figure, unit: str) -> _Figure:
    together, with_cents = Decimal(f"{first.value}{second.value}"), first.value + second.value / 100
    if first.unit == "money":
        options = {with_cents: 1.0}
    elif unit == "money" and second.value >= 10 and not second.unit:
        options = {together: 0.6, with_cents: 0.4}
    else:
        options = {together: 1.0}
    return _Figure(first.start, second.end, options, first.unit or second.unit, spoken=not first.unit)


def _split_shares(figures: list[_Figure]) -> list[Mention]:
    """ "Eighty twenty": the plan pays the first share, and the member the second."""
    mentions: list[Mention] = []
    for first, second in pairwise(figures):
        fresh = not mentions or mentions[-1].start != first.start
        if fresh and first.end == second.start and first.value + second.value == 100:
            shares = (_PLAN, _MEMBER) if first.value >= second.value else (_MEMBER, _PLAN)
            for figure, share in zip((first, second), shares, strict=True):
                mentions.append(
                    Mention(figure.start, figure.end, {plain_number(figure.value): 1.0}, facets=share)
                )
    return mentions


def _settle_share(mentions: list[Mention], tokens: Tokens, asking: Asking) -> Reading:
    """Coinsurance is the member's share unless the field says otherwise; either share implies the other."""
    wanted = asking.wanted.narrowed_by(asking.question)
    is_split = any(mention.facets for mention in mentions)
    if "share" not in axes(wanted.facets) and (is_split or "cost=coinsurance" in wanted.facets):
        siblings = tuple(overlay(_MEMBER, sibling) for sibling in wanted.siblings)
        asking = replace(
            asking, wanted=replace(asking.wanted, facets=asking.wanted.facets | _MEMBER, siblings=siblings)
        )
        wanted = asking.wanted.narrowed_by(asking.question)
    reading = settle(mentions, tokens, asking)
    if reading.values or "share" not in axes(wanted.facets):
        return reading
    other = replace(asking.wanted, facets=(wanted.facets ^ _PLAN) ^ _MEMBER, siblings=())
    opposite = settle(mentions, tokens, replace(asking, wanted=other))
    reading.values = {plain_number(100 - Decimal(value)): p for value, p in opposite.values.items()}
    reading.span, reading.doubt = opposite.span, opposite.doubt
    return reading
