"""The questions that an LLM is asked about a field, and the shapes of its answers."""

from dataclasses import asdict
from typing import Any

from autoreview.extras.language_models.cases import Case
from autoreview.extras.language_models.llm.client import Question, Shape

_SETTING = (
    "A voice bot asked a person for one value. Each attempt lists what a speech recogniser heard, likeliest "
    "first; any of them may hold errors. A cue word outranks its letter (C as in Tango is T), a spelling "
    "outranks a spoken name, and a correction replaces what came before. Digits may be written as words that "
    "sound alike. A value may be built from derived_from and the call_date."
)


class Verification(Shape):
    correct: bool


class Extraction(Shape):
    value: str | None


class Choice(Shape):
    choice: int


class Correction(Shape):
    corrected: str


def verification(case: Case, value: str | None) -> Question:
    task = (
        'Decide whether "value" is exactly what the person meant. '
        'Reply only {"correct": true} or {"correct": false}.'
    )
    return Question(f"{_SETTING}\n{task}", _about(case) | {"value": value}, case.evidence.call)


def extraction(case: Case) -> Question:
    """The live value is not sent."""
    task = (
        "Write down the value that the person meant. "
        'Reply only {"value": "..."}, or {"value": null} if they gave none.'
    )
    return Question(f"{_SETTING}\n{task}", _about(case), case.evidence.call)


def choice(case: Case, alternatives: list[str], gold: str) -> Question:
    task = (
        "These are a speech recogniser's guesses at one answer, and gold is the value that was spoken. "
        'Choose the guess that is closest to giving gold. Reply only {"choice": its number}.'
    )
    data = {"field": case.label, "alternatives": dict(enumerate(alternatives, 1)), "gold": gold}
    return Question(task, data, case.evidence.call)


def correction(case: Case, answer: str, gold: str) -> Question:
    task = (
        "A speech recogniser wrote down this answer, and gold is the value that was really spoken. Change as "
        "few words as you can so that the answer gives gold. Count repeated digits with care. "
        'Reply only {"corrected": "the whole answer"}.'
    )
    return Question(task, {"field": case.label, "answer": answer, "gold": gold}, case.evidence.call)


def _about(case: Case) -> dict[str, Any]:
    evidence = case.evidence
    data = {
        "field": case.label,
        "format": evidence.definition.choices or evidence.kind.written_as,
        "locale": evidence.locale,
        "call_date": evidence.day and evidence.day.isoformat(),
        "derived_from": evidence.source and {evidence.source: case.source_value},
        "attempts": list(map(asdict, case.attempts)),
        "read_backs": list(map(asdict, case.read_backs)),
    }
    return {name: value for name, value in data.items() if value}
