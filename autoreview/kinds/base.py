"""What the engine asks of a kind. Only `family`, `normalize` and `read` have no default."""

import re
import unicodedata
from abc import ABC, abstractmethod

from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition, Locale
from autoreview.spoken.facets import GENERAL, Jargon
from autoreview.spoken.numbers import teens_and_tens
from autoreview.spoken.readings import Asking, Reading
from autoreview.spoken.sounds import Register
from autoreview.spoken.tokens import Tokens

GAPS = re.compile(r"[\s\-‐-―−]+")


class Kind(ABC):
    family: int  # all that the verifier is told of the kind; those that are misheard alike share one
    register: Register | None = None  # for a kind that is heard character by character, rather than whole
    jargon: Jargon = GENERAL  # the words that say whose such a value is
    written_as: str | None = None  # the format, as a language model is told it
    keeps_spelling = False  # a suggestion equal to the live value keeps its dashes, accents and capitals
    identifies = False  # it stands for someone or something, so reviewers are told if it was seen before
    closed = False  # one of a few words
    yes_or_no = False  # "yes" answers the question, and does not agree to a read-back
    free_text = False  # two hearings seldom match to the letter, so a later one overrules nothing
    alphanumeric = False  # any letters, digits and marks, and perhaps a name and a date

    @property
    def is_name(self) -> bool:
        return self.register == "name"

    # As it is written.

    @abstractmethod
    def normalize(self, text: str, definition: FieldDefinition, locale: Locale) -> str:
        """The canonical form of tidy text that is not empty; raises `InputError` saying what to type."""

    def simplify(self, value: str) -> str:
        """A canonical value without what makes no difference."""
        return value.casefold()

    def pattern_forms(self, value: str) -> list[str]:
        """The ways to write a canonical value, any of which may fit the field's pattern."""
        return [value]

    def canonical(self, text: str, definition: FieldDefinition, locale: Locale) -> str:
        if not (text := _tidy(text)):
            raise InputError("Type a value.")
        return self.normalize(text, definition, locale)

    def key(self, text: str, definition: FieldDefinition, locale: Locale) -> str:
        """Equal for values that the kind treats as equal. A malformed value equals only itself."""
        try:
            return self.simplify(self.canonical(text, definition, locale))
        except InputError:
            return self.simplify(_tidy(text))

    # As it is spoken.

    @abstractmethod
    def read(self, text: str, tokens: Tokens, asking: Asking) -> Reading:
        """The audible values in one alternative, which is given both as text and as tokens."""

    def to_audible(self, value: str, definition: FieldDefinition, locale: Locale) -> str:
        """What `read` gives for a written value that is said clearly."""
        return self.key(value, definition, locale)

    def from_audible(self, audible: str, definition: FieldDefinition, locale: Locale) -> str:
        return audible

    # As it is misheard, if it is heard whole. The values are audible ones.

    stray_chance = 2e-3  # that an attempt holds nothing like the value

    def candidates(self, heard: list[str]) -> list[str]:
        """The values to weigh, given one or more readings, best first."""
        return heard

    def chance_misheard(self, value: str, heard: str) -> float:
        return 0.05 if value in teens_and_tens(heard) else 0.0

    def log_chance(self, value: str) -> float:
        """Of a value that history has not seen."""
        return -1.0 if self.closed else -5.0

    def parts(self, value: str) -> list[str]:
        """Those that different attempts may supply. One that was not said holds a question mark."""
        return [value]

    # As it is misheard, if its register is "code".

    def usual_shapes(self, locale: Locale) -> list[str]:
        """To try where history knows none: `#` is a digit, and `@` a letter."""
        return []

    def is_whole(self, written: str) -> bool:
        """Whether what `from_audible` made of some characters can be a value at all."""
        return True


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).replace("’", "'").split())
