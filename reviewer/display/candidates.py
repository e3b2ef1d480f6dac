"""The live value beside its rivals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from rapidfuzz.distance import Levenshtein

from autoreview.schema.forms import Form
from autoreview.schema.reasons import Reason
from autoreview.schema.verdicts import Suggestion, Verdict
from reviewer import engine
from reviewer.display.differences import Run, align_characters
from reviewer.services.review.reviewing import one_line

MAX_SUGGESTIONS = 3
MIN_LIKENESS = 0.5
WHOLE_WORD_KINDS = ("boolean", "choice")  # comparing their letters would say nothing
SHOWN_APART = (Reason.BREAKS_RULE.wording, Reason.UNEXPECTED.wording)  # as they are now, not as when scored

Choices = Sequence[tuple[str, str | None]]  # reviewers who disagree: each one's name and value


@dataclass(frozen=True)
class Candidate:
    value: str
    runs: Sequence[Run]
    is_live: bool
    is_best: bool  # ranked first; by how much would tell an audit from a flagged field
    evidence: Sequence[str]
    in_words: str


def candidates(
    live_value: str | None, verdict: Verdict | None, field: str, form: Form, choices: Choices = ()
) -> list[Candidate]:
    """The live value, if there is one, then the suggestions that differ from it, best first."""
    definition = form.fields[field]
    ranked = verdict.suggestions if verdict else ()
    rivals = [each for each in ranked if not engine.same(each.value, live_value, definition, form.locale)]
    rows = [(one_line(each.value), each.evidence, each is ranked[0]) for each in rivals[:MAX_SUGGESTIONS]]
    if live_value is not None:
        leads = bool(ranked) and ranked[0] not in rivals
        rows.insert(0, (one_line(live_value), _live_evidence(verdict, rivals) if verdict else (), leads))
    for name, chosen in choices:
        known = [engine.same(value, chosen, definition, form.locale) for value, _, _ in rows]
        if any(known):
            value, evidence, is_best = rows[at := known.index(True)]
            rows[at] = value, (f"Chosen by {name}", *evidence), is_best
        elif chosen:
            rows.append((one_line(chosen), (f"Chosen by {name}",), False))
    aligned = {} if definition.kind in WHOLE_WORD_KINDS else _aligned([value for value, _, _ in rows])
    return [
        Candidate(
            value,
            aligned.get(value) or [Run(value)],
            is_live=index == 0 and live_value is not None,
            is_best=is_best,
            evidence=evidence,
            in_words=_date_in_words(value, form) if definition.kind == "date" else "",
        )
        for index, (value, evidence, is_best) in enumerate(rows)
    ]


def led_by(verdict: Verdict, rebuilt: str, field: str, form: Form) -> Verdict:
    """With the value that was built again from a corrected field as its best suggestion."""
    definition = form.fields[field]
    first = Suggestion(rebuilt, 1, ("With the corrected field in its place",))
    rest = [
        each for each in verdict.suggestions if not engine.same(each.value, rebuilt, definition, form.locale)
    ]
    return replace(verdict, suggestions=(first, *rest))


def _aligned(values: Sequence[str]) -> dict[str, list[Run]]:
    """The first value, and those that are near it. Lining up another number altogether would be noise."""
    if not values:
        return {}
    first = values[0]
    near = [
        each
        for each in values[1:]
        if Levenshtein.normalized_similarity(first, each, processor=str.casefold) >= MIN_LIKENESS
    ]
    return dict(zip([first, *near], align_characters(first, near), strict=True))


def _live_evidence(verdict: Verdict, rivals: Sequence[Suggestion]) -> tuple[str, ...]:
    """A verdict's reasons also speak of the rivals, which have rows of their own."""
    own = [line for each in verdict.suggestions if each not in rivals for line in each.evidence]
    theirs = {line for each in rivals for line in each.evidence}
    reasons = [line for line in verdict.reasons if line not in theirs and not line.startswith(SHOWN_APART)]
    return tuple(dict.fromkeys([*own, *reasons]))


def _date_in_words(value: str, form: Form) -> str:
    try:
        day = date.fromisoformat(value)
    except ValueError:
        return ""
    return f"{day:%B} {day.day}, {day.year}" if form.locale == "en-US" else f"{day.day} {day:%B} {day.year}"
