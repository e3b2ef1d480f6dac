"""A percentage, from 0 to 100."""

from autoreview.kinds.number import Number, parse_figure
from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition, Locale
from autoreview.spoken import facets
from autoreview.spoken.numbers import plain_number


class Percent(Number):
    unit = "percent"
    jargon = facets.SHARES
    written_as = "a number"

    def normalize(self, text: str, definition: FieldDefinition, locale: Locale) -> str:
        share = parse_figure(text.rstrip("% "), "20 or 12.5")
        if share > 100:
            raise InputError("A percentage is at most 100.")
        return plain_number(share)


KIND = Percent()
