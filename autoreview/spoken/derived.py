"""Values built from other fields: "the reference is my name and today's date"."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta

from autoreview.schema.forms import Form, Locale
from autoreview.spoken.words import MONTH_NAMES

_MY_NAME = re.compile(
    r"\bmy (?:first |full )?name\b,? (?:and|in|plus|with|followed|then|along|last)|\bmy name,? today"
)
_THE_DATE = re.compile(
    r"\b(?:and|plus|with|by) (?:today'?s|the|current) date\b|\bname\b.*\bdate\b|\bdate\b.*\bname\b"
)
_SOMETHING_ELSE = re.compile(r"\b(?:yesterday|tomorrow|birth|service|time|(?:can't|cannot|don't|do not) use)")
_LAYOUTS: dict[Locale, tuple[str, ...]] = {
    "en-US": (
        "{m:02}{d:02}{y}",
        "{m:02}{d:02}{yy:02}",
        "{m:02}/{d:02}/{y}",
        "{m}/{d}/{y}",
        "{y}-{m:02}-{d:02}",
    ),
    "en-GB": (
        "{d:02}{m:02}{y}",
        "{d:02}{m:02}{yy:02}",
        "{d:02}/{m:02}/{y}",
        "{d}/{m}/{y}",
        "{y}-{m:02}-{d:02}",
    ),
}
OTHER = "{other}"  # stands for a layout where a reference fits none
_US_EVENING = timedelta(hours=5)  # after midnight UTC it is still yesterday in every US time zone

# How such a value is written, however it is spaced or cased.
_MONTH = rf"(?:{'|'.join(name[:3] for name in MONTH_NAMES)})[a-z]*\.? ?"
_DAY, _YEAR = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:20)?\d\d"
_DATE = re.compile(
    rf"(?:{_DAY}\W?{_DAY}|{_MONTH}{_DAY}(?:st|nd|rd|th)?|{_DAY} ?{_MONTH})(?:\W{{0,2}}{_YEAR})?(?!\d)"
    rf"|20\d\d\W?{_DAY}\W?{_DAY}(?!\d)",
    re.IGNORECASE,
)
_LETTER = r"[^\W\d_]"
_NAME = rf"(?P<name>{_LETTER}(?:\D*{_LETTER})?)"
_NAME_THEN_MONTH = re.compile(rf"{_NAME}\W+{_MONTH}\d\d?(?!\d).*", re.IGNORECASE)
_NAME_THEN_FIGURES = re.compile(rf"{_NAME}\W*(?P<figures>\d.*)")
_FIGURES_THEN_NAME = re.compile(rf"\d[\d\W]*{_NAME}\W*")


def says_name_and_date(text: str) -> bool:
    text = text.lower().replace("’", "'")
    text = text[:400]
    return ("name" in text or "date" in text) and bool(_MY_NAME.search(text) or _THE_DATE.search(text))


def is_plain(words: str, value: str) -> bool:
    """Whether the words ask for just the name as it stands in `value` and the day of the call."""
    words = words.lower().replace("’", "'")
    first_name_only = "first name" in words and "last" not in words and "initial" not in words
    return not _SOMETHING_ELSE.search(words) and not (first_name_only and len(value.split()) > 2)


def source_field(form: Form, present: Iterable[str]) -> str | None:
    """The field that holds the speaker's own name."""
    names = [name for name in present if form.fields[name].kind == "name"]
    own = [name for name in names if any("your" in trigger.lower() for trigger in form.fields[name].triggers)]
    return next(iter(own or names)) if len(own or names) == 1 else None


def call_day(started_at: datetime | None, locale: Locale) -> date | None:
    """The speaker's "today". A UTC time says nothing of the speaker's zone, so the locale stands in."""
    if started_at is None:
        return None
    if locale == "en-US" and not started_at.utcoffset() and started_at.year > 1:
        return (started_at - _US_EVENING).date()
    return started_at.date()


def written_dates(day: date, locale: Locale) -> dict[str, str]:
    """The day in each layout that a reference may use, the customary one first."""
    return {
        layout: layout.format(d=day.day, m=day.month, y=day.year, yy=day.year % 100)
        for layout in _LAYOUTS[locale]
    }


def layout_of(value: str, day: date, locale: Locale) -> tuple[str, str] | None:
    """The name part and the layout, if `value` is a name followed by `day`."""
    match = _NAME_THEN_FIGURES.fullmatch(value.strip())
    if match is None:
        return None
    figures = re.sub(r"[\s\-]", "", match["figures"])
    layouts = (
        layout for layout, text in written_dates(day, locale).items() if text.replace("-", "") == figures
    )
    return next(((match["name"], layout) for layout in layouts), None)


def begins_with(value: str | None, name: str | None) -> bool:
    """Whether `value` is plainly `name` followed by a date."""
    found = re.match(rf"{_loosely(name)}\W*", value, re.IGNORECASE) if value and name else None
    return bool(found and found[0] and _DATE.match(found.string, found.end()))


def with_name(value: str, name: str, former_names: Iterable[str] = ()) -> str | None:
    """`value` with `name` beside its date, in the style of the name that was there. None if it has none."""
    if begins_with(value, name):
        return value
    patterns = [rf"(?<!{_LETTER})(?P<name>{_loosely(old)})(?=\W*(?:\d|{_MONTH}\d|$))" for old in former_names]
    matches = [
        *(re.search(pattern, value, re.IGNORECASE) for pattern in patterns),
        *(pattern.fullmatch(value) for pattern in (_NAME_THEN_MONTH, _NAME_THEN_FIGURES, _FIGURES_THEN_NAME)),
    ]
    if not (found := next((match for match in matches if match and match["name"]), None)):
        return None
    old, before, after = found["name"], value[: found.start("name")], value[found.end("name") :]
    if " " not in value:
        name = name.replace(" ", "-" if "-" in old else "")
    return before + (name.upper() if old.isupper() else name.lower() if old.islower() else name) + after


def _loosely(name: str) -> str:
    return r"\W*".join(re.findall(_LETTER, name))
