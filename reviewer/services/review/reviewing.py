"""What a person can do to a field. Each action names the version that they saw, so repeats are harmless."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from autoreview.schema.calls import MAX_VALUE_CHARS
from autoreview.schema.errors import InputError
from autoreview.schema.forms import Form
from reviewer import engine
from reviewer.models import OPEN, SETTLED, Action, Decision, Item, Reason, Source, Status, User
from reviewer.models.items import GOLD_SOURCES
from reviewer.services.decisions import Change, gold_status, items_change
from reviewer.services.review import queue

UNDO_WINDOW = timedelta(hours=12)


class OddValue(InputError):
    """The value does not fit its field, but a reviewer may insist on it."""


@dataclass
class Stale(Exception):
    """The item was decided on after this person saw it, and nothing was changed."""

    latest: Decision | None
    repeated: bool  # that decision was this very one, sent before


@dataclass(frozen=True)
class Sighting:
    """An item as a person had it on screen."""

    item: Item
    version: int
    user: User
    duration_s: float | None = None


def one_line(text: str | None) -> str:
    """A value as a text box can hold it."""
    return " ".join((text or "").split())


def item_settle(seen: Sighting, text: str, form: Form, *, insist: bool = False) -> Decision:
    """Make `text` the gold value. Raises `InputError` if it cannot be one."""
    item, value = seen.item, one_line(text)
    if not value:
        raise InputError("Type a value, take a suggestion, or mark it as not given.")
    if len(value) > MAX_VALUE_CHARS or "\0" in value:
        raise InputError(f"A value is plain text of at most {MAX_VALUE_CHARS:,} characters.")
    try:
        normal = value if insist else engine.normalize(value, form.fields[item.field], form.locale)
    except InputError as error:
        raise OddValue(str(error)) from None
    gold = item.live_value if value == one_line(item.live_value) else normal
    return _decide(seen, Change(item, gold_status(item, gold, form), gold, duration_s=seen.duration_s))


def item_mark_not_given(seen: Sighting, reason: Reason) -> Decision:
    return _decide(seen, Change(seen.item, Status.NOT_GIVEN, reason=reason, duration_s=seen.duration_s))


def item_escalate(seen: Sighting, note: str) -> Decision:
    """Move it to the supervisors' queue."""
    change = Change(
        seen.item, Status.NEEDS_REVIEW, action=Action.ESCALATE, note=note, duration_s=seen.duration_s
    )
    return _decide(seen, change)


@transaction.atomic
def call_dismiss(seen: Sighting) -> Decision:
    """Settle this field, and the call's other open ones, as not given because the call failed."""

    def dismissal(item: Item, duration_s: float | None = None) -> Change:
        return Change(item, Status.NOT_GIVEN, None, Action.DISMISS, Reason.CALL_FAILED, duration_s=duration_s)

    decision = _decide(seen, dismissal(seen.item, seen.duration_s))
    others = Item.objects.filter(call_id=seen.item.call_id, status__in=OPEN)
    items_change(
        [dismissal(item) for item in others if may_decide(item, seen.user)],
        source=Source.PERSON,
        user=seen.user,
    )
    return decision


def may_decide(item: Item, user: User) -> bool:
    return user.is_supervisor or not item.escalated_at


def decisions_undoable(user: User) -> QuerySet[Decision]:
    """This person's recent decisions that still stand, latest first."""
    return (
        Decision.objects.visible_to(user)
        .filter(user=user, created_at__gt=timezone.now() - UNDO_WINDOW, item__version=F("version"))
        .filter(action__in=(Action.SETTLE, Action.DISMISS, Action.ESCALATE))
        .order_by("-created_at")
    )


@transaction.atomic
def decision_undo(decision_pk: int, user: User) -> Item | None:
    """Put back the gold value that a decision replaced, or else reopen its item and lease it to `user`.

    None if the decision no longer stands.
    """
    undoable = decisions_undoable(user).select_related("item", "text")
    if not (decision := undoable.filter(pk=decision_pk).first()):
        return None
    together = decision.action == Action.DISMISS
    decisions = undoable.filter(call_id=decision.call_id, action=Action.DISMISS) if together else [decision]
    changes = [
        _restoration(each) or Change(each.item, Status.NEEDS_REVIEW, action=Action.UNDO)
        for each in sorted(decisions, key=lambda each: each.item_id)
    ]
    changes += filter(None, map(_restoration, _reopenings_by(decision).select_related("item", "text")))
    items = [undone.item for undone in items_change(changes, source=Source.PERSON, user=user)]
    for item in items:
        queue.item_take(item, user)
    return items[0] if items else None


def _reopenings_by(decision: Decision) -> QuerySet[Decision]:
    """The steps that reopened fields built from this decision's, where nothing has been decided since."""
    later = Decision.objects.filter(call_id=decision.call_id, pk__gt=decision.pk)
    others = later.exclude(action=Action.SOURCE_CHANGED).exclude(action=Action.UNDO)
    standing = later.filter(action=Action.SOURCE_CHANGED, item__version=F("version"))
    return standing.exclude(Exists(others.filter(pk__lt=OuterRef("pk"))))


def _restoration(decision: Decision) -> Change | None:
    """The way back to the outcome before `decision`, if that was a person's or an import's."""
    if decision.previous_status not in SETTLED:
        return None
    steps = {step.version: step for step in decision.item.decisions.select_related("user")}
    earlier = steps.get(decision.version - 1)
    while earlier and earlier.action == Action.UNDO:  # itself a restoration, of what stood two steps before
        earlier = steps.get(earlier.version - 2)
    # Imported history arrives settled, with no decision.
    source, user, reason = (
        (Source(earlier.source), earlier.user, earlier.reason) if earlier else (Source.IMPORT, None, "")
    )
    if source not in GOLD_SOURCES:
        return None
    status, value = Status(decision.previous_status), decision.text.previous_value
    return Change(decision.item, status, value, Action.UNDO, reason, credit=(source, user))


@transaction.atomic
def _decide(seen: Sighting, change: Change) -> Decision:
    current = seen.item.version == seen.version and may_decide(seen.item, seen.user)
    if current and (made := items_change([change], source=Source.PERSON, user=seen.user)):
        for reopened in made[1:]:  # fields built from this one stay with the person who knows why
            queue.item_take(reopened.item, seen.user)
        made[0].reopened = [each.field for each in made[1:]]
        return made[0]
    steps = seen.item.decisions.filter(text__isnull=False)  # none, if the call has just been erased
    latest = steps.select_related("text", "user").order_by("version").last()
    repeated = latest is not None and (
        (latest.user, latest.version, latest.action, latest.reason, latest.text.value)
        == (seen.user, seen.version + 1, change.action, change.reason, change.value)
    )
    raise Stale(latest, repeated)
