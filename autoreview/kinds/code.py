"""Identifiers of letters and digits: member ids, group numbers, references."""

import re

from autoreview.kinds.base import GAPS, Kind
from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition, Locale
from autoreview.spoken.codes import read_code
from autoreview.spoken.fillers import read_past_fillers
from autoreview.spoken.readings import Asking, Reading
from autoreview.spoken.tokens import Tokens, fold


class Code(Kind):
    family = 0
    register = "code"
    written_as = "capital letters and digits"
    keeps_spelling = True
    identifies = True
    alphanumeric = True
    gap = 3
    margin = 4
    comes_in_parts = True

    def normalize(self, text: str, definition: FieldDefinition, locale: Locale) -> str:
        if not re.fullmatch(r"[\w ./'\-‐-―]+", text) or not re.search(r"[^\W_]", text):
            raise InputError("A code holds letters and digits, with spaces, dashes, dots or slashes between.")
        # A reference such as "Jane T 06242026" keeps the capitals of its name.
        return text if re.match(r"[A-Z][a-z]", text) else text.upper()

    def simplify(self, value: str) -> str:
        return GAPS.sub("", value).upper()

    def pattern_forms(self, value: str) -> list[str]:
        return [value, self.simplify(value)]

    def read(self, text: str, tokens: Tokens, asking: Asking) -> Reading:
        return read_past_fillers(read_code, tokens, asking)

    def to_audible(self, value: str, definition: FieldDefinition, locale: Locale) -> str:
        return re.sub(r"[^A-Z0-9]", "", fold(value).upper())


KIND = Code()
