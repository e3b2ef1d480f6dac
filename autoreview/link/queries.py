"""What the reader is asked about a field, and the roles that it can give a word in reply."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from autoreview.kinds import kind_of
from autoreview.link.pieces import Ints, Pieces
from autoreview.schema.forms import FieldDefinition
from autoreview.spoken.readings import Role
from autoreview.spoken.tokens import plain_words
from autoreview.spoken.words import MONTHS, ORDINALS, TENS, UNITS

# The kinds that the shipped weights know. Any other is read as text.
KINDS = (
    *("text", "code", "name", "date", "boolean", "money"),
    *("percent", "number", "phone", "email", "choice", "address"),
)
PLACES = 10
_LONGEST_PHRASE = 40
_CHOICES_TOLD = 8
_DATE = re.compile(r"\d{4}-(\d\d)-(\d\d)")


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


def key_marks(queries: list[Query], call: Pieces) -> NDArray[np.float32]:
    """For each query and piece, whether its word is of the row's own key, and whether of another row's."""
    marks = np.zeros((len(queries), len(call), 2), np.float32)
    said: dict[tuple[str, ...], NDArray[np.bool_]] = {}
    for own, query in zip(marks, queries, strict=True):
        if not query.keys:
            continue
        if query.keys not in said:
            wordings = map(_key_words, query.keys)
            said[query.keys] = np.array([list(map(words.__contains__, call.words)) for words in wordings])
        own[:, 0] = said[query.keys][query.row]
        own[:, 1] = said[query.keys].sum(0) > own[:, 0]
    return marks


def in_spoken_order(queries: list[Query], call: Pieces) -> list[Query]:
    """Rows take their places from the order in which the call first names their keys, if it names all."""
    orders = {keys: _spoken_order(keys, call) for keys in {query.keys for query in queries} if len(keys) > 1}
    return [
        replace(query, keys=tuple(query.keys[row] for row in order), row=order.index(query.row))
        if (order := orders.get(query.keys))
        else query
        for query in queries
    ]


def _spoken_order(keys: tuple[str, ...], call: Pieces) -> list[int]:
    first = {word: at for at, word in reversed(list(enumerate(call.words)))}
    telling = [
        {
            word
            for word in _key_words(key)
            if len(word) > 3 and word not in UNITS and word not in ORDINALS and word not in TENS
        }
        for key in keys
    ]
    counts = Counter(word for words in telling for word in words)
    named = [min((first[w] for w in words if counts[w] == 1 and w in first), default=0) for words in telling]
    return sorted(range(len(keys)), key=named.__getitem__) if all(named) else []


def _key_words(key: str) -> set[str]:
    if date := _DATE.fullmatch(key):
        month, day = int(date[1]), int(date[2])
        parts = {day} if day <= 20 or day == 30 else {day - day % 10, day % 10}
        words = {word for word, n in MONTHS.items() if n == month}
        words |= {word for word, n in ORDINALS.items() if n in parts and (n == day or n < 10)}
        words |= {word for word, n in TENS.items() if n in parts}
        return words | {str(month), *date.groups(), *(f"{day}{end}" for end in ("", "st", "nd", "rd", "th"))}
    words = set(phrase_pieces(key).words) - {""}
    words |= {word[-size:] for word in words if word.isdigit() for size in (3, 4)}
    return words | {word for word, n in UNITS.items() if str(n) in key}
