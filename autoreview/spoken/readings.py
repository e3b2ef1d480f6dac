"""What a reader is told about a field, and what it finds in one alternative."""

from dataclasses import dataclass, field
from datetime import date

from autoreview.schema.forms import FieldDefinition, Locale
from autoreview.schema.reasons import Reason
from autoreview.spoken.facets import Wanted
from autoreview.spoken.sounds import Sounds


@dataclass(frozen=True, slots=True)
class Asking:
    definition: FieldDefinition
    locale: Locale
    wanted: Wanted
    question: str = ""  # the bot's words just before this attempt
    today: date | None = None


@dataclass(slots=True)
class Mention:
    """One value somewhere in an answer, before anyone has asked whose it is."""

    start: int  # token indexes
    end: int
    values: dict[str, float]
    weight: float = 1.0  # how much it looks like the field's kind
    sounds: tuple[tuple[Sounds, float], ...] = ()
    facets: frozenset[str] = frozenset()  # implied by the value itself: the 20 of "eighty twenty"
    doubt: Reason | None = None


@dataclass(slots=True)
class Reading:
    """Values are in their audible form: upper case for codes and names, national digits for phones."""

    values: dict[str, float] = field(default_factory=dict)  # weights sum to at most 1
    sounds: tuple[tuple[Sounds, float], ...] = ()  # for kinds that are read character by character
    said: tuple[str, ...] = ()  # a name as spoken rather than spelled
    spelled: tuple[str, ...] = ()  # the parts of a name that were spelled out
    taken_back: tuple[str, ...] = ()
    elsewhere: tuple[str, ...] = ()  # given for another field
    doubt: Reason | None = None  # why this reading can support no approval
    span: tuple[int, int] = (0, 0)  # tokens that hold the value

    @property
    def best(self) -> str | None:
        return max(self.values, key=self.values.__getitem__) if self.values else None
