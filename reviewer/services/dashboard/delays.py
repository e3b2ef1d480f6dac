"""The time from a call's arrival until each value is settled. Values are tallied by the rung they reach."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from django.db.models import Count, FloatField, Func, IntegerField, QuerySet, Sum

from reviewer.models import Item
from reviewer.services.dashboard.conditions import IS_SETTLED, REVIEWED
from reviewer.services.dashboard.counts import Counts

MINUTE_S, HOUR_S, DAY_S = 60, 3600, 86_400
RUNGS_S = (
    *(10, 30),
    *(count * MINUTE_S for count in (1, 2, 5, 10, 15, 30)),
    *(count * HOUR_S for count in (1, 2, 4, 8, 12)),
    *(count * DAY_S for count in (1, 2, 3, 7, 14, 30)),
)
_DELAY_S = Func(
    "decided_at",
    "arrived_at",
    arg_joiner=" - ",
    template="greatest(round(date_part('epoch', %(expressions)s)), 0)",  # whole, so that sums are exact
    output_field=FloatField(),
)
_RUNG = Func(
    _DELAY_S,
    template=f"width_bucket(%(expressions)s, ARRAY{list(RUNGS_S)}::float8[])",
    output_field=IntegerField(),
)


def by_rung(items: QuerySet[Item], *columns: str, **groups: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """The index of the first rung that they stay below, and their counts."""
    rows = items.filter(IS_SETTLED).values(*columns, **groups, rung=_RUNG)
    for found in rows.annotate(
        settled=Count("pk"),
        reviewed=Count("pk", filter=REVIEWED),
        delay_s=Sum(_DELAY_S),
        review_delay_s=Sum(_DELAY_S, filter=REVIEWED),
    ):
        row = dict(found)
        yield str(row.pop("rung")), row


@dataclass(frozen=True)
class Delays:
    rungs: Mapping[int, Counts]  # one past the last rung holds the rest

    @property
    def total(self) -> Counts:
        return Counts.total(self.rungs.values())

    @property
    def half_s(self) -> int | None:
        return self.within_s(0.5)

    @property
    def most_s(self) -> int | None:
        return self.within_s(0.95)

    def within_s(self, share: float) -> int | None:
        """The first rung within which this share was settled. None if there is no such rung."""
        settled = self.total.settled
        reached = accumulate(self.rungs.get(index, Counts()).settled for index in range(len(RUNGS_S)))
        return next(
            (
                rung
                for rung, count in zip(RUNGS_S, reached, strict=True)
                if count and count >= share * settled
            ),
            None,
        )

    def between(self, low_s: float, high_s: float) -> int:
        """How many took at least the one rung, and less than the other."""
        tops = (*RUNGS_S, float("inf"))
        return sum(counts.settled for index, counts in self.rungs.items() if low_s < tops[index] <= high_s)
