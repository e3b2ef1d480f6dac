"""Values made of a name and a date, such as a reference number, however they are spaced or cased."""

import re
from collections.abc import Iterable

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? ?"
_DAY, _YEAR = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:20)?\d\d"
_DATE = re.compile(
    rf"(?:{_DAY}\W?{_DAY}|{_MONTH}{_DAY}(?:st|nd|rd|th)?|{_DAY} ?{_MONTH})(?:\W{{0,2}}{_YEAR})?(?!\d)"
    rf"|20\d\d\W?{_DAY}\W?{_DAY}(?!\d)",
    re.IGNORECASE,
)
_LETTERS = r"[^\W\d_]"
_NAME = rf"{_LETTERS}(?:\D*{_LETTERS})?"
_NAME_BESIDE_DATE = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?P<name>{_NAME})\W+{_MONTH}\d\d?(?!\d).*",
        rf"(?P<name>{_NAME})\W*\d.*",
        rf"\d[\d\W]*(?P<name>{_NAME})\W*",
    )
]


def begins_with(value: str | None, name: str | None) -> bool:
    """Whether `value` is plainly `name` followed by a date."""
    found = re.match(rf"{_loosely(name)}\W*", value, re.IGNORECASE) if value and name else None
    return bool(found and found[0] and _DATE.match(found.string, found.end()))


def with_name(value: str, name: str, former_names: Iterable[str] = ()) -> str | None:
    """`value` with `name` beside its date, in the style of the name that was there. None if it has none."""
    if begins_with(value, name):
        return value
    patterns = [
        rf"(?<!{_LETTERS})(?P<name>{_loosely(old)})(?=\W*(?:\d|{_MONTH}\d|$))" for old in former_names
    ]
    matches = [
        *(re.search(pattern, value, re.IGNORECASE) for pattern in patterns),
        *(pattern.fullmatch(value) for pattern in _NAME_BESIDE_DATE),
    ]
    if not (found := next((match for match in matches if match and match["name"]), None)):
        return None
    old, before, after = found["name"], value[: found.start("name")], value[found.end("name") :]
    if " " not in value:
        name = name.replace(" ", "-" if "-" in old else "")
    return before + (name.upper() if old.isupper() else name.lower() if old.islower() else name) + after


def _loosely(name: str) -> str:
    return r"\W*".join(re.findall(_LETTERS, name))
