"""Finds the utterances of calls that have a reference, and measures each against it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from autoreview.extras.recognition.confusions import confused_pairs, misheard_phrases
from autoreview.extras.recognition.meaning import Effect
from autoreview.extras.recognition.significance import SIGNIFICANT, Judge
from autoreview.link.gathering import gather
from autoreview.schema.calls import Call
from autoreview.schema.forms import Forms, OneOrMoreForms
from autoreview.schema.measures import Measure
from autoreview.training.references import transcribed
from autoreview.transcript.comparison import compare
from autoreview.transcript.utterances import question_before


@dataclass(frozen=True, slots=True)
class Sample:
    """One utterance with a reference, and the groups that it counts in."""

    call: str
    fields: tuple[str, ...]
    payer: str
    recognizer: str
    is_pseudo: bool
    effect: Effect


def samples_of(calls: Iterable[Call], form: OneOrMoreForms | None) -> list[Sample]:
    """Without field definitions, only turns with a reference count. A call counts once for a recogniser."""
    forms = Forms.of(form) if form else None
    found: dict[tuple[str, str], list[Sample]] = {}
    for call in calls:
        payer, recognizer = call.tag("payer"), call.tag("recognizer")
        found[call.id, recognizer] = [
            Sample(
                call.id,
                each.fields,
                payer,
                recognizer,
                each.is_pseudo,
                Effect(compare(each.reference, each.hypothesis), question_before(call.turns, each.turns[0])),
            )
            for each in transcribed(call, gather(call, forms.for_call(call)) if forms else [])
        ]
    return [sample for samples in found.values() for sample in samples]


def measures_of(samples: Sequence[Sample], judge: Judge) -> list[Measure]:
    chances = judge.probabilities([sample.effect for sample in samples])
    return [
        Measure(
            sample.call,
            sample.fields,
            sample.payer,
            sample.recognizer,
            sample.is_pseudo,
            words=len(sample.effect.comparison.said),
            errors=sample.effect.comparison.errors,
            is_preserved=chance <= SIGNIFICANT,
            confusions=confused_pairs(sample.effect),
            misheard=tuple(misheard_phrases(sample.effect)),
        )
        for sample, chance in zip(samples, chances, strict=True)
    ]
