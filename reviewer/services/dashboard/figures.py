"""The figures of one period, for everything that a supervisor may see or for one client."""

import math
import statistics
from dataclasses import dataclass, fields
from datetime import date, datetime, timedelta
from functools import cached_property

from django.db.models import Min, QuerySet, Sum
from django.utils import timezone

from reviewer.models import Installation, Item, ModelVersion, Tally, User
from reviewer.services.dashboard import tallies
from reviewer.services.dashboard.counts import Counts
from reviewer.services.dashboard.deadlines import Deadlines, deadlines_of
from reviewer.services.dashboard.delays import Delays

By = Tally.By


@dataclass(frozen=True)
class Queue:
    by_day: dict[date, int]  # of arrival
    oldest: datetime | None

    @property
    def size(self) -> int:
        return sum(self.by_day.values())


@dataclass(frozen=True)
class Spans:
    days_each: int  # but for the last
    days: list[tuple[date, date]]  # each one's first and last
    counts: list[Counts]


@dataclass(frozen=True)
class Workload:
    """Time at the review screen, with the second reviews that it brings. None until a review is timed."""

    seconds_each: float | None
    waiting: int
    usual_day: int  # values that need a person

    @property
    def queue_s(self) -> float | None:
        return self.seconds_each and self.seconds_each * self.waiting

    @property
    def usual_day_s(self) -> float | None:
        return self.seconds_each and self.seconds_each * self.usual_day


class Figures:
    """Calls count on the day that they arrived, and reviewers' decisions on the day that they were made.

    Without a `user`, they are the whole installation's.
    """

    def __init__(self, user: User | None, start: date, end: date, client: str = "") -> None:
        self.start, self.end, self.client = start, end, client
        self.counted_at = tallies.tallies_for_viewing()
        items = Item.objects.visible_to(user) if user else Item.objects.all()
        self._items = items.filter(client=client) if client else items
        # Those for all clients together have no client, so they are hidden from a limited user.
        self._all_days = Tally.objects.visible_to(user) if user else Tally.objects.all()
        if client or not (user and user.is_limited):
            self._all_days = self._all_days.filter(client=client or None)
        self._period = self._all_days.filter(day__range=(start, end))

    @cached_property
    def model(self) -> ModelVersion | None:
        return ModelVersion.current()

    @cached_property
    def target(self) -> float:
        return (self.model or self._installation).precision

    @cached_property
    def _installation(self) -> Installation:
        return Installation.load()

    @cached_property
    def days(self) -> dict[date, Counts]:
        return _sum(self._period.filter(by__in=[By.TOTAL, By.REVIEWER]), "day")

    @cached_property
    def total(self) -> Counts:
        return Counts.total(self.days.values())

    def spans(self, most: int) -> Spans:
        """The period as up to `most` runs of days, less an empty beginning."""
        start = max(self.start, min([*self.days, self.end - timedelta(days=6)]))
        length = (self.end - start).days + 1
        size = math.ceil(length / most)
        runs: list[list[Counts]] = [[] for _ in range(0, length, size)]
        for day, counts in self.days.items():
            runs[(day - start).days // size].append(counts)
        firsts = [start + timedelta(days=size * index) for index in range(len(runs))]
        days = [(first, min(first + timedelta(days=size - 1), self.end)) for first in firsts]
        return Spans(size, days, [Counts.total(run) for run in runs])

    @cached_property
    def fields(self) -> list[tuple[str, Counts]]:
        return self._most_errors_first(By.FIELD)

    @property
    def fields_compared(self) -> list[tuple[str, Counts]]:
        """Those with second reviews, most disagreements first."""
        return sorted((row for row in self.fields if row[1].compared), key=lambda row: -row[1].disagreed)

    @cached_property
    def payers(self) -> list[tuple[str, Counts]]:
        return self._most_errors_first(By.PAYER)

    @cached_property
    def reviewers(self) -> list[tuple[str, Counts]]:
        people = _sum(self._period.filter(by__in=[By.REVIEWER, By.AGREEMENT]), "key")
        return sorted(people.items(), key=lambda row: (-row[1].decisions, row[0]))

    @cached_property
    def queue(self) -> Queue:
        """As it is now, whatever the period."""
        days = self._all_days.filter(by=By.TOTAL, waiting__gt=0).values_list("day")
        rows = list(days.annotate(Sum("waiting"), Min("oldest_waiting")))
        return Queue({day: size for day, size, _ in rows}, min((row[2] for row in rows), default=None))

    @cached_property
    def deadlines(self) -> Deadlines:
        """As they are now, whatever the period."""
        return deadlines_of(self._items)

    @cached_property
    def delays(self) -> Delays:
        rungs = _sum(self._period.filter(by=By.DELAY), "key")
        return Delays({int(index): counts for index, counts in rungs.items()})

    @cached_property
    def workload(self) -> Workload:
        """A usual day is the median of those with calls. Today is not over, so it counts only if alone."""
        timed = (
            self.total
            if self.total.timed
            else Counts.total(_sum(self._all_days.filter(by=By.REVIEWER), "by").values())
        )
        pace_s = timed.seconds_each and timed.seconds_each * (1 + self._installation.second_review_rate)
        busy = {day: counts.for_people for day, counts in self.days.items() if counts.scored}
        whole = [count for day, count in busy.items() if day < timezone.localdate()]
        return Workload(pace_s, self.queue.size, round(statistics.median(whole or busy.values() or [0])))

    def _most_errors_first(self, by: By) -> list[tuple[str, Counts]]:
        rows = _sum(self._period.filter(by=by), "key")
        return sorted(rows.items(), key=lambda row: (-row[1].wrong, -row[1].scored, row[0]))


def names_seen(user: User) -> dict[str, list[str]]:
    """The fields, payers and clients that `user` can choose from."""
    tallies.tallies_for_viewing()
    rows = Tally.objects.visible_to(user)
    keyed = rows if user.is_limited else rows.filter(client=None)
    names = {by.value: keyed.filter(by=by).values_list("key", flat=True) for by in (By.FIELD, By.PAYER)}
    return {scope: sorted(filter(None, found.distinct())) for scope, found in names.items()} | {
        "client": clients_seen(user)
    }


def clients_seen(user: User) -> list[str]:
    totals = Tally.objects.visible_to(user).filter(by=By.TOTAL)
    return sorted(filter(None, totals.values_list("client", flat=True).distinct()))


def _sum(rows: QuerySet[Tally], column: str) -> dict:
    sums = rows.values_list(column).annotate(*(Sum(field.name) for field in fields(Counts)))
    return {key: Counts(*counts) for key, *counts in sums}
