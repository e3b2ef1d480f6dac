"""How well the recogniser hears, on the latest calls of a period that have references or gold values."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from reviewer import engine
from reviewer.models import Call, Decision, Item, User
from reviewer.services.supervision.measuring import measurements_request

MOST_CALLS = 500
MOST_SEARCHED = 20_000
FEWEST_FAIR_CALLS = 100  # fewer give rates that are less sure than biased ones are wrong
ENOUGH_MEASURED = 0.95  # while people review, the last few calls are always still to be measured
LATELY = timedelta(minutes=10)


@dataclass(frozen=True)
class Selection:
    fair: list[int]
    latest: list[int]  # fair or not

    @classmethod
    def of(cls, calls: QuerySet[Call]) -> "Selection":
        return cls(_latest(calls.exclude(fairness="")), _latest(calls))

    @property
    def pks(self) -> set[int]:
        return {*self.fair, *self.latest}

    @property
    def is_fair(self) -> bool:
        """Whether the rates are of fair calls alone. Others' values were reviewed for looking wrong."""
        return len(self.fair) >= FEWEST_FAIR_CALLS or self.fair == self.latest

    @property
    def rated(self) -> Collection[int]:
        return set(self.fair) if self.is_fair else self.pks


@dataclass(frozen=True)
class Recognition:
    selection: Selection
    measured: int  # calls, like the next
    rated: int = 0
    report: "engine.Report | None" = None  # None until enough calls are measured

    @property
    def unmeasured(self) -> int:
        return len(self.selection.pks) - self.measured


def recognition_report(user: User, client: str, start: date, end: date) -> Recognition:
    """From what the workers have measured. It asks them for the rest."""
    first, last = (timezone.make_aware(datetime.combine(day, time())) for day in (start, end + timedelta(1)))
    calls = Call.objects.visible_to(user).filter(arrived_at__gte=first, arrived_at__lt=last)
    selection = Selection.of(calls.filter(client=client) if client else calls)
    rows = list(measurements_request(selection.pks).only("content").order_by("pk"))
    if len(rows) < ENOUGH_MEASURED * len(selection.pks):
        return Recognition(selection, len(rows))
    rated = selection.rated
    measures = [measure for row in rows if row.pk in rated for measure in row.measures]
    others = [measure for row in rows if row.pk not in rated for measure in row.measures]
    report = engine.recognition_report(measures, others)
    return Recognition(selection, len(rows), sum(row.pk in rated for row in rows), report)


def recognition_prepare() -> None:
    """While calls arrive or are reviewed, keep the latest measured, so that the usual page never waits."""
    since = timezone.now() - LATELY
    arrived, decided = (
        Call.objects.filter(arrived_at__gt=since),
        Decision.objects.filter(created_at__gt=since),
    )
    if arrived.exists() or decided.exists():
        measurements_request(Selection.of(Call.objects.all()).pks)


def _latest(calls: QuerySet[Call]) -> list[int]:
    searched = Call.objects.filter(pk__in=calls.order_by("-pk").values("pk")[:MOST_SEARCHED])
    labelled = Exists(Item.objects.labelled().filter(call=OuterRef("pk")))
    usable = searched.filter(labelled | Q(transcript__content__contains='"reference":'))
    return list(usable.order_by("-pk").values_list("pk", flat=True)[:MOST_CALLS])
