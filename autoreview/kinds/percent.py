"""A percentage, from 0 to 100."""

import re
from decimal import Decimal

from autoreview.kinds.number import Number, parse_figure
from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition, Locale
from autoreview.spoken.numbers import plain_number
from autoreview.spoken.readings import Reading, Role


class Percent(Number):
    unit = "percent"
    roles = (Role.VALUE, Role.OTHER_SHARE, Role.ZERO)
    written_as = "a number"

    def normalize(self, text: str, definition: FieldDefinition, locale: Locale) -> str:
        share = parse_figure(text.rstrip("% "), "20 or 12.5")
        if share > 100:
            raise InputError("A percentage is at most 100.")
        return plain_number(share)

    def usual_help(self, label: str) -> str:
        is_members = re.search(r"co-? ?insurance", label) and not re.search(r"plan|insurer|payer", label)
        return "The member's share." if is_members else ""

    def other_share(self, reading: Reading) -> dict[str, float]:
        return {plain_number(100 - Decimal(value)): share for value, share in reading.values.items()}


KIND = Percent()
