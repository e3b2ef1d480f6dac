"""A phone number, written with its country code and heard without it."""

import re

from autoreview.kinds.base import Kind
from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition, Locale
from autoreview.spoken.codes import read_phone
from autoreview.spoken.fillers import read_past_fillers
from autoreview.spoken.readings import Asking, Reading
from autoreview.spoken.tokens import Tokens

DIALLING_CODE: dict[Locale, str] = {"en-US": "1", "en-GB": "44"}


class Phone(Kind):
    family = 0
    register = "code"
    identifies = True
    gap = 3
    margin = 4
    comes_in_parts = True

    def normalize(self, text: str, definition: FieldDefinition, locale: Locale) -> str:
        digits = re.sub(r"\D", "", text.replace("(0)", ""))
        if re.fullmatch(r"\+?[\d ().\-‐-―]+", text):
            if text.startswith("+") and 8 <= len(digits) <= 15:
                return f"+{digits}"
            national = re.fullmatch(r"1?(\d{10})" if locale == "en-US" else r"(?:0|44)(\d{9,10})", digits)
            if national:
                return f"+{DIALLING_CODE[locale]}{national[1]}"
        raise InputError("Type the whole number with its area code, or start with + and the country code.")

    def read(self, text: str, tokens: Tokens, asking: Asking) -> Reading:
        return read_past_fillers(read_phone, tokens, asking)

    def to_audible(self, value: str, definition: FieldDefinition, locale: Locale) -> str:
        home, trunk = f"+{DIALLING_CODE[locale]}", "" if locale == "en-US" else "0"
        return re.sub(r"[^0-9]", "", self.key(value, definition, locale).replace(home, trunk))

    def from_audible(self, audible: str, definition: FieldDefinition, locale: Locale) -> str:
        return self.key(audible, definition, locale)

    def usual_shapes(self, locale: Locale) -> list[str]:
        return ["#" * (10 if locale == "en-US" else 11)]

    def is_whole(self, written: str) -> bool:
        return written.startswith("+")


KIND = Phone()
