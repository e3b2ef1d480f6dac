"""Calls reduced to what training needs."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import accumulate
from typing import Any

from autoreview.kinds import values
from autoreview.kinds.audible import to_audible
from autoreview.link.evidence import FieldEvidence
from autoreview.link.gathering import gather_each
from autoreview.schema.calls import Call
from autoreview.schema.errors import InputError
from autoreview.schema.forms import Form, Forms
from autoreview.schema.hearings import hearings_of
from autoreview.schema.outlines import AnyOutlined
from autoreview.schema.profiles import Profile, talk_of
from autoreview.training.lessons import lessons_of
from autoreview.transcript.utterances import Lesson
from autoreview.verify.certify import FEWEST_LABELS

RECENT_FIELDS = 12_000  # the verifier and the certificate each use at most this many; older ones are history

CaseReader = Callable[[Call, Sequence[FieldEvidence]], list[Any]]


@dataclass(eq=False)
class Example:
    """A call reduced to what training needs."""

    id: str
    time: datetime | None
    fair: bool
    fields: list[FieldEvidence]
    gold: dict[str, str | None]  # settled fields only
    talk: str = ""  # see `talk_of`
    profile: Profile = field(default_factory=Profile)
    certifies: bool = False
    simulated: bool = False
    listener: str = ""  # the speech model that heard its recording
    lessons: list[Lesson] = field(default_factory=list)  # for the word-error model
    cases: list[Any] = field(default_factory=list)  # one a field, where a second stage will read them

    @property
    def live(self) -> dict[str, str | None]:
        return {evidence.name: evidence.live for evidence in self.fields if not evidence.left_out}

    @property
    def labels(self) -> int:
        return len(self.gold)

    @property
    def waiting(self) -> int:
        return sum(not e.left_out and e.name not in self.gold for e in self.fields)

    @property
    def size(self) -> int:
        return len(self.fields)

    @property
    def field_ids(self) -> set[str]:
        return {evidence.field_id for evidence in self.fields}

    def is_right(self, evidence: FieldEvidence) -> bool:
        gold = self.gold.get(evidence.name)
        return evidence.name in self.gold and values.same(
            evidence.live, gold, evidence.definition, evidence.locale
        )

    def audible_gold(self, evidence: FieldEvidence) -> str:
        return to_audible(self.gold.get(evidence.name) or "", evidence.definition, evidence.locale)


def read_examples(
    calls: Iterable[Call], forms: Forms, fair: Container[str] | None, read_cases: CaseReader | None
) -> list[Example]:
    def is_fair(call: Call) -> bool:
        return (fair is None or call.id in fair) and not call.simulated

    # Nothing of a redacted call is ever settled, and its gold values cannot be heard in it.
    given = ((call, forms.for_call(call), hearings_of(call)) for call in calls if not call.redacted)
    useful = ((call, form, heard) for call, form, heard in given if is_fair(call) or gold_values(call, form))
    examples: dict[str, Example] = {}  # a call given twice is still one trial
    for call, fields in gather_each(useful):
        gold = gold_values(call, forms.for_call(call))
        if gold or call.id not in examples:
            example = examples[call.id] = Example(call.id, call.started_at, is_fair(call), fields, gold)
            example.talk, example.profile = talk_of(call), Profile.of(call)
            example.simulated = call.simulated
            example.listener = hearings_of(call).listener
            example.lessons = lessons_of(call, fields)
            if read_cases:
                example.cases = read_cases(call, fields)
    if not any(example.gold for example in examples.values()):
        raise InputError("There is nothing to learn from: no defined field has a gold value yet.")
    return list(examples.values())


def agree_on_listener(examples: Sequence[Example], window: Sequence[Example]) -> str:
    """The speech model that the certificate can speak for, if any. What others heard is dropped."""
    heard = Counter(x.listener for x in window for e in x.fields if e.reheard and e.name in x.gold)
    listener = next((name for name, count in heard.most_common(1) if count >= FEWEST_LABELS), "")
    for example in examples:
        if example.listener != listener:
            example.fields = [evidence.unheard() for evidence in example.fields]
    return listener


def gold_values(call: Call, form: Form) -> dict[str, str | None]:
    """Those of the fields that are scored, by name."""
    places = {name: form.place(name) for name, given in call.fields.items() if given.reviewed}
    return {name: call.fields[name].gold for name, at in places.items() if at and not form.is_key(at.field)}


def by_time(examples: list[AnyOutlined]) -> list[AnyOutlined]:
    timed = all(example.time for example in examples)
    return sorted(examples, key=lambda example: example.time or 0) if timed else examples


def latest_of(examples: list[AnyOutlined]) -> list[AnyOutlined]:
    sizes = accumulate(example.size for example in reversed(examples))
    return examples[len(examples) - sum(size <= RECENT_FIELDS for size in sizes) :]
