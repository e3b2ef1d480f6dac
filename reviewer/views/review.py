"""The review screen's actions. Each answers with the next field to look at."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect, retarget

from autoreview.schema.errors import InputError
from autoreview.schema.forms import Form
from reviewer.display import notices
from reviewer.display.notices import Notice
from reviewer.forms.review import DecisionForm, PlaceForm, UndoForm, UnskipForm, scope_of
from reviewer.models import Decision, Installation, Item, Reason, Role, Status
from reviewer.services.review import queue, reviewing
from reviewer.views.desk import render_desk
from reviewer.views.roles import Request, View, requires

Data = dict[str, Any]
GONE = Notice("Not saved: that field is no longer in the system, or no longer yours to see.", "warning")


def desk_action(view: Callable[[Request], HttpResponse]) -> View:
    """A page left open must not act in the name of whoever has logged in since, in another tab."""

    @wraps(view)
    def guarded(request: Request) -> HttpResponse:
        if request.POST.get("user", str(request.user.pk)) != str(request.user.pk):
            return HttpResponse(status=401)
        return view(request)

    return requires(Role.REVIEWER)(require_POST(guarded))


@requires(Role.REVIEWER)
@require_safe
def review(request: Request) -> HttpResponse:
    data, form = PlaceForm.read(request.GET), Installation.load().form()
    scope = scope_of(data, request.user)
    if data["item"] is None:
        return render_desk(request, scope, form)
    item = get_object_or_404(_reviewable(request, form), pk=data["item"])
    if not reviewing.may_decide(item, request.user):
        messages.warning(request, "That field is with the supervisors.")
    elif item.status == Status.NEEDS_REVIEW and not queue.item_take(item, request.user):
        messages.warning(request, "Somebody else is reviewing that field right now.")
    else:
        return render_desk(request, scope, form, item, single=not scope.escalated)
    return redirect("call", item.call_id)


@desk_action
def settle(request: Request) -> HttpResponse:
    text = request.POST.get("value", "")
    return _decide(
        request, lambda seen, data, form: reviewing.item_settle(seen, text, form, insist=data["insist"]), text
    )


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
    data, form = DecisionForm.read(request.POST), Installation.load().form()
    if not (item := _reviewable(request, form).filter(pk=data["item"]).first()):
        return _move_on(request, data, form, GONE)
    queue.item_skip(item, request.user)
    notice = Notice(f"{form.label(item.field)}: skipped.", "info")
    return _move_on(request, data, form, notice, item, skipped_pk=item.pk)


@desk_action
def unskip(request: Request) -> HttpResponse:
    """Bring back the one skipped item that is named, or else all of them."""
    data, form = UnskipForm.read(request.POST), Installation.load().form()
    skipped = queue.items_skipped(scope_of(data, request.user))
    chosen = skipped.filter(pk=data["skipped"]) if data["skipped"] else skipped
    item = chosen.first() if data["skipped"] else None
    queue.items_unskip(chosen, request.user)
    shown = item if item and queue.item_take(item, request.user) else None
    return _move_on(request, data, form, Notice("Back in your queue.", "info"), show=shown)


@desk_action
def undo(request: Request) -> HttpResponse:
    data, form = UndoForm.read(request.POST), Installation.load().form()
    item = reviewing.decision_undo(data["decision"], request.user)
    if item is None:
        notice = Notice("Nothing was undone: that decision was already undone or replaced.", "warning")
        return _move_on(request, data, form, notice)
    is_open = item.field in form.fields and not item.is_settled
    return _move_on(request, data, form, notices.undone(item, form), show=item if is_open else None)


@desk_action
def hold(request: Request) -> HttpResponse:
    """Keep the reviewer's leases. Answers 409 if the field on their screen has gone to somebody else."""
    data = DecisionForm.read(request.POST)
    queue.leases_renew(request.user)
    item = Item.objects.visible_to(request.user).filter(pk=data["item"], version=data["version"]).first()
    return HttpResponse(status=204 if item and item.holder() in (None, request.user.pk) else 409)


def _reviewable(request: Request, form: Form) -> QuerySet[Item]:
    return Item.objects.visible_to(request.user).defined().filter(field__in=form.fields)


def _decide(
    request: Request, act: Callable[[reviewing.Sighting, Data, Form], Decision], typed: str = ""
) -> HttpResponse:
    data, form = DecisionForm.read(request.POST), Installation.load().form()
    scope = scope_of(data, request.user)
    if not (item := _reviewable(request, form).filter(pk=data["item"]).first()):
        return _move_on(request, data, form, GONE)
    seen = reviewing.Sighting(item, data["version"], request.user, data["duration_s"])
    try:
        notice = notices.saved(act(seen, data, form), form)
    except reviewing.Stale as stale:
        notice = notices.not_saved(stale, form, typed)
    except InputError as error:
        problem = {"problem": str(error), "may_insist": isinstance(error, reviewing.OddValue)}
        if request.htmx:
            return retarget(
                render(request, "reviewer/review_decision.html#problem", problem, status=422), "#problem"
            )
        return render_desk(
            request, scope, form, item, status=422, typed=typed, single=data["single"], **problem
        )
    return _move_on(request, data, form, notice, item)


def _move_on(
    request: Request,
    data: Data,
    form: Form,
    notice: Notice,
    done: Item | None = None,
    *,
    show: Item | None = None,
    **extra: Any,
) -> HttpResponse:
    """To the next field or, when `done` was opened from its call, back there."""
    scope = scope_of(data, request.user)
    leaves = data["single"] and done
    if request.htmx and not leaves:
        return render_desk(request, scope, form, show, notice=notice, **extra)
    getattr(messages, notice.tone)(request, notice.text)
    if leaves and done:
        url = reverse("call", args=[done.call_id])
    else:
        query = urlencode(scope.filters | ({"escalated": "1"} if scope.escalated else {}))
        url = f"{reverse('review')}?{query}".rstrip("?")
    return HttpResponseClientRedirect(url) if request.htmx else redirect(url)
