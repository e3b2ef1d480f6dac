"""Keeps the dashboard's daily counts, recounting only the days on which something has changed."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from functools import reduce
from operator import or_
from typing import Any

from django.db import connection, transaction
from django.db.models import Count, F, Max, Min, Q, Sum
from django.db.models.functions import Least, TruncDate
from django.utils import timezone

from reviewer.models import Call, Decision, Item, SecondReview, Tally, TallyMark
from reviewer.models.bulk import insert_rows
from reviewer.services.clock import midnight
from reviewer.services.dashboard import agreement, conditions, delays

By = Tally.By
Row = dict[str, Any]
Part = tuple[str, str, Row]  # the kind of tally, its key, and counts to add to it

TALLY_LOCK = (6, 0)
SLACK = timedelta(minutes=1)  # a row is stamped some time before its transaction commits
LIVE_UP_TO_VALUES = 6000  # a smaller installation is recounted on every view
BREAK_S = 300.0  # a longer look at one value is a break, and counts as this much


def tallies_for_viewing() -> datetime:
    """Recount now if that is quick or has never been done; otherwise the clock does. Gives their age."""
    mark = TallyMark.objects.first()
    if mark and mark.last_item_pk > LIVE_UP_TO_VALUES:
        return mark.counted_at
    return tallies_refresh()


@transaction.atomic
def tallies_refresh() -> datetime:
    _lock()
    mark = TallyMark(
        pk=1,
        counted_at=timezone.now(),
        last_item_pk=Item.objects.aggregate(last=Max("pk", default=0))["last"],
        time_zone=timezone.get_current_timezone_name(),
    )
    previous = TallyMark.objects.filter(time_zone=mark.time_zone).first()
    days = _changed_days(previous) if previous else None
    if days is None or days:
        tallies_recount(days)
    mark.save()
    return mark.counted_at


def tallies_recount(days: set[date] | None) -> None:
    """None stands for all days. The caller holds `TALLY_LOCK`."""
    (Tally.objects.all() if days is None else Tally.objects.filter(day__in=days)).delete()
    insert_rows(_merge(_count(days)))


@transaction.atomic
def tallies_expire() -> None:
    """Have everything recounted, after a change that leaves no decision behind."""
    _lock()  # a count that is running would overwrite the mark
    TallyMark.objects.update(time_zone="")


def _lock() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s, %s)", TALLY_LOCK)


def _changed_days(mark: TallyMark) -> set[date]:
    since = mark.counted_at - SLACK
    decided = Decision.objects.filter(created_at__gte=since)
    arrived = Call.objects.filter(Q(arrived_at__gte=since) | Q(scan__gt=0))
    return {
        *Item.objects.filter(pk__gt=mark.last_item_pk).dates("arrived_at", "day"),
        *arrived.dates("arrived_at", "day"),
        *decided.dates("call__arrived_at", "day"),
        *decided.dates("created_at", "day"),
        *SecondReview.objects.filter(changed_at__gte=since).dates("call__arrived_at", "day"),
        *Tally.objects.filter(client=None, by=By.TOTAL, pending__gt=0).values_list("day", flat=True),
    }


def _on(column: str, days: set[date] | None) -> Q:
    """As ranges, which an index can serve."""
    ranges = (
        Q(**{f"{column}__gte": midnight(day), f"{column}__lt": midnight(day + timedelta(days=1))})
        for day in days or ()
    )
    return reduce(or_, ranges, Q())


def _count(days: set[date] | None) -> Iterator[Part]:
    for count in (_values, _calls, _decisions, _second_reviews):
        yield from count(days)


def _values(days: set[date] | None) -> Iterator[Part]:
    items, day = (
        Item.objects.filter(conditions.WORK, _on("call__arrived_at", days)),
        TruncDate("call__arrived_at"),
    )
    counts = {
        name: Count("pk", filter=condition) for name, condition in conditions.value_conditions().items()
    }
    cells = items.values("client", "field_id", "payer", day=day)
    for cell in cells.annotate(
        **counts, oldest_waiting=Min("arrived_at", filter=conditions.WAITING)
    ).iterator():
        row: Row = dict(cell)
        field, payer = row.pop("field_id"), row.pop("payer")
        yield from [(By.TOTAL, "", row), (By.FIELD, field, row), (By.PAYER, payer, row)]
    for rung, row in delays.by_rung(items, "client", day=day):
        yield By.DELAY, rung, row


def _calls(days: set[date] | None) -> Iterator[Part]:
    for name, condition in conditions.call_conditions().items():
        counted = Call.objects.filter(condition, _on("arrived_at", days))
        for total in counted.values("client", day=TruncDate("arrived_at")).annotate(**{name: Count("pk")}):
            yield By.TOTAL, "", dict(total)


def _decisions(days: set[date] | None) -> Iterator[Part]:
    decisions = conditions.by_people(Decision.objects.filter(_on("created_at", days)))
    timed = Q(duration_s__isnull=False)
    for pace in decisions.values("call__client", "user__username", day=TruncDate("created_at")).annotate(
        decisions=Count("pk"),
        timed=Count("pk", filter=timed),
        time_s=Sum(Least("duration_s", BREAK_S), filter=timed, default=0),
    ):
        row: Row = dict(pace)
        row["client"] = row.pop("call__client")
        yield By.REVIEWER, row.pop("user__username"), row


def _second_reviews(days: set[date] | None) -> Iterator[Part]:
    reviews = SecondReview.objects.filter(_on("call__arrived_at", days))
    groups = {"client": F("item__client"), "day": TruncDate("call__arrived_at")}
    for field, row in agreement.by_field(reviews, **groups):
        yield from [(By.TOTAL, "", row), (By.FIELD, field, row)]
    for name, row in agreement.by_reviewer(reviews, **groups):
        yield By.AGREEMENT, name, row


def _merge(parts: Iterable[Part]) -> list[Tally]:
    """Add each part to its client's tally, and to the one for all clients."""
    tallies: dict[tuple[date, str | None, str, str], Row] = {}
    for by, key, row in parts:
        for client in (row["client"], None):
            tally = tallies.setdefault((row["day"], client, by, key), {})
            for name, count in row.items():
                if name == "oldest_waiting" and count:
                    tally[name] = min(count, tally.get(name) or count)
                elif count and name not in ("day", "client"):
                    tally[name] = tally.get(name, 0) + count
    return [
        Tally(day=day, client=client, by=by, key=key, **counts)
        for (day, client, by, key), counts in tallies.items()
    ]
