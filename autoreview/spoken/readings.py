"""What a grammar is told about a field, and what it finds in some words."""

from dataclasses import dataclass, field
from datetime import date
from enum import IntEnum

from autoreview.schema.forms import FieldDefinition, Locale
from autoreview.schema.reasons import Reason
from autoreview.spoken.sounds import Sounds

MAX_VALUES = 8


class Role(IntEnum):
    """What a word does for one field. The reader's weights depend on the order."""

    TALK = 0
    VALUE = 1
    YES = 2
    NO = 3
    OTHER_SHARE = 4  # the 80 of "covered at 80%", for the member's share
    ZERO = 5  # "nothing has been met"
    UNLIMITED = 6
    ABSENT = 7  # "that doesn't apply"
    WITHDRAWN = 8  # offered for this field, and then denied or replaced


GIVING = slice(Role.VALUE, Role.ABSENT)


@dataclass(frozen=True, slots=True)
class Asking:
    definition: FieldDefinition
    locale: Locale
    label: str = ""  # in lower case
    question: str = ""  # the bot's words just before this attempt
    today: date | None = None


@dataclass(slots=True)
class Mention:
    """One stretch of words that reads as a value."""

    start: int  # token indexes
    end: int
    values: dict[str, float]
    weight: float = 1.0  # how much it looks like the field's kind
    sounds: tuple[tuple[Sounds, float], ...] = ()
    doubt: Reason | None = None


@dataclass(slots=True)
class Reading:
    """Values are in their audible form: upper case for codes and names, national digits for phones."""

    values: dict[str, float] = field(default_factory=dict)  # weights sum to at most 1
    sounds: tuple[tuple[Sounds, float], ...] = ()  # for kinds that are read character by character
    said: tuple[str, ...] = ()  # a name as spoken rather than spelled
    spelled: tuple[str, ...] = ()  # the parts of a name that were spelled out
    ruled_out: tuple[str, ...] = ()  # by the spelling: Eric, after "with a K"
    doubt: Reason | None = None  # why this reading can support no approval
    span: tuple[int, int] = (0, 0)  # tokens that hold the value

    @property
    def best(self) -> str | None:
        return max(self.values, key=self.values.__getitem__) if self.values else None


def weigh(mentions: list[Mention]) -> Reading:
    """One reading of words that should hold one value, where the grammar may have found several."""
    if not mentions:
        return Reading()
    mentions = sorted(mentions, key=lambda mention: -mention.weight)[:MAX_VALUES]
    lead, total = mentions[0], sum([mention.weight for mention in mentions])
    values: dict[str, float] = {}
    for mention in mentions:
        for value, share in mention.values.items():
            values[value] = values.get(value, 0.0) + share * mention.weight / total
    if len(values) > MAX_VALUES:
        values = dict(sorted(values.items(), key=lambda item: -item[1])[:MAX_VALUES])
    sounds = tuple((s, share * one.weight / total) for one in mentions[:3] for s, share in one.sounds)
    return Reading(values, sounds, doubt=lead.doubt, span=(lead.start, lead.end))
