"""What the engine asks of a kind. Only `family`, `normalize` and `read` have no default."""

import re
import unicodedata
from abc import ABC, abstractmethod

from rapidfuzz.distance import Indel

from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition, Locale
from autoreview.spoken.numbers import teens_and_tens
from autoreview.spoken.readings import Asking, Reading, Role
from autoreview.spoken.sounds import Register
from autoreview.spoken.tokens import Tokens

GAPS = re.compile(r"[\s\-‐-―−]+")


class Kind(ABC):
    family: int  # all that the verifier is told of the kind; those that are misheard alike share one
    register: Register | None = None  # for a kind that is heard character by character, rather than whole
    written_as: str | None = None  # the format, as a language model is told it
    keeps_spelling = False  # a suggestion equal to the live value keeps its dashes, accents and capitals
    identifies = False  # it stands for someone or something, so reviewers are told if it was seen before
    closed = False  # one of a few words
    free_text = False  # its grammar takes the text rather than the tokens, and two hearings seldom match
    alphanumeric = False  # any letters, digits and marks, and perhaps a name and a date

    # How the reader's marks on words become a passage.
    roles: tuple[Role, ...] = (Role.VALUE,)  # those in which a word can give such a value
    gap = 0  # unmarked pieces that may lie inside a value
    fringe = 0.1  # a word beside it may be part of it if it has this share of the strongest word's mark
    margin = 2  # unmarked tokens on each side that the grammar sees
    runs_on: re.Pattern[str] | None = None  # tokens after a passage that are part of it, marked or not
    has_dashes = False  # figures that dashes join to a passage are part of it
    comes_in_parts = False  # a later turn may go on with it
    verbatim = False  # it is suggested as the transcript writes it

    @property
    def is_name(self) -> bool:
        return self.register == "name"

    @property
    def is_garbled_easily(self) -> bool:
        """Whether two tries at one value may have nothing in common."""
        return bool(self.register) or self.stray_chance < 1e-4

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

    def usual_help(self, label: str) -> str:
        """What a field with this label and no help is taken to mean."""
        return ""

    def implied(self, role: Role) -> str | None:
        """The audible value that words in this role give, whatever they read as."""
        return None

    def other_share(self, reading: Reading) -> dict[str, float]:
        return {}

    def resembles(self, value: str, heard: str) -> bool:
        """Whether words that read as `heard` may be a try at saying `value`."""
        if self.register or self.free_text:
            return Indel.normalized_similarity(value, heard) >= 0.45
        return value in teens_and_tens(heard)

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

    def is_complete(self, value: str) -> bool:
        return not any(part.startswith("?") for part in self.parts(value))

    # As it is misheard, if its register is "code".

    def usual_shapes(self, locale: Locale) -> list[str]:
        """To try where history knows none: `#` is a digit, and `@` a letter."""
        return []

    def is_whole(self, written: str) -> bool:
        """Whether what `from_audible` made of some characters can be a value at all."""
        return True


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).replace("’", "'").split())
