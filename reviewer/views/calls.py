"""Finding a call, reading its history, and erasing it."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Prefetch
from django.forms import CharField, Form
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from autoreview.schema.calls import Turn
from reviewer.display import notices
from reviewer.display.conversation import PART_CHARS
from reviewer.models import (
    OPEN,
    Access,
    Call,
    Decision,
    Delivery,
    ErasedCall,
    Installation,
    Item,
    ModelFile,
    Role,
)
from reviewer.models.items import QUEUE_ORDER
from reviewer.services.access import access_log
from reviewer.services.retention import erasure, loose_recordings
from reviewer.services.review import finding, reviewing, second_sample, undoing
from reviewer.services.scoring import retirement
from reviewer.views.roles import Request, requires

PAGE_SIZE = 50


class SearchForm(Form):
    q = CharField(required=False)


@requires(Role.REVIEWER)
@require_http_methods(["GET", "HEAD", "POST"])
def search(request: Request) -> HttpResponse:
    """The search is posted, because a value in a URL would end up in proxies' logs."""
    form = SearchForm(request.POST)
    query = form.cleaned_data["q"] if form.is_valid() else ""
    calls, hidden = Call.objects.visible_to(request.user), second_sample.calls_hidden_from(request.user)
    if query:
        calls = calls.filter(pk__in=finding.calls_matching(query, request.user, PAGE_SIZE + 1, hidden))
    items = Prefetch("items", Item.objects.order_by("pk"))
    found = list(calls.order_by("-pk").prefetch_related(items)[: None if query else PAGE_SIZE])
    found.sort(key=lambda call: call.external_id.casefold() != query.casefold())
    shown = [call.pk for call in found[:PAGE_SIZE]]
    access_log(Access.Kind.SEARCH, user=request.user, call_pks=shown, count=len(shown))
    context = {
        "query": query,
        "calls": found[:PAGE_SIZE],
        "more": len(found) > PAGE_SIZE,
        "hidden": hidden,
        "awaiting": second_sample.calls_awaiting(request.user, shown),
    }
    return render(request, "reviewer/calls.html#results" if request.htmx else "reviewer/calls.html", context)


@requires(Role.REVIEWER)
@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    call = get_object_or_404(Call.objects.visible_to(request.user).select_related("transcript"), pk=pk)
    if call.pk in second_sample.calls_hidden_from(request.user):
        second_sample.blind_view_log(call.pk, request.user)
        return render(request, "reviewer/call.html", {"is_blind": True, **_turns(request, call)})
    access_log(Access.Kind.VIEW, user=request.user, call_pk=call.pk)
    form = Installation.load().form(call.form_id)
    rows = [
        {
            "item": item,
            "label": form.value_label(item.field),
            "may_decide": reviewing.is_reviewed(item, form) and reviewing.may_decide(item, request.user),
        }
        for item in call.items.select_related("decided_by").order_by("pk")
    ]
    history = [
        (decision, form.value_label(decision.field), notices.outcome(decision))
        for decision in call.decisions.filter(text__isnull=False)
        .select_related("text", "user")
        .order_by("-pk")
    ]
    return render(request, "reviewer/call.html", {"rows": rows, "history": history, **_turns(request, call)})


def _turns(request: Request, call: Call) -> dict[str, object]:
    """The transcript, or one part of one that is far longer than any real call's."""
    parts: list[list[Turn]] = [[]]
    chars = 0
    for turn in call.transcript.turns:
        if (chars := chars + len(turn.best)) > PART_CHARS:
            parts.append([])
            chars = len(turn.best)
        parts[-1].append(turn)
    part = Paginator(parts, 1).get_page(request.GET.get("part"))
    return {"call": call, "turns": part[0], "part": part}


@requires(Role.ADMIN)
@require_http_methods(["GET", "HEAD", "POST"])
def erase(request: Request, pk: int) -> HttpResponse:
    """Its messages name no call, since they wait in a cookie or a session."""
    call = Call.objects.visible_to(request.user).filter(pk=pk).first()
    if call is None:
        get_object_or_404(ErasedCall, call_pk=pk)
        messages.info(request, "That call is already erased.")
        return redirect("calls")
    if request.method != "POST":
        return render(request, "reviewer/call_erase.html", _at_stake(call))
    try:
        erasure.call_erase(call, user=request.user)
    except erasure.Busy as error:
        messages.error(request, str(error))
        return redirect("call_erase", pk)
    messages.success(request, f"The call is erased. {retirement.retirement_notice()}")
    if notice := loose_recordings.undeleted_notice():
        messages.warning(request, notice)
    return redirect("calls")


def _at_stake(call: Call) -> dict[str, object]:
    return {
        "call": call,
        "unsettled": call.items.filter(status__in=OPEN).count(),
        "undelivered": Delivery.objects.filter(call=call).exclude(state=Delivery.State.DONE).count(),
        "trained": ModelFile.objects.filter(trained_on__contains=[call.pk]).count(),
    }


@requires(Role.SUPERVISOR)
@require_safe
def escalations(request: Request) -> HttpResponse:
    forms = Installation.load().forms()
    waiting = Item.objects.visible_to(request.user).escalated()
    items = list(waiting.select_related("call").order_by(*QUEUE_ORDER)[:PAGE_SIZE])
    trails = undoing.trails_of(Decision.objects.filter(item__in=items))
    if items:
        shown = {item.call_id for item in items}
        access_log(Access.Kind.SEARCH, user=request.user, call_pks=shown, count=len(items))
    rows = [
        (item, forms.named(item.form_id).value_label(item.field), undoing.standing(item, trails))
        for item in items
    ]
    return render(request, "reviewer/escalations.html", {"rows": rows, "count": waiting.count()})
