"""What the reader is asked about a field, and the roles that it can give a word in reply."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from autoreview.kinds import kind_of
from autoreview.link.pieces import Ints, Pieces
from autoreview.schema.forms import FieldDefinition
from autoreview.spoken.readings import Role
from autoreview.spoken.tokens import plain_words

# The kinds that the shipped weights know. Any other is read as text.
KINDS = (
    *("text", "code", "name", "date", "boolean", "money"),
    *("percent", "number", "phone", "email", "choice", "address"),
)
PLACES = 10
_LONGEST_PHRASE = 40
_CHOICES_TOLD = 8


@dataclass(frozen=True)
class Query:
    description: str
    kind: str
    choices: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()  # of every row, if the field is in a group
    row: int = 0
    expected: bool = True  # the bot reported the field, so a faint sign of it is worth reading

    @property
    def wording(self) -> str:
        return self.description + (f"; {' / '.join(self.choices[:_CHOICES_TOLD])}" if self.choices else "")

    @property
    def traits(self) -> tuple[int, int]:
        """Its kind, and the place of its row: none, the only one, or the nth, last or not."""
        is_last = self.row == len(self.keys) - 1
        place = 0 if not self.keys else 1 if len(self.keys) == 1 else 2 + 2 * min(self.row, 3) + is_last
        return KINDS.index(self.kind) if self.kind in KINDS else 0, place


@lru_cache(maxsize=4_000)
def description_of(label: str, definition: FieldDefinition, question: str) -> str:
    """The label with any qualifiers that add to it, and the help.

    The bot's question explains a bare name, and says which amount a bare "Copay" is.
    """
    words = set(plain_words(label).split())
    qualifiers = [phrase for phrase in definition.qualifiers if _adds_to(words, phrase)]
    meaning = definition.help or kind_of(definition).usual_help(label.lower())
    hints = [] if definition.label else [question] if question else definition.triggers[:1]
    is_bare_amount = Role.ZERO in kind_of(definition).roles and not definition.qualifiers
    if (
        is_bare_amount
        and definition.triggers
        and len(words) == 1
        and words < set(plain_words(question).split())
    ):
        hints = [question]
    return ". ".join(filter(None, [", ".join([label, *qualifiers]), *hints, meaning]))


def _adds_to(words: set[str], phrase: str) -> bool:
    return not words.issuperset(set(plain_words(phrase).split()) - {"for", "the", "of", "a"})


@lru_cache(maxsize=10_000)
def phrase_pieces(text: str) -> Pieces:
    pieces = Pieces.of([("form", text[:400])])
    return pieces.only(np.arange(len(pieces)) < _LONGEST_PHRASE)


def padded(phrases: list[Pieces]) -> tuple[Ints, NDArray[np.float32]]:
    """The phrases' pieces as rows of one length, and which of them are real."""
    ids = np.zeros((len(phrases), max(map(len, phrases))), np.int64)
    for row, phrase in zip(ids, phrases, strict=True):
        row[: len(phrase)] = phrase.ids
    return ids, (ids > 0).astype(np.float32)
