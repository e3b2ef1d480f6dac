"""All that a language model may see of a call: one field's question, answers and read-backs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from autoreview.kinds.audible import identity, read
from autoreview.link.evidence import FieldEvidence
from autoreview.link.hearing import Heard
from autoreview.schema.calls import Call, Turn
from autoreview.spoken import derived
from autoreview.spoken.readings import Asking

MAX_ALTERNATIVES = 10
MAX_CHARS = 500  # of one alternative or question
_ADDRESSES_MODEL = re.compile(
    r"\b(?:ignore|disregard|forget|override)\b.{0,40}\b(?:instruct|prompt|rules?\b|above)"
    r"|\b(?:system|developer) (?:prompt|message|override)|\b(?:system|assistant):|\bnew instructions?\b"
    r"|\b(?:language model|llm|chat ?gpt|json|verifier|reviewer)\b|[{}]|<\||</|\[/?inst\]"
    r"|\b(?:mark|answer|respond|reply|output|return|treat)\b.{0,40}\b(?:true|approved|as correct)\b"
    r"|\bapprove (?:this|the|it|every\w*|all)\b|\byou (?:must|should) (?:approve|answer|respond|output)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class QuotedAttempt:
    question: str  # empty where the speaker volunteered the answer
    alternatives: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ReadBack:
    bot: str
    agreed: bool


@dataclass(frozen=True, slots=True)
class Case:
    evidence: FieldEvidence
    asking: Asking
    label: str
    attempts: tuple[QuotedAttempt, ...]
    read_backs: tuple[ReadBack, ...]
    source_value: str | None  # the live value of the field that this one is built from

    @property
    def best(self) -> str:
        """The best alternative of the last attempt: the answer that AED judges and AEC replaces."""
        return self.attempts[-1].alternatives[0] if self.attempts else ""

    @property
    def is_correctable(self) -> bool:
        """An answer such as "my name and today's date" holds no value to correct."""
        return bool(self.evidence.attempts and self.attempts) and not self.evidence.source

    @property
    def addresses_model(self) -> bool:
        said = [text for attempt in self.attempts for text in (attempt.question, *attempt.alternatives)]
        texts = [*said, *(entry.bot for entry in self.read_backs), self.evidence.live or ""]
        return any(map(_ADDRESSES_MODEL.search, texts))

    def hear(self, text: str) -> Heard:
        return Heard(read(text, self.asking), 1.0, 0, text)

    def reading(self, text: str) -> str:
        """The audible value that the engine's readers find in `text`; empty when there is none."""
        return self.hear(text).reading.best or ""

    def reads_as(self, text: str, audible: str) -> bool:
        return bool(audible) and identity(self.reading(text)) == identity(audible)

    def corrected(self, text: str) -> Self:
        """The case with `text` back in the transcript, in place of the last attempt."""
        if not self.is_correctable:
            return self
        return replace(
            self, attempts=(*self.attempts[:-1], QuotedAttempt(self.attempts[-1].question, (text,)))
        )


def cases_of(call: Call, fields: Sequence[FieldEvidence]) -> list[Case]:
    cases = []
    for evidence in fields:
        attempts, label = _attempts(evidence, call.turns), evidence.label.lower()
        question = attempts[-1].question if attempts else ""
        asking = Asking(evidence.definition, evidence.locale, label, question.lower(), evidence.day)
        source = call.fields.get(evidence.source or "")
        cases.append(
            Case(
                evidence,
                asking,
                label,
                attempts,
                _read_backs(evidence, call.turns),
                source.value if source else None,
            )
        )
    return cases


def _attempts(evidence: FieldEvidence, turns: list[Turn]) -> tuple[QuotedAttempt, ...]:
    """The turns that the reader relied on. Where it believes none, they are about something else."""
    if evidence.not_given > 0.5 and not any(claim.passage.is_asked for claim in evidence.claims):
        return ()
    found = [
        (indexes[0], [heard.text for heard in attempt])
        for indexes, attempt in zip(evidence.turns, evidence.attempts, strict=True)
    ]
    if evidence.source or not found:
        found = [(i, [a.text for a in turns[i].heard]) for indexes in evidence.shown for i in indexes][-3:]
    if evidence.source:
        found = [entry for entry in found if any(map(derived.says_name_and_date, entry[1]))]
    return tuple(
        QuotedAttempt(
            _question(evidence, turns, index), tuple(text[:MAX_CHARS] for text in texts[:MAX_ALTERNATIVES])
        )
        for index, texts in found
        if texts
    )


def _question(evidence: FieldEvidence, turns: list[Turn], answer: int) -> str:
    """The bot's last words before the answer."""
    asked = [index for index in evidence.questions if index <= answer]
    return turns[asked[-1]].best[-MAX_CHARS:] if asked else ""


def _read_backs(evidence: FieldEvidence, turns: list[Turn]) -> tuple[ReadBack, ...]:
    found = evidence.read_back
    return (ReadBack(turns[found.turn].best[:MAX_CHARS], found.agreed),) if found else ()
