"""Undoes what spreadsheets do to values, and refuses what cannot be undone."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal

from dateutil import parser as date_parser

from autoreview.formats.sheets.centuries import is_birthday, with_century
from autoreview.kinds import kind_of
from autoreview.kinds.values import normalize
from autoreview.schema import patterns
from autoreview.schema.calls import MAX_VALUE_CHARS
from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition, Form, Locale
from autoreview.spoken.numbers import plain_number

EMPTY = {"", "NULL", "null", "NaN", "nan", "#N/A", "\\N", "<NA>"}
DOUBTFUL = {"n/a", "na", "none", "-", "--", "–", "—", "?"}
# What people write in a gold column about the live value. The second kind may be a text's own value.
REMARKS = {
    *("ok", "okay", "o.k", "same", "same as live", "as is", "no change", "unchanged", "match", "matches"),
    *("correct", "right", "confirmed", "verified", "checked", "wrong", "incorrect", "tbd", "✓", "✔", "✅"),
}
TICKS = {"yes", "no", "y", "n", "x", "true", "false", "good", "fine", "bad", "done", "approved", "pending"}
NUMERIC_KINDS = {"money", "percent", "number"}

_UNSEEN = str.maketrans("\xa0\u202f", "  ", "\u200b\ufeff\u2060")  # from text copied off web pages
_NUMERIC_DATE = re.compile(r"(\d\d?) ?[/.\-] ?(\d\d?) ?[/.\-] ?(\d{4}|\d\d)(?!\d)")
_MIDNIGHT = re.compile(r"[T ]+(0?0:00(:00(\.0+)?)?|12:00(:00)? ?AM)(Z|\+00:?00)?$", re.IGNORECASE)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ", re.IGNORECASE)
_FLOAT = re.compile(r"([1-9]\d*)\.0+")  # a whole number from a column that also has empty cells
_SCIENTIFIC = re.compile(r"\d([.,]\d+)?E\+\d\d", re.IGNORECASE)
_FORMULA_ERROR = re.compile(r"#(REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!|#{2,})")


def unwrap(cell: str) -> str:
    """The text without the `="…"` or apostrophe that kept a spreadsheet from taking it for a number."""
    if not cell.isascii():
        cell = cell.translate(_UNSEEN).strip()
    if cell in EMPTY:
        return ""
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1]
    return cell[1:] if cell[0] == "'" and re.match(r"'[\d=+\-@]", cell) else cell


def identifier(cell: str) -> str:
    if _SCIENTIFIC.fullmatch(cell):
        raise InputError("a spreadsheet has rounded it to scientific notation; format the column as text")
    return cell


@dataclass
class CellReader:
    """Reads the cells of one sheet, whose dates are taken to be written all in one order."""

    form: Form | None
    comma_decimals: bool = False
    orders: set[Locale] = field(default_factory=set)
    assumed_order: bool = False

    def observe_dates(self, cells: Iterable[str]) -> None:
        for date in filter(None, map(_NUMERIC_DATE.match, cells)):
            if int(date[1]) > 12 >= int(date[2]):
                self.orders.add("en-GB")
            elif int(date[2]) > 12 >= int(date[1]):
                self.orders.add("en-US")

    def definition(self, name: str) -> FieldDefinition | None:
        return self.form.definition(name) or self.form.fields.get(name) if self.form else None

    def value(self, cell: str, name: str, *, gold: bool) -> str | None:
        """A live value that is not of its kind stays as it is, for review; such a gold value is refused."""
        _check_length(cell)
        definition = self.definition(name)
        kind = definition.kind if definition else None
        if definition and cell.casefold() in map(str.casefold, definition.choices):
            return cell
        if cell.casefold().replace("_", " ") == "not given":
            return None
        if _FORMULA_ERROR.fullmatch(cell):
            raise InputError("the cell holds a formula's error")
        if cell.casefold() in DOUBTFUL and not (
            definition and kind_of(definition).keeps_spelling and cell.isalpha()
        ):
            if gold:
                raise InputError('write "not given" if the call never gave it, or nothing if nobody checked')
            return None
        if gold and _is_remark(cell, definition):
            raise InputError("this is a remark on the live value; write the right value itself")
        if definition is None or kind not in {"date", "boolean", *NUMERIC_KINDS}:
            return self._text(cell, definition)
        tidy, locale = self._tidy(cell, name, definition)
        try:
            return normalize(tidy, definition.model_copy(update={"pattern": None}), locale)
        except InputError:
            if gold:
                raise
            return cell

    def _text(self, cell: str, definition: FieldDefinition | None) -> str:
        kind = definition.kind if definition else None
        whole = _FLOAT.fullmatch(cell)
        if whole and kind in ("code", "phone", "choice") and not _is_prescribed(cell, definition):
            return whole[1]
        if kind == "code" and cell.endswith("T00:00:00"):
            raise InputError("a spreadsheet has turned the code into a date; format the column as text")
        return identifier(cell).removesuffix("T00:00:00")

    def _tidy(self, cell: str, name: str, definition: FieldDefinition) -> tuple[str, Locale]:
        if definition.kind == "date":
            day = _WEEKDAY.sub("", _MIDNIGHT.sub("", cell))
            day = with_century(day, datetime.now(UTC).date(), is_birthday=is_birthday(name, definition))
            return day, self._order(day)
        if definition.kind == "boolean":
            return {"1": "yes", "0": "no"}.get(cell, cell), "en-US"
        return self._figure(cell, is_money=definition.kind == "money"), "en-US"

    def _figure(self, cell: str, *, is_money: bool) -> str:
        if re.fullmatch(r"\d([.,]\d+)?E[+-]0?[0-3]", cell, re.IGNORECASE) and _is_exact(cell):
            return plain_number(Decimal(cell.replace(",", ".")))
        figure = re.sub(r"[\s'’$£%]|USD|GBP", "", identifier(cell))
        if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", figure) and (
            self.comma_decimals or (is_money and "." in figure)
        ):
            raise InputError("the mark before the last three digits may be a decimal one or not; remove it")
        if re.fullmatch(r"(\d+|\d{1,3}(\.\d{3})+),(\d\d?|\d{4,})|0,\d+|\d{1,3}(\.\d{3}){2,}", figure):
            return figure.replace(".", "").replace(",", ".")
        return figure

    def _order(self, cell: str) -> Locale:
        """The locale whose order of day and month this date is in."""
        if re.fullmatch(r"\d{5}([.,]\d+)?", cell):
            raise InputError("this is a spreadsheet's day number; format the column as a date")
        date = _NUMERIC_DATE.match(cell)
        if date is None:
            return self.form.locale if self.form else "en-US"
        first, second = int(date[1]), int(date[2])
        if first > 12 or second > 12 or first == second:
            return "en-GB" if first > 12 else "en-US"
        if len(self.orders) == 1:
            return next(iter(self.orders))
        foreign = self.comma_decimals or "." in date[0]
        if not self.orders and self.form and (self.form.locale == "en-GB" or not foreign):
            self.assumed_order = True
            return self.form.locale
        raise InputError("the day and the month could be either way round; write dates as 2026-01-31")

    def moment(self, cell: str) -> datetime:
        _check_length(cell)
        if re.fullmatch(r"\d{10}(\d{3})?", cell):
            return datetime.fromtimestamp(int(cell[:10]), UTC)
        cell = with_century(cell, datetime.now(UTC).date())
        day_first = self._order(cell) == "en-GB" and bool(_NUMERIC_DATE.match(cell))
        try:
            # Two defaults show whether a part of the date was missing.
            first, second = (
                date_parser.parse(
                    cell, default=datetime(year, year - 2000, year - 2000), dayfirst=day_first, tzinfos=_zone
                )
                for year in (2001, 2003)
            )
        except (ValueError, ArithmeticError):
            first = second = None
        if first is None or first != second:
            raise InputError("not a date and time; write it as 2026-01-31T15:04:00-05:00")
        return first


def _is_remark(cell: str, definition: FieldDefinition | None) -> bool:
    words = cell.casefold().rstrip(".!\ufe0f")
    is_tick = words in TICKS and definition is not None and definition.kind not in ("boolean", "text")
    return (words in REMARKS or is_tick) and not _is_prescribed(cell, definition)


def _is_prescribed(cell: str, definition: FieldDefinition | None) -> bool:
    """Whether the field's own pattern asks for just this, as for the state OK or the code 250.0."""
    return bool(definition and definition.pattern and patterns.matches(definition.pattern, cell))


def _check_length(cell: str) -> None:
    if len(cell) > MAX_VALUE_CHARS:
        raise InputError(f"a value has at most {MAX_VALUE_CHARS:,} characters")


def _is_exact(scientific: str) -> bool:
    """Whether the figure shows its units digit, and so cannot have been rounded to tens."""
    return int(Decimal(scientific.replace(",", ".")).as_tuple().exponent) <= 0


def _zone(name: str | None, offset_s: int | None) -> int | None:
    if name and offset_s is None:
        raise ValueError("a zone's abbreviation is ambiguous")
    return offset_s


def number(cell: str) -> float:
    """A plain figure, a percentage, or seconds written as `1:02.5`."""
    try:
        parts = [
            float(part) for part in cell.removesuffix("%").removesuffix("s").replace(",", ".").split(":")
        ]
    except ValueError:
        raise InputError("not a number") from None
    total = sum(part * 60**place for place, part in enumerate(reversed(parts[-3:])))
    return round(total / 100 if cell.endswith("%") else total, 6)
