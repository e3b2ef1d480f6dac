"""One of the field's own choices."""

from autoreview.kinds.base import GAPS, Kind
from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition, Locale
from autoreview.spoken.fillers import read_past_fillers
from autoreview.spoken.phrases import read_choice
from autoreview.spoken.readings import Asking, Reading
from autoreview.spoken.tokens import Tokens


class Choice(Kind):
    family = 9
    closed = True
    gap = 1
    margin = 0

    def normalize(self, text: str, definition: FieldDefinition, locale: Locale) -> str:
        for simplify in (str.casefold, lambda words: GAPS.sub("", words).casefold()):
            for choice in definition.choices:
                if simplify(choice) == simplify(text):
                    return choice
        raise InputError(f"Choose one of: {', '.join(definition.choices)}.")

    def read(self, text: str, tokens: Tokens, asking: Asking) -> Reading:
        return read_past_fillers(read_choice, tokens, asking)

    def to_audible(self, value: str, definition: FieldDefinition, locale: Locale) -> str:
        key = self.key(value, definition, locale)
        return next((c for c in definition.choices if self.key(c, definition, locale) == key), value)


KIND = Choice()
