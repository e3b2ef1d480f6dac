"""A person's name."""

import re

from autoreview.kinds.base import Kind
from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition, Locale
from autoreview.spoken.fillers import read_past_fillers
from autoreview.spoken.names import read_name
from autoreview.spoken.readings import Asking, Reading
from autoreview.spoken.tokens import Tokens, fold


class Name(Kind):
    family = 1
    register = "name"
    written_as = "the name as spelled"
    keeps_spelling = True
    identifies = True
    gap = 12
    fringe = 0.02
    margin = 10
    comes_in_parts = True

    def normalize(self, text: str, definition: FieldDefinition, locale: Locale) -> str:
        if not re.fullmatch(r"[^\W\d_](?:[^\W\d_]|[ .,'\-])*", text):
            raise InputError("A name holds letters, with spaces, hyphens or apostrophes between.")
        return text.title() if text.islower() or text.isupper() else text

    def simplify(self, value: str) -> str:
        return re.sub(r"[\s.,]", "", value).casefold()

    def read(self, text: str, tokens: Tokens, asking: Asking) -> Reading:
        return read_past_fillers(read_name, tokens, asking)

    def to_audible(self, value: str, definition: FieldDefinition, locale: Locale) -> str:
        parts = re.sub(r"[^A-Z ]", "", re.sub(r"[-.,]", " ", fold(value).upper())).split()
        return " ".join(parts[1:] if len(parts) > 1 and parts[0] == "DR" else parts)  # no title is read

    def from_audible(self, audible: str, definition: FieldDefinition, locale: Locale) -> str:
        return re.sub(r"\bMc([a-z])", lambda match: f"Mc{match[1].upper()}", audible.title())


KIND = Name()
