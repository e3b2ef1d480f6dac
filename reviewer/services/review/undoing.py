"""Taking decisions back, latest first."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import takewhile

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from reviewer.models import (
    SETTLED,
    Action,
    Call,
    Decision,
    Installation,
    Item,
    SecondReview,
    Source,
    Status,
    User,
)
from reviewer.models.items import GOLD_SOURCES
from reviewer.models.logs import ESCALATIONS
from reviewer.services import derivation
from reviewer.services.decisions import Change, items_change
from reviewer.services.review import leases, reviewing

UNDO_WINDOW = timedelta(hours=12)
UNDOABLE = (Action.SETTLE, Action.DISMISS, Action.ESCALATE)
MAX_LOOKED_AT = 100  # of a person's latest decisions, for those that still stand

Trails = dict[int, list[Decision]]


@dataclass(frozen=True)
class Undone:
    item: Item
    repeated: bool = False  # this person had undone it already


def trails_of(decisions: QuerySet[Decision]) -> Trails:
    """By item, its steps in order, without the undos and what they took back. The last one stands."""
    trails: Trails = {}
    for step in decisions.filter(text__isnull=False).select_related("text", "user").order_by("version"):
        trail = trails.setdefault(step.item_id, [])
        if step.action == Action.UNDO:
            del trail[-1:]
        elif not (step.action == Action.REVISE and step.status == Status.NEEDS_REVIEW):  # still escalated
            trail.append(step)
    return trails


def standing(item: Item, trails: Trails) -> Decision | None:
    """The step that gave the item its present state. An undo may have reopened it instead of going back."""
    step = next(reversed(trails.get(item.pk, [])), None)
    state = (item.status, item.escalated_at is not None)
    return step if step and (step.status, step.action in ESCALATIONS) == state else None


def decisions_undoable(user: User, *, before: int | None = None) -> list[Decision]:
    """What this person could undo one after another, latest first. A dismissed call counts once."""
    recent = _recent(user).filter(**({"pk__lt": before} if before else {}))
    latest = list(recent.select_related("item", "call").order_by("-created_at", "-pk")[:MAX_LOOKED_AT])
    trails = trails_of(Decision.objects.filter(item__in={each.item_id for each in latest}))
    reached: set[int] = set()  # the items whose latest step is among those found
    found: list[Decision] = []
    for decision in latest:
        trail = trails.get(decision.item_id, [])
        stands = trail[-1:] == [decision] and (decision.item_id in reached or standing(decision.item, trails))
        if stands and not _names_a_row(decision.item):
            reached.add(trail.pop().item_id)
            if found and _dismissed_together(found[-1], decision):
                found.pop()
            found.append(decision)
    return found


@transaction.atomic
def decision_undo(decision_pk: int, user: User) -> Undone | None:
    """Put back what a decision replaced: a gold value, an escalation, or else the open value.

    None if the decision is not this person's, or another has replaced it.
    """
    if not (asked := _recent(user).filter(pk=decision_pk).first()):
        return None
    Call.objects.filter(pk=asked.call_id).only("pk").lock()
    items = Item.objects.filter(call=asked.call_id).order_by("pk").in_bulk()
    history = Decision.objects.filter(call=asked.call_id)
    trails = trails_of(history)
    if not (item := items.get(asked.item_id)) or _names_a_row(item):
        return None
    if standing(item, trails) != asked:
        return None if asked in trails.get(item.pk, []) else Undone(item, repeated=True)

    steps = [step for each in items.values() if (step := standing(each, trails))]
    taken_back = [step for step in steps if step == asked or _dismissed_together(step, asked)]
    changes = [way_back(items[step.item_id], trails[step.item_id]) for step in taken_back]
    changes = [_unless_contradicted(change, items.values()) for change in changes]
    restorations = [way_back(items[step.item_id], trails[step.item_id]) for step in _reopenings(asked, steps)]
    changes += [change for change in restorations if change.status in SETTLED]
    items_change(changes, source=Source.PERSON, user=user)
    SecondReview.objects.filter(
        call=item.call_id, drawn_at__in=[step.created_at for step in taken_back]
    ).delete()
    leases.call_lease(item.call_id, user, escalated=item.escalated_at is not None)
    return Undone(item)


def _recent(user: User) -> QuerySet[Decision]:
    since = timezone.now() - UNDO_WINDOW
    return Decision.objects.visible_to(user).filter(user=user, created_at__gt=since, action__in=UNDOABLE)


def _names_a_row(item: Item) -> bool:
    """Whoever adds a row settles its key. A key is never reviewed, so it must not be reopened."""
    return item.is_in_added_row and not reviewing.is_reviewed(item, Installation.load().form(item.form_id))


def _dismissed_together(one: Decision, other: Decision) -> bool:
    return one.action == other.action == Action.DISMISS and (
        (one.call_id, one.user_id) == (other.call_id, other.user_id)
    )


def _reopenings(decision: Decision, steps: Sequence[Decision]) -> list[Decision]:
    """Those of `steps` with which `decision` reopened the values built from its own."""
    later = Decision.objects.filter(call=decision.call_id, pk__gt=decision.pk).order_by("pk")
    caused = list(takewhile(lambda step: step.action == Action.SOURCE_CHANGED, later))
    return [step for step in steps if step in caused]


def way_back(item: Item, trail: Sequence[Decision]) -> Change:
    """To the state before the trail's last step. What a model had settled is reopened instead."""
    step = trail[-1]
    earlier = next(
        (each for each in reversed(trail[:-1]) if each.action != Action.REVISE), None
    )  # decided it
    if earlier and earlier.action in ESCALATIONS:
        return Change(item, Status.NEEDS_REVIEW, action=Action.UNDO, escalated_at=earlier.created_at)
    # Imported history arrives settled, with no decision.
    source, user, reason = (
        (Source(earlier.source), earlier.user, earlier.reason) if earlier else (Source.IMPORT, None, "")
    )
    if step.previous_status not in SETTLED or source not in GOLD_SOURCES:
        return Change(item, Status.NEEDS_REVIEW, action=Action.UNDO)
    status, value = Status(step.previous_status), step.text.previous_value
    return Change(item, status, value, Action.UNDO, reason, credit=(source, user))


def _unless_contradicted(change: Change, siblings: Iterable[Item]) -> Change:
    """A value built from a name that has changed since is not put back, but reopened."""
    item = change.item
    if change.value and derivation.name_contradicted(
        item, change.value, siblings, Installation.load().form(item.form_id)
    ):
        return Change(item, Status.NEEDS_REVIEW, action=Action.UNDO)
    return change
