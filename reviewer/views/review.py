"""The review screen's actions.

Each answers 200 if it is saved, 409 if it came too late and 422 if the reviewer must put it right. An
answer holds the value's new state, or the call's whole sheet where the page could not foresee the change.
"""

from collections.abc import Callable

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpResponse

from autoreview.schema.errors import InputError
from autoreview.schema.forms import Form
from reviewer import engine
from reviewer.display import notices
from reviewer.display.notices import GONE, Notice
from reviewer.display.sheet import rules_broken, stamp_of, state_of
from reviewer.forms.review import (
    AddedRowForm,
    DecisionForm,
    PlaceForm,
    RowForm,
    UndoForm,
    WordsForm,
    scope_of,
)
from reviewer.models import Call, Decision, Item, Reason, Status
from reviewer.services import derivation
from reviewer.services.review import queue, reviewing, rows, undoing
from reviewer.services.review.objections import OddValue
from reviewer.views.roles import Request
from reviewer.views.sheets import (
    Json,
    answer,
    defined_items,
    desk_action,
    form_of,
    reviewable,
    sheet_of,
    undo_steps,
)


@desk_action
def settle(request: Request) -> HttpResponse:
    text, insist = request.POST.get("value", ""), request.POST.getlist("insist")
    return _decide(request, lambda seen, data, form: reviewing.item_settle(seen, text, form, insist=insist))


@desk_action
def not_given(request: Request) -> HttpResponse:
    if not request.POST.get("reason"):
        raise BadRequest
    return _decide(
        request, lambda seen, data, form: reviewing.item_mark_not_given(seen, Reason(data["reason"]))
    )


@desk_action
def dismiss(request: Request) -> HttpResponse:
    return _decide(request, lambda seen, data, form: reviewing.call_dismiss(seen))


@desk_action
def escalate(request: Request) -> HttpResponse:
    return _decide(request, lambda seen, data, form: reviewing.item_escalate(seen, data["note"]))


@desk_action
def skip(request: Request) -> HttpResponse:
    if not (found := reviewable(request.user, DecisionForm.read(request.POST)["item"])):
        return answer(409, notice=GONE)
    item, form = found
    queue.item_skip(item, request.user)
    notice = Notice(f"{form.value_label(item.field)}: skipped.", "info")
    return answer(notice=notice, item=item.pk, state={"is_skipped": True})


@desk_action
def unskip(request: Request) -> HttpResponse:
    """Bring back the one skipped item that is named, or else all of them."""
    data, user = PlaceForm.read(request.POST), request.user
    notice = Notice("Back in your queue.", "info")
    if data["item"] is None:
        for skipped in queue.rows_skipped(scope_of(data, user)):
            queue.rows_unskip(skipped, user)
        return answer(notice=notice)
    queue.rows_unskip(Item.objects.visible_to(user).filter(pk=data["item"]), user)
    return answer(notice=notice, item=data["item"], state={"is_skipped": False})


@desk_action
def undo(request: Request) -> HttpResponse:
    decision_pk, user = UndoForm.read(request.POST)["decision"], request.user
    undone = undoing.decision_undo(decision_pk, user)
    earlier = undo_steps(user, before=decision_pk)
    if undone is None:
        return answer(409, notice=notices.NOT_UNDONE, undo=earlier)
    item = undone.item
    notice = notices.undone(undone, form_of(item))
    return answer(
        notice=notice, item=item.pk, version=item.version, sheet=sheet_of(item.call_id, user), undo=earlier
    )


@desk_action
def add_row(request: Request) -> HttpResponse:
    data, user = RowForm.read(request.POST), request.user
    if not (call := Call.objects.visible_to(user).filter(pk=data["call"]).first()):
        return answer(409, notice=GONE)
    form = form_of(call)
    present = form.rows(defined_items(call.pk).values_list("field", flat=True)).get(data["group"], [])
    if len(present) > data["rows"]:
        return answer(notice=Notice("A row has been added already.", "info"), sheet=sheet_of(call.pk, user))
    try:
        added = rows.row_add(call, data["group"], data["key"], user, form)
    except InputError as error:
        return answer(422, problem=str(error))
    opened = [item.pk for item in added]
    return answer(notice=Notice("The row is added."), opened=opened, sheet=sheet_of(call.pk, user))


@desk_action
def remove_row(request: Request) -> HttpResponse:
    """Takes back the adding of a row."""
    if not (found := reviewable(request.user, AddedRowForm.read(request.POST)["item"])):
        return answer(409, notice=GONE)
    item, form = found
    try:
        rows.row_remove(item.call, form.group_of(item.field) or "", item.row or 0, request.user, form)
    except InputError as error:
        return answer(409, notice=Notice(f"Nothing was undone. {error}", "warning"))
    notice = Notice(
        f"Undone. The row added to call {item.call.external_id} is marked as not applying.", "info"
    )
    return answer(notice=notice, sheet=sheet_of(item.call_id, request.user))


@desk_action
def read(request: Request) -> HttpResponse:
    """The value that some words of the transcript give. It changes nothing."""
    data = WordsForm.read(request.POST)
    if not (found := reviewable(request.user, data["item"])):
        return answer(409, notice=GONE)
    item, form = found
    return answer(value=engine.read_words(data["words"], item.field, form, item.call.local_start))


def _decide(request: Request, act: Callable[[reviewing.Sighting, Json, Form], Decision]) -> HttpResponse:
    data, user = DecisionForm.read(request.POST), request.user
    if not (found := reviewable(user, data["item"])):
        return answer(409, notice=GONE)
    item, form = found
    try:
        decision = act(reviewing.Sighting(item, data["version"], user, data["duration_s"]), data, form)
    except reviewing.Stale as stale:
        notice = notices.not_saved(stale, form, typed=request.POST.get("value", ""), note=data["note"])
        if stale.latest and stale.repeated:
            return answer(notice=notice, **_receipt(stale.latest), sheet=sheet_of(item.call_id, user))
        _tell_next_page(request, data, notice)
        return answer(409, notice=notice, sheet=sheet_of(item.call_id, user))
    except InputError as error:
        insist = error.keys if isinstance(error, OddValue) else []
        changed = stamp_of(defined_items(item.call_id)) != data["stamp"]
        return answer(
            422, problem=str(error), insist=insist, sheet=sheet_of(item.call_id, user) if changed else None
        )
    notice = notices.saved(decision, form)
    _tell_next_page(request, data, notice)
    return answer(notice=notice, **_receipt(decision), **_changes(request, decision, form, data["stamp"]))


def _tell_next_page(request: Request, data: Json, notice: Notice) -> None:
    """After a value that was opened from its call's page, the screen goes back there."""
    if data["single"]:
        getattr(messages, notice.tone)(request, notice.text)


def _receipt(decision: Decision) -> Json:
    return {"decision": decision.pk, "item": decision.item_id, "version": decision.version}


def _changes(request: Request, decision: Decision, form: Form, known_stamp: int | None) -> Json:
    items, item = list(defined_items(decision.call_id)), decision.item
    stamp = stamp_of(items)
    as_written = decision.status == Status.APPROVED and decision.version == 1
    if stamp - 1 == known_stamp and (as_written or not derivation.is_name(item, form)):
        state = state_of(item, decision, request.user)
        return {"state": state, "stamp": stamp, "broken": rules_broken(items, form)}
    opened = [each.pk for each in items if each.field in decision.reopened]
    return {"opened": opened, "sheet": sheet_of(decision.call_id, request.user)}
