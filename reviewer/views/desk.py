"""Rendering the review screen: the whole page at first, then only its `work` fragment."""

import json
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone

from autoreview.schema.calls import FieldValue
from autoreview.schema.forms import Form
from autoreview.schema.verdicts import Verdict
from reviewer import engine
from reviewer.display import notices
from reviewer.display.candidates import candidates, led_by
from reviewer.display.conversation import conversation
from reviewer.display.sources import rebuilt_value, sources_of
from reviewer.forms.review import MAX_NOTE_CHARS, REVIEWER_REASONS
from reviewer.models import Access, Action, Call, Decision, Item, Status
from reviewer.services.access import access_log
from reviewer.services.review import queue, reviewing
from reviewer.views.roles import Request

COUNT_LIMIT = 1000  # counting further would cost more than the rest of the request


@transaction.atomic  # the lease and its entry in the access log share one commit
def render_desk(
    request: Request,
    scope: queue.QueueFilter,
    form: Form,
    item: Item | None = None,
    *,
    status: int = 200,
    **extra: Any,
) -> HttpResponse:
    """Show `item`, or else the next one in `scope`."""
    item = item or queue.item_next(scope)
    if item is None and request.GET.get("poll"):
        return HttpResponse(status=204)
    context = {
        "scope": scope,
        "waiting": scope.items().values("pk")[: COUNT_LIMIT + 1].count(),
        "count_limit": COUNT_LIMIT,
        **_undo_context(scope, form),
        **(_item_context(request, item, form) if item else _empty_context(scope)),
        **extra,
    }
    if request.htmx:
        return render(request, "reviewer/review.html#work", context, status=status)
    return render(request, "reviewer/review.html", context | _page_context(scope, form), status=status)


def _item_context(request: Request, item: Item, form: Form) -> dict[str, Any]:
    call = get_object_or_404(Call.objects.select_related("transcript"), pk=item.call_id)  # just erased?
    siblings = list(call.items.filter(field__in=form.fields).select_related("evidence").order_by("pk"))
    access_log(Access.Kind.VIEW, user=request.user, call_pk=call.pk)
    verdict = _verdict(next((each for each in siblings if each == item), item), call, siblings, form)
    history = _history(item)
    sources = sources_of(item, verdict, siblings, history, form)
    rebuilt = rebuilt_value(item, verdict, sources, history)
    if verdict and rebuilt:
        verdict = led_by(verdict, rebuilt, form)
    turns = conversation(call.transcript.turns, verdict)
    answers = [shown.turn for shown in turns if shown.is_answer and shown.turn.start is not None]
    definition = form.fields[item.field]
    return {
        "item": item,
        "call": call,
        "label": form.label(item.field),
        "definition": definition,
        "live_value": reviewing.one_line(item.live_value),
        "typed": reviewing.one_line(item.value if item.is_settled else rebuilt or item.live_value),
        "candidates": candidates(item.live_value, verdict, item.field, form),
        "turns": turns,
        "turn_indexes": [shown.index for shown in turns],
        "called_on": call.local_start and call.local_start.date(),
        "never_asked": verdict is not None and not verdict.questions,
        "segments": json.dumps([[turn.start, turn.end] for turn in answers]),
        "overdue": call.due_at is not None and call.due_at < timezone.now(),
        # Only the fields that meet a person: what the model did with the others must not sway them.
        "steps": [
            (form.label(each.field), each)
            for each in siblings
            if each == item or each.status == Status.NEEDS_REVIEW or each.decided_by_id
        ],
        "sources": [(form.label(each.field), each) for each in sources],
        "remark": _remark(item, history),
    }


def _verdict(item: Item, call: Call, siblings: list[Item], form: Form) -> Verdict | None:
    if hasattr(item, "evidence"):
        return item.evidence.verdict
    if item.imported_gold is None:
        return None  # scoring failed on this call, or has yet to reach it
    # Imported history is never scored, so its answers are found now.
    live = {each.field: FieldValue(value=each.live_value) for each in siblings}
    verdicts = engine.untrained_model(form).check([call.for_engine(live)], form)
    return next((verdict for verdict in verdicts if verdict.field == item.field), None)


def _history(item: Item) -> list[Decision]:
    """The call's decisions, latest first. A field that was never decided on needs none."""
    steps = Decision.objects.filter(call_id=item.call_id, text__isnull=False).select_related("text", "user")
    return list(steps.order_by("-pk")) if item.version else []


def _remark(item: Item, history: list[Decision]) -> Decision | None:
    """The step that brought a field back to review, or to a supervisor."""
    step = next((each for each in history if (each.item_id, each.version) == (item.pk, item.version)), None)
    return None if item.is_settled or (step and step.action == Action.UNDO) else step


def _undo_context(scope: queue.QueueFilter, form: Form) -> dict[str, Any]:
    latest = reviewing.decisions_undoable(scope.user).values_list("pk", "field", "action").first()
    if not latest:
        return {}
    pk, field, action = latest
    return {
        "undo_pk": pk,
        "undo_label": "dismissal" if action == Action.DISMISS else notices.field_label(field, form),
    }


def _empty_context(scope: queue.QueueFilter) -> dict[str, Any]:
    return {"skipped": queue.items_skipped(scope).count()}


def _page_context(scope: queue.QueueFilter, form: Form) -> dict[str, Any]:
    waiting = queue.QueueFilter(scope.user, escalated=scope.escalated).items()
    return {
        "filters": [
            ("field", scope.field, [(name, form.label(name)) for name in form.fields]),
            ("payer", scope.payer, _options(waiting, "payer", scope.payer)),
            ("client", scope.client, _options(waiting, "client", scope.client)),
        ],
        "reasons": REVIEWER_REASONS,
        "max_note_chars": MAX_NOTE_CHARS,
    }


def _options(waiting: QuerySet[Item], column: str, chosen: str) -> list[tuple[str, str]]:
    names = {*waiting.values_list(column, flat=True).distinct()[:COUNT_LIMIT], chosen} - {""}
    return [(name, name) for name in sorted(names, key=str.casefold)]
