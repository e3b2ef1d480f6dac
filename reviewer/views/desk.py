"""The review screen's page, and the calls that it takes from the queue and hands back."""

from dataclasses import replace

from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe
from pydantic_core import to_jsonable_python

from reviewer.display.sheet import stamp_of
from reviewer.forms.review import MAX_NOTE_CHARS, REVIEWER_REASONS, HoldForm, NextForm, PlaceForm, scope_of
from reviewer.models import Call, Installation, Item, Role, SecondReview
from reviewer.services.review import leases, queue, reviewing, second_sample
from reviewer.views.roles import Request, requires
from reviewer.views.sheets import (
    Json,
    answer,
    defined_items,
    desk_action,
    reviewable,
    sheet_for,
    sheet_of,
    undo_steps,
)

COUNT_LIMIT = 1000  # counting further would cost more than the rest of the request


@requires(Role.REVIEWER)
@require_safe
def review(request: Request) -> HttpResponse:
    data = PlaceForm.read(request.GET)
    scope = scope_of(data, request.user)
    if data["item"] is None:
        return _page(request, scope, queue.work_next(scope))
    if not (found := reviewable(request.user, data["item"])):
        raise Http404
    item, escalated = found[0], found[0].escalated_at is not None
    if item.call_id in second_sample.calls_hidden_from(request.user):
        pass  # the call's page says why
    elif not reviewing.may_decide(item, request.user):
        messages.warning(request, "That field is with the supervisors.")
    elif not leases.call_lease(item.call_id, request.user, escalated=escalated):
        messages.warning(request, "Somebody else is reviewing that call right now.")
    elif scope.escalated and escalated:
        return _page(request, scope, item)
    else:
        return _page(request, replace(scope, escalated=escalated), item, single=True)
    return redirect("call", item.call_id)


@desk_action
def next_call(request: Request) -> HttpResponse:
    data = NextForm.read(request.POST)
    scope = scope_of(data, request.user)
    work = queue.work_next(scope, ahead=data["ahead"], besides=data["besides"])
    return answer(sheet=sheet_for(work, request.user), counts=_counts(scope, work))


@desk_action
def hold(request: Request) -> HttpResponse:
    """Keep a page's leases. Names the calls that it has lost, and resends the one on screen if it changed."""
    data, user = HoldForm.read(request.POST), request.user
    scope, on_screen = scope_of(data, user), data["call"]
    if data["leave"]:
        leases.leases_release(user, data["leave"])
    wanted = dict.fromkeys(data["ahead"], True) | dict.fromkeys(
        filter(None, [on_screen, *data["keep"]]), False
    )
    visible = Call.objects.visible_to(user).filter(pk__in=wanted).values_list("pk", flat=True)
    blind = set(data["second"])
    kept = {
        pk
        for pk in visible
        if (
            second_sample.call_lease_blind(pk, user)
            if pk in blind
            else leases.call_lease(pk, user, escalated=scope.escalated, ahead=wanted[pk])
        )
    }
    changed = on_screen in kept - blind and stamp_of(defined_items(on_screen)) != data["stamp"]
    return answer(lost=sorted(set(wanted) - kept), sheet=sheet_of(on_screen, user) if changed else None)


def _page(
    request: Request, scope: queue.QueueFilter, work: Item | SecondReview | None, *, single: bool = False
) -> HttpResponse:
    start = {
        "user": request.user.pk,
        "is_supervisor": request.user.is_supervisor,
        "place": scope.filters | {"escalated": scope.escalated, "single": single},
        "sheet": sheet_for(work, request.user),
        "item": work.pk if isinstance(work, Item) and "item" in request.GET else None,
        "counts": _counts(scope, work),
        "undo": undo_steps(request.user),
    }
    waiting = queue.QueueFilter(scope.user, escalated=scope.escalated).items()
    forms = Installation.load().forms()
    context = {
        "scope": scope,
        "start": to_jsonable_python(start),
        "filters": [
            ("field", scope.field, [(field_id, forms.label(field_id)) for field_id in forms.scored]),
            ("payer", scope.payer, _options(waiting, "payer", scope.payer)),
            ("client", scope.client, _options(waiting, "client", scope.client)),
        ],
        "reasons": REVIEWER_REASONS,
        "max_note_chars": MAX_NOTE_CHARS,
    }
    return render(request, "reviewer/review.html", context)


def _counts(scope: queue.QueueFilter, offered: Item | SecondReview | None) -> Json:
    waiting, user = sum(rows.values("pk")[: COUNT_LIMIT + 1].count() for rows in scope.work()), scope.user
    return {
        "waiting": min(waiting, COUNT_LIMIT),
        "is_more": waiting > COUNT_LIMIT,
        "skipped": 0 if offered else sum(rows.count() for rows in queue.rows_skipped(scope)),
        "escalations": Item.objects.visible_to(user).escalated().count() if user.is_supervisor else None,
    }


def _options(waiting: QuerySet[Item], column: str, chosen: str) -> list[tuple[str, str]]:
    names = {*waiting.values_list(column, flat=True).distinct()[:COUNT_LIMIT], chosen} - {""}
    return [(name, name) for name in sorted(names, key=str.casefold)]
