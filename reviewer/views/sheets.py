"""Reading what the review screen shows, and sending it as JSON."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from django.contrib.humanize.templatetags.humanize import naturaltime
from django.db.models import QuerySet
from django.http import HttpResponse
from django.urls import reverse
from django.utils import formats, timezone
from django.views.decorators.http import require_POST
from pydantic_core import to_json

from autoreview.schema.calls import FieldValue
from autoreview.schema.forms import Form
from autoreview.schema.verdicts import Verdict
from reviewer import engine
from reviewer.display.blind_sheet import BlindSheet
from reviewer.display.candidates import Choices
from reviewer.display.sheet import Sheet
from reviewer.models import Access, Action, Call, Decision, Installation, Item, Role, SecondReview, User
from reviewer.services import derivation
from reviewer.services.access import access_log
from reviewer.services.review import reviewing, second_answers, second_sample, undoing
from reviewer.views.roles import Request, View, requires

UNDO_STEPS = 5  # that a page is told of at a time

Json = dict[str, Any]


def desk_action(view: Callable[[Request], HttpResponse]) -> View:
    """A page left open must not act in the name of whoever has logged in since, in another tab."""

    @wraps(view)
    def guarded(request: Request) -> HttpResponse:
        if request.POST.get("user", str(request.user.pk)) != str(request.user.pk):
            return HttpResponse(status=401)
        return view(request)

    return requires(Role.REVIEWER)(require_POST(guarded))


def answer(status: int = 200, **content: object) -> HttpResponse:
    return HttpResponse(to_json(content), content_type="application/json", status=status)


def form_of(owner: Call | Item) -> Form:
    return Installation.load().form(owner.form_id)


def defined_items(call_pk: int) -> QuerySet[Item]:
    return Item.objects.filter(call=call_pk).defined().order_by("pk")


def reviewable(user: User, pk: int) -> tuple[Item, Form] | None:
    """The item with its form, if this person may see it and it is one that gets reviewed."""
    item = Item.objects.visible_to(user).defined().filter(pk=pk).first()
    if item and reviewing.is_reviewed(item, form := form_of(item)):
        return item, form
    return None


def sheet_of(call_pk: int, user: User) -> Json | None:
    """Logs that this person has seen the call. None if it has just been erased."""
    if not (call := _visible_call(call_pk, user)):
        return None
    access_log(Access.Kind.VIEW, user=user, call_pk=call.pk)
    form, items = form_of(call), list(defined_items(call.pk).select_related("evidence", "decided_by"))
    trails = undoing.trails_of(Decision.objects.filter(item__in=[item for item in items if item.touched]))
    names = derivation.names_of([item for item in items if derivation.is_name(item, form)])
    verdicts, turns = _verdicts(call, items, form), call.transcript.turns
    sheet = Sheet(form, items, verdicts, trails, names, turns, user, _choices(items))
    return {"call": _heading(call), **sheet.shown()}


def blind_sheet_of(call_pk: int, user: User) -> Json | None:
    """For the second reviews that this person has in hand."""
    if not (call := _visible_call(call_pk, user)):
        return None
    second_sample.blind_view_log(call.pk, user)
    reviews = list(second_sample.in_hand(call.pk, user))
    items = list(defined_items(call.pk).select_related("evidence"))
    sheet = BlindSheet.of(reviews, items, form_of(call), call.transcript.turns, user)
    return {"call": _heading(call), **sheet.shown()}


def sheet_for(work: Item | SecondReview | None, user: User) -> Json | None:
    if isinstance(work, SecondReview):
        return blind_sheet_of(work.call_id, user)
    return sheet_of(work.call_id, user) if work else None


def undo_steps(user: User, *, before: int | None = None) -> list[Json]:
    decisions = undoing.decisions_undoable(user, before=before)[:UNDO_STEPS]
    if not decisions:
        return []
    forms = Installation.load().forms()

    def label(step: Decision) -> str:
        is_dismissal = step.action == Action.DISMISS
        return "dismissal" if is_dismissal else forms.named(step.call.form_id).value_label(step.field)

    return [{"decision": step.pk, "call": step.call.external_id, "label": label(step)} for step in decisions]


def _visible_call(pk: int, user: User) -> Call | None:
    return Call.objects.visible_to(user).select_related("transcript").filter(pk=pk).first()


def _choices(items: Sequence[Item]) -> dict[int, Choices]:
    escalated = [item for item in items if item.escalated_at]
    disputes = SecondReview.objects.filter(item__in=escalated, agreed=False).order_by("pk")
    return {
        each.item_id: second_answers.choices(each)
        for each in disputes.select_related("first_user", "second_user")
    }


def _verdicts(call: Call, items: Sequence[Item], form: Form) -> dict[int, Verdict]:
    """A value has none if scoring failed on its call, or has yet to reach it."""
    verdicts = {item.pk: item.evidence.verdict for item in items if hasattr(item, "evidence")}
    # Imported history is never scored, so its answers are found now.
    imported = {
        item.field: item.pk for item in items if item.pk not in verdicts and item.imported_gold is not None
    }
    if imported:
        live = {item.field: FieldValue(value=item.live_value) for item in items}
        found = engine.untrained_model(form).check([call.for_engine(live)], form)
        verdicts |= {imported[verdict.field]: verdict for verdict in found if verdict.field in imported}
    return verdicts


def _heading(call: Call) -> Json:
    overdue = call.deadline is not None and call.deadline < timezone.now()
    return {
        "pk": call.pk,
        "id": call.external_id,
        "url": reverse("call", args=[call.pk]),
        "recording": reverse("call_recording", args=[call.pk]) if call.recording else None,
        "payer": call.payer,
        "client": call.client,
        "called_on": call.local_start and formats.date_format(call.local_start.date(), "M j, Y"),
        "priority": call.priority,
        "due": call.deadline and f"{'Was due' if overdue else 'Due'} {naturaltime(call.deadline)}",
        "is_overdue": overdue,
    }
