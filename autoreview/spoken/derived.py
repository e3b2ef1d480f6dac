"""Values built from other fields: "the reference is my name and today's date"."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta

from autoreview.schema.forms import Form, Locale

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
OTHERWISE = "The speaker built it from a name and a date in a way that needs a person"
OTHER = "{other}"  # stands for a layout where a reference fits none
_US_EVENING = timedelta(hours=5)  # after midnight UTC it is still yesterday in every US time zone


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
    match = re.fullmatch(r"(\D+?)[\s\-]*(\d[\d/\s\-]*)", value)
    if match is None:
        return None
    figures = re.sub(r"[\s\-]", "", match[2])
    layouts = (
        layout for layout, text in written_dates(day, locale).items() if text.replace("-", "") == figures
    )
    return next(((match[1], layout) for layout in layouts), None)
