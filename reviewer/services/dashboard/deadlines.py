"""The open values that are due. The clock alone changes that, so they are counted live, from an index."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, Min, Q, QuerySet
from django.utils import timezone

from reviewer.models import OPEN, Item

SOON = timedelta(hours=4)


@dataclass(frozen=True)
class Deadlines:
    overdue: int
    due_soon: int
    earliest: datetime | None  # among those

    soon_s = SOON.total_seconds()


def due_conditions() -> dict[str, Q]:
    now = timezone.now()
    return {
        "overdue": Q(status__in=OPEN, due_at__lt=now),
        "due_soon": Q(status__in=OPEN, due_at__gte=now, due_at__lt=now + SOON),
    }


def deadlines_of(items: QuerySet[Item]) -> Deadlines:
    now = timezone.now()
    found = items.filter(status__in=OPEN, due_at__lt=now + SOON).aggregate(
        overdue=Count("due_at", filter=Q(due_at__lt=now)), both=Count("due_at"), earliest=Min("due_at")
    )
    return Deadlines(found["overdue"], found["both"] - found["overdue"], found["earliest"])
