"""Dates. A part that was not said is written with question marks: `2026-08-??`."""

import re
from dataclasses import dataclass
from datetime import date
from itertools import accumulate, pairwise

from autoreview.caches import text_cache
from autoreview.schema.forms import Locale
from autoreview.spoken.calendar import completed, is_birth, named_days
from autoreview.spoken.numbers import cardinal, is_pronoun
from autoreview.spoken.readings import Asking, Mention, Reading, weigh
from autoreview.spoken.tokens import PAUSE, Tokens
from autoreview.spoken.words import DATE_GLUE, MONTHS, ORDINALS, STEPS_AWAY, TENS

_DIGIT_LIKE = {"oh": "0", "o": "0", "or": "0", "to": "2", "too": "2", "for": "4", "won": "1", "ate": "8"}
_LATEST_YEAR = 9999
_MAX_PIECES = 10
_SWAPPED = 0.02  # people keep to their country's order of day and month


@dataclass(frozen=True, slots=True)
class _Piece:
    digits: str = ""
    month: int = 0
    ordinal: bool = False


def read_date(tokens: Tokens, asking: Asking) -> Reading:
    mentions = named_days(tokens, asking)
    earlier: tuple[_Piece, ...] = ()
    for start, end, pieces in _runs(tokens, asking.today):
        # In "May 3rd, sorry, 30th, 2021" the month carries over.
        if pieces[0].ordinal and len(pieces) <= 2 and not any(piece.month for piece in pieces):
            pieces = (*(piece for piece in earlier if piece.month), *pieces)
        latest = (asking.today or date.today()).year if is_birth(asking) else _LATEST_YEAR
        values, earlier = _dates(pieces, asking.locale, latest), pieces
        if values:
            whole = sum(p for value, p in values.items() if "?" not in value)
            mentions.append(Mention(start, end, completed(values, tokens, asking), max(whole, 0.1)))
    return weigh(mentions)


def _runs(tokens: Tokens, today: date | None) -> list[tuple[int, int, tuple[_Piece, ...]]]:
    runs: list[tuple[int, int, tuple[_Piece, ...]]] = []
    index, open_run = 0, False
    while index < len(tokens):
        pieces, end = _pieces(tokens, index, runs[-1][2] if open_run else (), today)
        if pieces:
            if open_run and not _starts_another(runs[-1][2], pieces[0]):
                runs[-1] = (runs[-1][0], end, runs[-1][2] + pieces)
            else:
                runs.append((index, end, pieces))
        open_run = bool(pieces) or (open_run and tokens[index] in DATE_GLUE)
        index = end
    return runs


def _starts_another(run: tuple[_Piece, ...], piece: _Piece) -> bool:
    has_year = len(run) > 2 and any(len(p.digits) == 4 for p in run[2:])
    return bool(piece.month and any(p.month for p in run)) or (has_year and bool(piece.month or len(run) > 3))


def _pieces(
    tokens: Tokens, index: int, run: tuple[_Piece, ...], today: date | None
) -> tuple[tuple[_Piece, ...], int]:
    token, end = tokens[index].lower(), index + 1
    following = tokens[end] if end < len(tokens) else ""
    if token in MONTHS and (
        token not in ("may", "mar") or run or _is_figure(following) or following in DATE_GLUE
    ):
        return (_Piece(month=MONTHS[token]),), end
    if token[0].isdigit():
        groups = token.rstrip("stndrh").replace(",", ".").split(".")
        if token == "2000" and following == "and" and _is_figure("".join(tokens[end + 1 : end + 2])):
            return (_Piece(token),), end + 1
        return tuple(_Piece(group[:12], ordinal=token[-1].isalpha()) for group in groups[:4]), end
    if token in ORDINALS:
        return (_Piece(str(ORDINALS[token]), ordinal=True),), end
    # "March twenty second" is the 22nd; "twenty" before any other word is a plain number.
    if token in TENS and ORDINALS.get(following, 10) < 10:
        return (_Piece(str(TENS[token] + ORDINALS[following]), ordinal=True),), end + 1
    if token in TENS and tokens[end : end + 2] == ("two", "thousand"):
        return (_Piece(str(TENS[token])),), end
    if token != "a" and not is_pronoun(tokens, index) and (number := cardinal(tokens, index)):
        return (_Piece(str(number[0])),), number[1]
    if today and token in STEPS_AWAY and following == "year":
        return (_Piece(str(today.year + STEPS_AWAY[token])),), end + 1
    if token in _DIGIT_LIKE and _stands_for_digit(token, run, following):
        return (_Piece(_DIGIT_LIKE[token]),), end
    return (), end


def _is_figure(token: str) -> bool:
    return bool(token) and (token[0].isdigit() or token in ORDINALS or cardinal((token,), 0) is not None)


def _stands_for_digit(token: str, run: tuple[_Piece, ...], following: str) -> bool:
    if token in ("oh", "o"):
        return _is_figure(following)
    if token == "or":
        return len(run) == 1 and not run[0].ordinal and _is_figure(following)
    ends_round_year = bool(run) and run[-1].digits.endswith("0") and following in ("", PAUSE)
    return ends_round_year or (
        len(run) < 2 and (token in ("won", "ate") or (bool(run) and _is_figure(following)))
    )


