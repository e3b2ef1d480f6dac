"""A result's `version` never goes back, even when the database does: receivers keep the highest.

It is the item's own count of decisions plus a base. A restore raises the installation's floor, and each
later decision takes that as its base. A result that has not changed since the backup keeps its version.
"""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Self

from django.db.models import Max, Q
from django.utils import timezone

from reviewer.models import Decision, Installation, Item
from reviewer.models.bulk import update_rows
from reviewer.services.delivery.results import VERSION

EPOCH = datetime(2025, 1, 1, tzinfo=UTC)  # the seconds since then fit in 32 bits until 2093
SKEW = timedelta(days=1)  # between the clocks that dated a backup and a decision
BATCH_SIZE = 5_000


@dataclass(frozen=True)
class Versions:
    """What receivers may have been given, read just before a restore."""

    highest: int
    changed: dict[tuple[str, str], int]  # by call id and field, where the backup's may be lower

    @classmethod
    def read(cls, taken_at: datetime) -> Self:
        decided = Decision.objects.filter(created_at__gt=taken_at - SKEW).values("item_id")
        items = Item.objects.filter(Q(pk__in=decided) | Q(version_base__gt=0))
        rows = items.values_list("call__external_id", "field", VERSION).iterator(BATCH_SIZE)
        return cls(_highest(), {(id, field): version for id, field, version in rows})

    def surpass(self) -> None:
        """Call it on the restored database.

        An empty installation knows of no version. But no field is decided on every second, so the time is
        past any that was ever given.
        """
        ids = list({id for id, _ in self.changed})
        for start in range(0, len(ids), BATCH_SIZE):
            self._raise(ids[start : start + BATCH_SIZE])
        seconds = int((timezone.now() - EPOCH).total_seconds())
        Installation.objects.update(version_floor=max(seconds, self.highest, _highest()))

    def _raise(self, ids: list[str]) -> None:
        items = Item.objects.filter(call__external_id__in=ids)
        raised = [
            Item(pk=pk, version_base=given + 1 - count)
            for pk, id, field, count, base in items.values_list(
                "pk", "call__external_id", "field", "version", "version_base"
            )
            if (given := self.changed.get((id, field), 0)) > base + count
        ]
        update_rows(raised, ["version_base"])


def _highest() -> int:
    floor = Installation.load().version_floor
    return max(floor, Item.objects.aggregate(highest=Max(VERSION, default=0))["highest"])
