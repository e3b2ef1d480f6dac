"""An amount of money, written 1500.00."""

import re

from autoreview.kinds.number import UNLIMITED, Number, is_unlimited, parse_figure
from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition, Locale


class Money(Number):
    unit = "money"
    written_as = "a number such as 25.00"

    def normalize(self, text: str, definition: FieldDefinition, locale: Locale) -> str:
        if is_unlimited(text):
            return UNLIMITED
        amount = parse_figure(text.lstrip("$£ "), "25.00 or 1,500")
        if re.search(r"\.\d{3}$", text) or amount != round(amount, 2):  # 1.500 may mean 1,500
            raise InputError("An amount has at most two decimal places.")
        return f"{amount:.2f}"

    def log_chance(self, value: str) -> float:
        return -5.0 if value.endswith(("0.00", "5.00")) else -7.0


KIND = Money()
