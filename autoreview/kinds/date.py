"""A day of the calendar, written 2026-01-31."""

import re
from datetime import date, datetime
from itertools import product

from autoreview.kinds.base import Kind
from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition, Locale
from autoreview.spoken.dates import read_date
from autoreview.spoken.fillers import read_past_fillers
from autoreview.spoken.numbers import sound_alike
from autoreview.spoken.readings import Asking, Reading
from autoreview.spoken.tokens import Tokens

_UNSAID = (0.02, 0.08, 0.03)  # the chance of a year, month and day, where the speaker gave none
_WHOLE = re.compile(r"\d{4}-\d\d-\d\d")


class Date(Kind):
    family = 2
    written_as = "YYYY-MM-DD"
    stray_chance = 1e-5
    gap = 2
    margin = 3
    has_dashes = True

    def normalize(self, text: str, definition: FieldDefinition, locale: Locale) -> str:
        if re.fullmatch(r"\d{4}-\d\d-\d\d([T ]00:00(:00(\.0+)?)?Z?)?", text):
            try:
                return _plausible(date.fromisoformat(text[:10]))
            except ValueError:
                raise InputError("There is no such date.") from None
        words = " ".join(
            re.findall(r"[a-z]+|\d+", re.sub(r"(?<=\d)(st|nd|rd|th)\b|\bof\b", "", text.lower()))
        )
        numeric = "%m %d %Y" if locale == "en-US" else "%d %m %Y"
        if re.fullmatch(r"\d{8}", words):
            words = f"{words[:2]} {words[2:4]} {words[4:]}"
        for layout in (numeric, "%Y %m %d", "%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y"):
            try:
                return _plausible(datetime.strptime(words.replace("sept ", "sep "), layout).date())
            except ValueError:
                continue
        example = "01/31/2026" if locale == "en-US" else "31/01/2026"
        raise InputError(f"Type a real date with a four-digit year, such as 2026-01-31 or {example}.")

    def read(self, text: str, tokens: Tokens, asking: Asking) -> Reading:
        return read_past_fillers(read_date, tokens, asking)

    def resembles(self, value: str, heard: str) -> bool:
        pairs = zip(self.parts(value), self.parts(heard), strict=False)
        return sum(part != other and "?" not in other for part, other in pairs) <= 1

    def candidates(self, heard: list[str]) -> list[str]:
        """Also dates made of a year, month and day that were each heard, though never together."""
        columns = zip(*map(self.parts, heard), strict=True)
        choices = [list(dict.fromkeys(part for part in column if "?" not in part))[:2] for column in columns]
        combined = filter(_exists, map("-".join, product(*choices)))
        return [*(value for value in heard if "?" not in value), *combined]

    def chance_misheard(self, value: str, heard: str) -> float:
        if not _WHOLE.fullmatch(value):
            return 0.0
        chance = 1.0
        for said, got, unsaid in zip(self.parts(value), self.parts(heard), _UNSAID, strict=True):
            if said != got:
                chance *= (
                    unsaid if "?" in got else 0.03 if sound_alike(int(said[-2:]), int(got[-2:])) else 0.004
                )
        return chance

    def log_chance(self, value: str) -> float:
        return -10.0 if "1900" <= value < "2060" else -16.0

    def parts(self, value: str) -> list[str]:
        return value.split("-")


def _plausible(day: date) -> str:
    if day.year < 1800:
        raise ValueError("a slip in the year")
    return day.isoformat()


def _exists(value: str) -> bool:
    try:
        date.fromisoformat(value)
    except ValueError:
        return False
    return True


KIND = Date()
