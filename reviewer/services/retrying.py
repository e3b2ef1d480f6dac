"""Claims and back-off for work that calls another system."""

import random
from collections.abc import Sequence
from datetime import timedelta
from typing import TypeVar

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from reviewer.models.outbox import Retried

Row = TypeVar("Row", bound=Retried)
State = Retried.State


def due(rows: QuerySet[Row]) -> QuerySet[Row]:
    return rows.filter(state=State.WAITING, due_at__lte=timezone.now())


@transaction.atomic
def claim(rows: QuerySet[Row], count: int, lease_s: float) -> list[Row]:
    """Take due rows for a while. The attempt is counted before it is made."""
    claimed = list(
        due(rows)
        .select_for_update(no_key=True, skip_locked=True, of=["self"])
        .order_by("due_at", "pk")[:count]
    )
    until = timezone.now() + timedelta(seconds=lease_s)
    rows.filter(pk__in=[row.pk for row in claimed]).update(attempts=F("attempts") + 1, due_at=until)
    for row in claimed:
        row.attempts, row.due_at = row.attempts + 1, until
    return claimed


def conclude(row: Retried, outcome: str, *, done: bool, delays_s: Sequence[float]) -> bool:
    """Record an attempt; `delays_s` are the waits between attempts. False if the row has moved on."""
    state, delay_s = State.DONE if done else State.FAILED, 0.0
    made = row.attempts - row.earlier_attempts
    if not done and made <= len(delays_s):
        state, delay_s = State.WAITING, delays_s[made - 1] * random.uniform(1, 1.2)
    mine = type(row)._default_manager.filter(pk=row.pk, due_at=row.due_at)
    return bool(mine.update(state=state, outcome=outcome, due_at=timezone.now() + timedelta(seconds=delay_s)))


def restart(rows: QuerySet[Row]) -> int:
    """Their back-off begins anew, and their attempts go on being counted."""
    return rows.update(state=State.WAITING, earlier_attempts=F("attempts"), due_at=timezone.now())