@text_cache(20_000)
def _dates(pieces: tuple[_Piece, ...], locale: Locale, latest: int) -> dict[str, float]:
    if len(pieces) > _MAX_PIECES:
        return {}
    found: dict[str, float] = {}
    named = next((i for i, piece in enumerate(pieces) if piece.month), None)
    for year, month, day, weight in _numeric(pieces, locale) if named is None else _worded(pieces, named):
        if year <= latest and _exists(year, month, day):
            value = f"{year or '????'}-{f'{month:02}' if month else '??'}-{f'{day:02}' if day else '??'}"
            found[value] = found.get(value, 0.0) + weight
    total = max(sum(found.values()), 0.3 if latest == _LATEST_YEAR else 0.15)
    return {value: p / total for value, p in sorted(found.items(), key=lambda item: -item[1])[:6]}


def _exists(year: int, month: int, day: int) -> bool:
    try:
        date(year or 2000, month or 1, day or 1)
    except ValueError:
        return False
    return True


def _worded(pieces: tuple[_Piece, ...], at: int) -> list[tuple[int, int, int, float]]:
    """Parses around a month that was named."""
    month, before = pieces[at].month, [p.digits for p in pieces[:at]]
    after = [p.digits for p in pieces[at + 1 :]]
    parses: list[tuple[int, int, int, float]] = []

    def add(day: str, rest: list[str], weight: float) -> None:
        if len(day) <= 2 and (not day or int(day)):
            parses.extend((year, month, int(day or 0), weight * p) for year, p in _years(rest))

    if before:
        add(before[-1], after, 1.0)
        if len(before) > 1 and before[-2] in ("20", "30") and len(before[-1]) == 1:
            add(before[-2][0] + before[-1], after, 3.0)
        if len(before[-1]) == 4 and after:
            add(after[0], before[-1:], 1.0)
    if after:
        add(after[0], after[1:], 0.3 if before else 1.0)
        if len(after) > 1 and len(after[1]) == 1 and after[0] in ("0", "20", "30"):
            add(after[0][0] + after[1], after[2:], 1.0)
        if not pieces[at + 1].ordinal:
            # "August twenty twenty six" names a month and a year more often than the 20th of August '26.
            add("", after, 0.1 if before else 3.0 if len("".join(after)) == 4 else 0.2)
    return parses


def _years(groups: list[str]) -> list[tuple[int, float]]:
    """Years that these groups of digits may be; year 0 where none can be made out."""
    joined = "".join(groups)
    if not groups:
        return [(0, 1.0)]
    if len(joined) == 4 and joined[:2] in ("18", "19", "20"):
        return [(int(joined), 1.0)]
    if len(joined) == 2:
        recent = 0.8 if int(joined) < 40 else 0.03
        return [(2000 + int(joined), recent * 0.8), (1900 + int(joined), (1 - recent) * 0.8)]
    if len(groups) == 2 and groups[0][:2] in ("19", "20") and len(groups[0]) == 4 and len(groups[1]) <= 2:
        year, tail = int(groups[0]), groups[1]
        if year % 10 ** len(tail) == 0:  # "1980 3" and "2000 and 12"
            return [(year + int(tail), 0.9), (year, 0.05)]
        if groups[0][2] == tail[0] and len(tail) == 2:  # "2020 21"
            return [(year // 100 * 100 + int(tail), 0.4), (year, 0.1)]
    return [(int(g), 0.2) for g in groups if len(g) == 4 and g[:2] in ("19", "20")] or [(0, 0.1)]


def _numeric(pieces: tuple[_Piece, ...], locale: Locale) -> list[tuple[int, int, int, float]]:
    """Every cut of the digits into day, month and year; cuts that follow the pauses weigh most."""
    groups = [piece.digits for piece in pieces]
    joined, pauses = "".join(groups), set(accumulate(map(len, groups)))
    if re.fullmatch(r"(19|20)\d\d( (0?[1-9]|[1-3]\d)){2}", " ".join(groups)):  # year first
        return [(int(groups[0]), int(groups[1]), int(groups[2]), 1.0)]
    if len(groups) == 1 and pieces[0].ordinal:
        return [(0, 0, int(joined), 1.0)]
    if len(groups) == 2 and len(joined) <= 4 and all(0 < int(group) < 32 for group in groups):
        month, day = map(int, groups[::-1] if locale == "en-GB" or pieces[0].ordinal else groups)
        return [(0, month, day, 1.0)]
    after_oh = {end for end, group in zip(accumulate(map(len, groups)), groups, strict=True) if group == "0"}
    parses = []
    day_first = locale == "en-GB" or pieces[0].ordinal
    for a, b in ((1, 2), (1, 3), (2, 3), (2, 4)):
        if b >= len(joined) or not int(joined[:a]) or not int(joined[a:b]):
            continue
        first, second = int(joined[:a]), int(joined[a:b])
        cuts = sorted({b, *(pause for pause in pauses if pause > b)})
        rest = [joined[start:end] for start, end in pairwise(cuts)]
        joins = sum(pause < b and pause != a for pause in pauses - after_oh)
        weight = (1 if a in pauses else 0.5) * (1 if b in pauses else 0.3) * 0.05**joins
        for year, p in _years(rest):
            if year:
                parses.append((year, second, first, weight * p * (1 if day_first else _SWAPPED)))
                parses.append((year, first, second, weight * p * (_SWAPPED if day_first else 1)))
    if len(groups[-1]) == 4 and groups[-1][:2] in ("19", "20"):
        parses.append((int(groups[-1]), 0, 0, 1.0 if len(groups) == 1 else 0.01))
    return parses
