"""An email address."""

import re

from autoreview.kinds.base import Kind
from autoreview.kinds.text import chance_of_slips
from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition, Locale
from autoreview.spoken.emails import read_email
from autoreview.spoken.readings import Asking, Reading
from autoreview.spoken.tokens import Tokens


class Email(Kind):
    family = 8
    identifies = True
    free_text = True
    gap = 4
    margin = 6

    def normalize(self, text: str, definition: FieldDefinition, locale: Locale) -> str:
        if not re.fullmatch(r"[\w.+'%\-]+@[\w\-]+(\.[\w\-]+)+", text):
            raise InputError("Type an address such as name@example.org.")
        return text.lower()

    def read(self, text: str, tokens: Tokens, asking: Asking) -> Reading:
        return read_email(text, asking)

    def chance_misheard(self, value: str, heard: str) -> float:
        return chance_of_slips(value, heard)


KIND = Email()
