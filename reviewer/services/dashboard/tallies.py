"""Keeps the dashboard's daily counts, recounting only the days on which something has changed."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from functools import reduce
from operator import or_
from typing import Any

from django.db import connection, transaction
from django.db.models import Count, Exists, Max, Min, OuterRef, Q, Sum
from django.db.models.functions import Least, TruncDate
from django.utils import timezone

from reviewer.models import SETTLED, Call, Decision, Item, Source, Status, Tally, TallyMark
from reviewer.models.bulk import insert_rows
from reviewer.services.promise.audits import AUDITED, CORRECTS, MISSED, NULL, WRONG

By = Tally.By
Row = dict[str, Any]

TALLY_LOCK = (6, 0)
SLACK = timedelta(minutes=1)  # a row is stamped some time before its transaction commits
LIVE_UP_TO_VALUES = 6000  # a smaller installation is recounted on every view
BREAK_S = 300.0  # a longer look at one value is a break, and counts as this much

# Imported history was never the app's work, nor were the keys of rows, so they are in none of the figures.
WORK = Q(historical=False) & ~Q(status=Status.UNDEFINED) & ~Q(status=Status.APPROVED, source=Source.RULE)
WAITING = Q(status=Status.NEEDS_REVIEW)
COUNTS: dict[str, Any] = {
    "pending": Q(status=Status.PENDING),
    "scored": ~Q(status=Status.PENDING),
    "auto_approved": Q(status=Status.AUTO_APPROVED),
    "waiting": WAITING,
    "settled": Q(status__in=SETTLED),
    "wrong": WRONG,
    "audited": AUDITED & ~NULL & ~CORRECTS,
    "audit_errors": AUDITED & ~NULL & ~CORRECTS & WRONG,
    "approved_nulls": Q(status=Status.NOT_GIVEN, source=Source.MODEL),
    "audited_nulls": AUDITED & NULL,
    "null_errors": AUDITED & NULL & WRONG,
    "auto_corrected": Q(status=Status.AUTO_CORRECTED),
    "audited_corrections": AUDITED & CORRECTS,
    "correction_errors": AUDITED & CORRECTS & MISSED,
}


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
        *Tally.objects.filter(client=None, by=By.TOTAL, pending__gt=0).values_list("day", flat=True),
    }


def _on(column: str, days: set[date] | None) -> Q:
    """As ranges, which an index can serve."""

    def start(day: date) -> datetime:
        return timezone.make_aware(datetime.combine(day, time()))

    ranges = (
        Q(**{f"{column}__gte": start(day), f"{column}__lt": start(day + timedelta(days=1))})
        for day in days or ()
    )
    return reduce(or_, ranges, Q())


def _count(days: set[date] | None) -> Iterator[tuple[str, str, Row]]:
    """Gives the kind of tally, its key, and counts to add to it."""
    items = Item.objects.filter(WORK, _on("call__arrived_at", days))
    counts = {name: Count("pk", filter=condition) for name, condition in COUNTS.items()}
    cells = items.values("client", "field_id", "payer", day=TruncDate("call__arrived_at"))
    for cell in cells.annotate(**counts, oldest_waiting=Min("arrived_at", filter=WAITING)).iterator():
        row: Row = dict(cell)
        field, payer = row.pop("field_id"), row.pop("payer")
        yield from [(By.TOTAL, "", row), (By.FIELD, field, row), (By.PAYER, payer, row)]

    work = Item.objects.filter(WORK, call=OuterRef("pk"))
    needed_someone = Exists(work.filter(~Q(source__in=[Source.MODEL, Source.RULE])))
    calls = Call.objects.filter(Exists(work.filter(COUNTS["scored"])), _on("arrived_at", days))
    for name, counted in [("calls", calls), ("untouched_calls", calls.filter(~needed_someone))]:
        for total in counted.values("client", day=TruncDate("arrived_at")).annotate(**{name: Count("pk")}):
            yield By.TOTAL, "", dict(total)

    decisions = Decision.objects.filter(_on("created_at", days), user__isnull=False, status__in=SETTLED)
    timed = Q(duration_s__isnull=False)
    for pace in decisions.values("call__client", "user__username", day=TruncDate("created_at")).annotate(
        decisions=Count("pk"),
        timed=Count("pk", filter=timed),
        time_s=Sum(Least("duration_s", BREAK_S), filter=timed, default=0),
    ):
        row = dict(pace)
        row["client"] = row.pop("call__client")
        yield By.REVIEWER, row.pop("user__username"), row


def _merge(parts: Iterable[tuple[str, str, Row]]) -> list[Tally]:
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
