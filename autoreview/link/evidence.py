"""Everything that a call says about one field, read without any gold value or reference."""

from dataclasses import dataclass, replace
from dataclasses import field as member
from datetime import date
from itertools import islice

from autoreview.kinds import kind_of
from autoreview.kinds.audible import from_audible, identity
from autoreview.kinds.base import Kind
from autoreview.link.hearing import Heard
from autoreview.link.passages import Passage
from autoreview.link.rehearing import UNHEARD, Rehearing
from autoreview.schema.forms import FieldDefinition, Locale
from autoreview.schema.reasons import Reason
from autoreview.spoken.readings import Role
from autoreview.transcript.lexicon import Cue

NAN = float("nan")
_BY_EAR = 3
_SURE = 0.9


@dataclass(slots=True)
class Claim:
    """A passage taken in one sense, and the values that it may then be."""

    passage: Passage
    belief: float
    role: Role
    values: dict[str, str]  # identity to audible value, likeliest first
    is_attempt: bool = False  # it is among those that the corrector weighs together
    contested: float = 0.0  # another field's belief in the same words
    offered: float = 0.0  # that they give this field, in whichever row


@dataclass(frozen=True, slots=True)
class ReadBack:
    turn: int  # the bot's
    value: str  # an identity
    agreed: bool


@dataclass(slots=True)
class FieldEvidence:
    call: str
    name: str  # of the value: `claims.0.paid`
    field: str  # in its form: `claims.paid`
    field_id: str  # what history and certificates know it by
    definition: FieldDefinition
    locale: Locale
    payer: str
    client: str
    day: date | None
    live: str | None
    live_audible: str  # empty for a null value
    label: str = ""
    position: int = 0  # among the fields of its call
    expected: str | None = None  # this and the next three are as in `FieldSlot`
    row: int | None = None
    keys: tuple[str | None, ...] = ()
    broken_rules: tuple[str, ...] = ()
    left_out: bool = False  # the bot did not report this field at all
    is_ruled: bool = False  # some rule of its form compares it with another value
    claims: list[Claim] = member(default_factory=list)
    not_given: float = 0.0  # the reader's belief that the call gives no value
    said_absent: float = 0.0  # and that the speaker says there is none
    kin_given: float = 0.0  # the most belief that another field of its kind and row is given
    questions: tuple[int, ...] = ()
    turns: list[tuple[int, ...]] = member(default_factory=list)  # of each attempt in `attempts`
    shown: tuple[tuple[int, ...], ...] = ()  # of every attempt, with those that gave nothing or were replaced
    attempts: list[list[Heard]] = member(default_factory=list)
    support: dict[str, list[float]] = member(default_factory=dict)  # identity to its share of each attempt
    audible: dict[str, str] = member(default_factory=dict)  # identity to audible value, best supported first
    written: dict[str, str] = member(default_factory=dict)  # identity to the transcript's own spelling
    taken_back: set[str] = member(default_factory=set)  # identities, like the next
    siblings: set[str] = member(default_factory=set)  # the live values of other fields of its kind
    read_back: ReadBack | None = None  # straight after the last attempt, if it got a yes or a no
    doubt: Reason | None = None
    confidences: tuple[float, float, float] = (NAN,) * 3  # of the answer, its weakest word, its mean word
    words: list[Cue] = member(default_factory=list)  # of the last answer, for the word-error lexicon
    source: str | None = None  # the name field that this value is built from
    unread: Reason | None = None  # why some of the evidence was not read; then nothing can approve it
    reheard: list[Rehearing] = member(default_factory=list)  # those attempts that were heard in the recording
    call_is_heard: bool = False  # some field of the call has one

    @property
    def kind(self) -> Kind:
        return kind_of(self.definition)

    @property
    def form_prefix(self) -> str:
        """What the ids of its form's fields begin with."""
        return self.field_id.removesuffix(self.field)

    @property
    def is_worth_hearing(self) -> bool:
        """Codes and names are misheard with confidence. Other values only where the transcript is unsure."""
        if not self.attempts or self.source or self.kind.free_text:
            return False
        is_plain = self.support.get(identity(self.live_audible), [0.0])[-1] >= _SURE
        is_clear = self.kind.closed or self.confidences[1] >= _SURE or self.confidences[0] >= _SURE
        return bool(self.kind.register) or not (is_plain and is_clear)

    def unheard(self) -> "FieldEvidence":
        """As if the call had no recording."""
        return replace(self, reheard=[], call_is_heard=False) if self.call_is_heard else self

    def written_form(self, audible: str) -> str:
        """The live value keeps its own dashes, accents and capitals."""
        if self.source:
            return audible
        if self.live and self.kind.keeps_spelling and identity(audible) == identity(self.live_audible):
            return self.live
        return self.written.get(identity(audible)) or from_audible(audible, self.definition, self.locale)

    def claims_for(self, key: str) -> list[Claim]:
        """Those that read as this identity, and the attempts that may be a mishearing of it.

        They are no mishearing of a value that was plainly said elsewhere, and taken for something else.
        """
        resembles = self.kind.resembles
        exact = [claim for claim in self.claims if key in claim.values]
        if exact and not self.kind.is_name and not any(claim.is_attempt for claim in exact):
            return exact
        return [
            claim
            for claim in self.claims
            if key in claim.values
            or (key and claim.is_attempt and any(resembles(key, heard) for heard in islice(claim.values, 4)))
        ]

    def belief_in(self, key: str) -> float:
        """That the words give this value for this field, however well they were heard."""
        return sum([claim.belief for claim in self.claims_for(key)]) if key else self.not_given

    def gap_by_ear(self, key: str) -> float:
        """How much worse this identity fits the recording than what was heard there, in logs."""
        return sum([rehearing.gap(key) for rehearing in self.rehearings_of(key)] or [UNHEARD])

    def rehearings_of(self, key: str) -> list[Rehearing]:
        return [rehearing for rehearing in self.reheard if key and rehearing.bears_on(key, self.kind)]

    def by_ear(self) -> dict[str, str]:
        """The few values that fit the recording best, by identity and best first."""
        found = {identity(value): value for one in self.reheard for value in one.values[:_BY_EAR]}
        return {key: found[key] for key in sorted(found, key=self.gap_by_ear, reverse=True)[:_BY_EAR]}

    def relied_on(self, key: str) -> tuple[tuple[int, int, int], ...]:
        """The turn and characters of each passage that gives this identity, or failing that, any value."""
        claims = self.claims_for(key) or self.claims
        passages = (claim.passage for claim in claims if max(claim.belief, claim.passage.giving) > 0.2)
        return tuple(dict.fromkeys((passage.turn, passage.start, passage.end) for passage in passages))
