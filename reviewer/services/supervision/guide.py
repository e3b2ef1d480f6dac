"""The first set-up: where the calls ask for each field, and the way to a certificate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Prefetch

from autoreview.schema.calls import Call as EngineCall
from autoreview.schema.calls import FieldValue
from autoreview.schema.certificates import CONFIDENCE
from autoreview.schema.forms import Form, Forms
from reviewer import engine
from reviewer.models import DEFAULT_FORM, Call, Installation, Item, ModelVersion, Status
from reviewer.services.promise import approval
from reviewer.services.scoring.fair_reviews import fair_reviews
from reviewer.services.supervision.drafts import CallsByForm

SAMPLE_CALLS = 100
EXAMPLES = 2


@dataclass(frozen=True)
class Example:
    question: str
    answer: str
    value: str | None


@dataclass(frozen=True)
class Preview:
    calls: int  # those that hold the field; all of them, if the bot sends no values for it
    matched: int
    examples: list[Example]

    @property
    def is_good(self) -> bool:
        return self.matched >= 0.8 * self.calls


@dataclass(frozen=True)
class Outlook:
    done: int  # the fair reviews that a retrain would count
    remaining: int | None  # None: more reviews are not known to help
    estimated: bool  # by a trained model; otherwise `remaining` is the least that could do
    advice: list[str]

    @property
    def goal(self) -> int:
        return self.done + (self.remaining or 0)


def sample_calls() -> list[EngineCall]:
    """The latest calls, and some with each field that has no definition, with their live values."""
    latest = Call.objects.order_by("-pk").values_list("pk", flat=True)[:SAMPLE_CALLS]
    undefined = Item.objects.filter(status=Status.UNDEFINED).order_by("field").distinct("field")
    pks = {*latest, *undefined.values_list("call_id", flat=True)[:SAMPLE_CALLS]}
    rows = (
        Call.objects.filter(pk__in=pks)
        .select_related("transcript")
        .prefetch_related(Prefetch("items", Item.objects.order_by("pk")))
    )
    return [_as_sent(row) for row in rows.order_by("pk")]


def _as_sent(row: Call) -> EngineCall:
    """With the form that it named, which may not exist yet."""
    given = [item for item in row.items.all() if item.live_given and not item.added]
    call = row.for_engine({item.field: FieldValue(value=item.live_value) for item in given})
    return call.model_copy(update={"metadata": row.metadata}) if row.form_id == DEFAULT_FORM else call


def previews(by_form: CallsByForm, forms: Forms) -> dict[str, Preview]:
    """Where each field is asked for, by the engine's own search. By field id."""
    return {
        form.field_id(name): preview
        for form in forms
        if form.name in by_form
        for name, preview in _previews(by_form[form.name], form).items()
    }


def _previews(calls: Sequence[EngineCall], form: Form) -> dict[str, Preview]:
    pairs = [(call, engine.first_questions(call, form)) for call in calls]
    found = {}
    for field in form.fields:
        name = form.value_name(field, row=0)
        holding = [pair for pair in pairs if name in pair[0].fields] or pairs
        turns = [(call, by_field[field]) for call, by_field in holding if field in by_field]
        wordings = {call.turns[turn].best: (call, turn) for call, turn in turns}
        examples = [_example(call, turn, name) for call, turn in list(wordings.values())[:EXAMPLES]]
        found[field] = Preview(len(holding), len(turns), examples)
    return found


def _example(call: EngineCall, question: int, name: str) -> Example:
    answer = next((turn.best for turn in call.turns[question + 1 :] if turn.speaker == "human"), "")
    return Example(
        call.turns[question].best, answer, call.fields[name].value if name in call.fields else None
    )


def outlook() -> Outlook | None:
    """None while the active model has a certificate that holds."""
    version, pause = ModelVersion.current(), approval.last_pause()
    if version and version.certified and not version.outdated and not approval.current_pause():
        return None
    reviews = fair_reviews()
    done, certificate = reviews.count.labels, version.certificate if version else None
    is_since_pause = not pause or (version and version.after_pause == pause.pk)
    if not certificate or certificate.certified or not is_since_pause:
        flawless = math.log(1 - CONFIDENCE) / math.log(Installation.load().precision)
        return Outlook(done, max(0, math.ceil(flawless) - done), False, reviews.advice)
    needed = certificate.reviews_needed
    remaining = None if needed is None else max(0, certificate.fair_labels + needed - done)
    return Outlook(done, remaining, True, reviews.advice)
