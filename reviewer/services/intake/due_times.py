"""Giving calls their clients' default due times. What a sender gave is kept apart, and comes first."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Subquery

from reviewer.models import OPEN, Call, DueTime, Item
from reviewer.models.bulk import update_rows


def due_times_set(calls: Sequence[Call]) -> list[Call]:
    """Sets `default_due_at` without saving it, and returns the calls in which that has changed."""
    hours = dict(DueTime.objects.values_list("client", "hours")) if calls else {}
    changed = []
    for call in calls:
        allowed = hours.get(call.client, hours.get(""))
        due_at = call.arrived_at + timedelta(hours=allowed) if allowed else None
        if due_at != call.default_due_at:
            call.default_due_at = due_at
            changed.append(call)
    return changed


@transaction.atomic
def due_times_changed() -> None:
    """Call after any change to them, to date the calls that still have open values anew."""
    unfinished = Call.objects.filter(Exists(Item.objects.filter(call=OuterRef("pk"), status__in=OPEN)))
    changed = due_times_set(unfinished.only("client", "arrived_at", "due_at", "default_due_at").lock())
    update_rows(changed, ["default_due_at"])
    default = Subquery(Call.objects.filter(pk=OuterRef("call")).values("default_due_at"))
    Item.objects.filter(call__in=[call.pk for call in changed if not call.due_at]).update(due_at=default)
