"""Finding a call, and reading its history."""

from django import forms
from django.db.models import F, Prefetch
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_http_methods, require_safe

from reviewer.display import notices
from reviewer.models import Access, Call, Decision, Installation, Item, Role
from reviewer.models.items import QUEUE_ORDER
from reviewer.services import reviewing
from reviewer.services.access import access_log
from reviewer.views.roles import Request, requires

PAGE_SIZE = 50


class SearchForm(forms.Form):
    q = forms.CharField(required=False)


@requires(Role.REVIEWER)
@require_http_methods(["GET", "HEAD", "POST"])
def search(request: Request) -> HttpResponse:
    """The search is posted, because a value in a URL would end up in proxies' logs."""
    form = SearchForm(request.POST)
    query = form.cleaned_data["q"] if form.is_valid() else ""
    calls = Call.objects.visible_to(request.user)
    if query:
        holders = Item.objects.visible_to(request.user).holding(query).values_list("call_id", flat=True)
        by_id = calls.filter(external_id__startswith=query).values_list("pk", flat=True)
        pks = {
            *by_id.filter(external_id=query),
            *by_id[: PAGE_SIZE + 1],
            *holders.order_by(F("call_id") * -1)[
                : PAGE_SIZE + 1
            ],  # not "-call_id", which would walk all calls
        }
        calls = calls.filter(pk__in=pks)
    items = Prefetch("items", Item.objects.order_by("pk"))
    found = list(calls.order_by("-pk").prefetch_related(items)[: None if query else PAGE_SIZE])
    found.sort(key=lambda call: call.external_id != query)
    access_log(Access.Kind.SEARCH, user=request.user, count=len(found[:PAGE_SIZE]))
    context = {"query": query, "calls": found[:PAGE_SIZE], "more": len(found) > PAGE_SIZE}
    return render(request, "reviewer/calls.html#results" if request.htmx else "reviewer/calls.html", context)


@requires(Role.REVIEWER)
@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    call, form = _open(request, pk), Installation.load().form()
    rows = [
        {
            "item": item,
            "label": notices.field_label(item.field, form),
            "may_decide": item.field in form.fields and reviewing.may_decide(item, request.user),
        }
        for item in call.items.select_related("decided_by").order_by("pk")
    ]
    history = [
        (decision, notices.field_label(decision.field, form), notices.outcome(decision))
        for decision in call.decisions.select_related("text", "user").order_by("-pk")
    ]
    context = {"call": call, "rows": rows, "history": history, "turns": call.transcript.turns}
    return render(request, "reviewer/call.html", context)


@requires(Role.REVIEWER)
@require_safe
def transcript(request: Request, pk: int) -> HttpResponse:
    call = _open(request, pk)
    return render(request, "reviewer/call.html#transcript", {"call": call, "turns": call.transcript.turns})


@requires(Role.SUPERVISOR)
@require_safe
def escalations(request: Request) -> HttpResponse:
    form = Installation.load().form()
    waiting = Item.objects.visible_to(request.user).escalated()
    items = list(waiting.select_related("call").order_by(*QUEUE_ORDER)[:PAGE_SIZE])
    steps = Decision.objects.filter(item__in=items, version=F("item__version")).select_related("text", "user")
    latest = {decision.item_id: decision for decision in steps}
    if items:
        access_log(Access.Kind.SEARCH, user=request.user, count=len(items))
    rows = [(item, notices.field_label(item.field, form), latest.get(item.pk)) for item in items]
    return render(request, "reviewer/escalations.html", {"rows": rows, "count": waiting.count()})


def _open(request: Request, pk: int) -> Call:
    call = get_object_or_404(Call.objects.visible_to(request.user).select_related("transcript"), pk=pk)
    access_log(Access.Kind.VIEW, user=request.user, call_pk=call.pk)
    return call
