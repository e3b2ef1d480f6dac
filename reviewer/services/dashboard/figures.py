"""The figures of one period, for everything that a supervisor may see or for one client."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import Self

from django.db.models import Min, QuerySet, Sum

from reviewer import engine
from reviewer.models import Installation, ModelVersion, Tally, User
from reviewer.services.dashboard import tallies

By = Tally.By


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


@dataclass(frozen=True)
class Counts:
    calls: int = 0
    untouched_calls: int = 0
    scored: int = 0
    auto_approved: int = 0
    settled: int = 0
    wrong: int = 0
    audited: int = 0
    audit_errors: int = 0
    approved_nulls: int = 0
    audited_nulls: int = 0
    null_errors: int = 0
    auto_corrected: int = 0
    audited_corrections: int = 0
    correction_errors: int = 0
    decisions: int = 0
    timed: int = 0
    time_s: float = 0

    @classmethod
    def total(cls, parts: Iterable[Self]) -> Self:
        return cls(*map(sum, zip(*(vars(part).values() for part in parts), strict=True)))

    @property
    def nulls(self) -> "Counts":
        """The audits of approved nulls, which meet the target on their own."""
        return Counts(audited=self.audited_nulls, audit_errors=self.null_errors)

    @property
    def corrections(self) -> "Counts":
        return Counts(audited=self.audited_corrections, audit_errors=self.correction_errors)

    @property
    def with_corrections(self) -> "Counts":
        """Corrections meet the target together with the approvals."""
        return Counts.total([self, self.corrections])

    @property
    def corrected_share(self) -> float | None:
        return _ratio(self.auto_corrected, self.scored)

    @property
    def unseen(self) -> int:
        """Values and nulls that the model approved."""
        return self.auto_approved + self.approved_nulls

    @property
    def automation(self) -> float | None:
        return _ratio(self.unseen, self.scored)

    @property
    def untouched(self) -> float | None:
        return _ratio(self.untouched_calls, self.calls)

    @property
    def error_rate(self) -> float | None:
        """Of the bot: settled values whose live value was replaced or struck out."""
        return _ratio(self.wrong, self.settled)

    @property
    def precision(self) -> float | None:
        return _ratio(self.audited - self.audit_errors, self.audited)

    @property
    def interval(self) -> tuple[float, float]:
        return engine.interval(self.audited - self.audit_errors, self.audited)

    @property
    def seconds_each(self) -> float | None:
        return _ratio(self.time_s, self.timed)


@dataclass(frozen=True)
class Queue:
    by_day: dict[date, int]  # of arrival
    oldest: datetime | None

    @property
    def size(self) -> int:
        return sum(self.by_day.values())


class Figures:
    """Calls count on the day that they arrived, and reviewers' decisions on the day that they were made."""

    def __init__(self, user: User, start: date, end: date, client: str = "") -> None:
        self.start, self.end, self.client = start, end, client
        self.counted_at = tallies.tallies_for_viewing()
        self._visible = Tally.objects.visible_to(user)
        # Those for all clients together have no client, so they are hidden from a limited user.
        self._all_days = self._visible
        if client or not user.is_limited:
            self._all_days = self._visible.filter(client=client or None)
        self._period = self._all_days.filter(day__range=(start, end))

    @cached_property
    def model(self) -> ModelVersion | None:
        return ModelVersion.current()

    @cached_property
    def target(self) -> float:
        return (self.model or Installation.load()).precision

    @cached_property
    def days(self) -> dict[date, Counts]:
        return _sum(self._period.filter(by__in=[By.TOTAL, By.REVIEWER]), "day")

    @cached_property
    def total(self) -> Counts:
        return Counts.total(self.days.values())

    @property
    def verdict(self) -> str:
        """Where the interval of the audited precision lies against the target."""
        return self._against_target(self.total)

    @property
    def null_verdict(self) -> str:
        return self._against_target(self.total.nulls)

    @property
    def joint_verdict(self) -> str:
        return self._against_target(self.total.with_corrections)

    def _against_target(self, counts: Counts) -> str:
        low, high = counts.interval
        return "above" if low >= self.target else "below" if high < self.target else "open"

    def spans(self, most: int) -> dict[str, Counts]:
        """The period as up to `most` runs of days, each named for its first, less an empty beginning."""
        start = max(self.start, min([*self.days, self.end - timedelta(days=6)]))
        length = (self.end - start).days + 1
        size = math.ceil(length / most)
        runs: list[list[Counts]] = [[] for _ in range(0, length, size)]
        for day, counts in self.days.items():
            runs[(day - start).days // size].append(counts)
        firsts = [start + timedelta(days=size * index) for index in range(len(runs))]
        names = [f"{day.day} {day:%b %Y}" if length > 365 else f"{day.day} {day:%b}" for day in firsts]
        return {name: Counts.total(run) for name, run in zip(names, runs, strict=True)}

    @cached_property
    def fields(self) -> list[tuple[str, Counts]]:
        return self._most_errors_first(By.FIELD)

    @cached_property
    def payers(self) -> list[tuple[str, Counts]]:
        return self._most_errors_first(By.PAYER)

    @cached_property
    def reviewers(self) -> list[tuple[str, Counts]]:
        people = _sum(self._period.filter(by=By.REVIEWER), "key")
        return sorted(people.items(), key=lambda row: (-row[1].decisions, row[0]))

    @cached_property
    def queue(self) -> Queue:
        """As it is now, whatever the period."""
        days = self._all_days.filter(by=By.TOTAL, waiting__gt=0).values_list("day")
        rows = list(days.annotate(Sum("waiting"), Min("oldest_waiting")))
        return Queue({day: size for day, size, _ in rows}, min((row[2] for row in rows), default=None))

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
