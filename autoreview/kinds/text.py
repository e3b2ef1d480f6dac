"""Free text, such as an employer's name."""

from rapidfuzz.distance import Indel

from autoreview.kinds.base import Kind
from autoreview.schema.forms import FieldDefinition, Locale
from autoreview.spoken.fillers import read_past_fillers
from autoreview.spoken.phrases import read_text, text_key
from autoreview.spoken.readings import Asking, Reading
from autoreview.spoken.tokens import Tokens, tokenize


class Text(Kind):
    family = 10
    keeps_spelling = True
    free_text = True
    gap = 1
    margin = 0
    verbatim = True

    def normalize(self, text: str, definition: FieldDefinition, locale: Locale) -> str:
        return text

    def read(self, text: str, tokens: Tokens, asking: Asking) -> Reading:
        return read_past_fillers(read_text, tokens, asking)

    def to_audible(self, value: str, definition: FieldDefinition, locale: Locale) -> str:
        return text_key(tokenize(value))

    def chance_misheard(self, value: str, heard: str) -> float:
        return chance_of_slips(value, heard)


def chance_of_slips(value: str, heard: str) -> float:
    return float(0.05 ** Indel.distance(value, heard))


KIND = Text()
