"""Which worker scores which calls. A claim lasts until its time is up or its worker is gone."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import accumulate

from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.db.models import Exists, F, Func, IntegerField, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce, NullIf
from django.utils import timezone

from reviewer.models import OPEN, Call, Item, Scan, Transcript
from reviewer.models.bulk import update_locked
from reviewer.models.calls import CallQuerySet
from reviewer.services.enqueuing import Job, enqueue

BATCH_SIZE = 50
BATCH_BYTES = 512 << 10  # of transcripts: reading that much free talk takes about a quarter of `TERM`
MAX_JOBS = 8  # each hands on to another while work remains, so this many keep every worker busy
TERM = timedelta(seconds=60)
_EPOCH = datetime.fromtimestamp(0, UTC)
_HELD = """
    SELECT classid::bigint << 32 | objid::bigint FROM pg_locks
    WHERE locktype = 'advisory' AND objsubid = 1
"""


@dataclass
class Claim:
    calls: list[Call] = field(default_factory=list)
    terms: list[datetime] = field(default_factory=list)  # when it ends, after each extension

    def still_held(self) -> CallQuerySet:
        """Any other call was amended, erased, sent for a rescan or taken by another worker meanwhile."""
        return Call.objects.filter(pk__in=[call.pk for call in self.calls], scoring_until=self.terms[-1])

    def extend(self, term: timedelta) -> None:
        self.still_held().update(scoring_until=self._begin(term))

    def _begin(self, term: timedelta) -> datetime:
        """Postgres frees the lock when its holder dies, which tells a dead worker from a slow one."""
        self.terms.append(timezone.now() + term)
        _call("pg_advisory_lock_shared", self.terms[-1])
        return self.terms[-1]


def scoring_request(call_count: int) -> None:
    for _ in range(min(math.ceil(call_count / BATCH_SIZE), MAX_JOBS)):
        enqueue(Job.SCORE)


def calls_score_again(calls: QuerySet[Call]) -> int:
    """Those that have an open value. Scores being computed right now are discarded."""
    return calls_mark_due(calls.filter(Exists(Item.objects.filter(call=OuterRef("pk"), status__in=OPEN))))


@transaction.atomic(savepoint=False)
def calls_mark_due(calls: QuerySet[Call]) -> int:
    count = update_locked(
        calls.select_for_update(no_key=True).order_by("pk"),
        scan=Coalesce(NullIf("scan", Scan.DONE.value), Scan.AGAIN.value),
        attempts=0,
        scoring_until=None,
    )
    scoring_request(count)
    return count


def calls_unscored() -> QuerySet[Call]:
    return Call.objects.filter(scan__gt=Scan.DONE)


def calls_due() -> QuerySet[Call]:
    """Calls that await scoring and that no worker has claimed."""
    return calls_unscored().filter(Q(scoring_until=None) | Q(scoring_until__lt=timezone.now()))


@contextmanager
def batch_claimed() -> Iterator[Claim]:
    """The next calls to score, if any. The attempt is counted before it is made."""
    claim = Claim()
    try:
        with transaction.atomic():
            batch = Call.objects.filter(pk__in=_next_batch())
            batch.update(attempts=F("attempts") + 1, scoring_until=claim._begin(TERM))
        claim.calls = list(batch.select_related("transcript").order_by("pk"))
        yield claim
    finally:
        with suppress(DatabaseError):  # a lost connection has freed them already
            for until in claim.terms:
                _call("pg_advisory_unlock_shared", until)


def claims_free_abandoned() -> None:
    """Hand on the calls of workers that have died, without waiting for their claims to run out."""
    claimed = calls_unscored().filter(scoring_until__gte=timezone.now())
    terms = set(claimed.values_list("scoring_until", flat=True).distinct())
    with connection.cursor() as cursor:  # read second, since a lock is taken before its claim
        cursor.execute(_HELD)
        held = {key for (key,) in cursor.fetchall()}
    if abandoned := [until for until in terms if until and _key(until) not in held]:
        free = claimed.filter(scoring_until__in=abandoned).select_for_update(no_key=True, skip_locked=True)
        with transaction.atomic():
            update_locked(free, scoring_until=None)


def _next_batch() -> list[int]:
    due = calls_due().order_by("scan", "-priority", "pk").select_for_update(no_key=True, skip_locked=True)
    attempts = dict(due.values_list("pk", "attempts")[:BATCH_SIZE])
    # A call that was there when a worker died goes alone, so that it takes no others down again.
    # If that has happened twice it is probably the cause, and waits until the others are done.
    fresh = [pk for pk in attempts if not attempts[pk]]
    suspects = sorted(attempts.keys() - set(fresh), key=lambda pk: (attempts[pk], pk))
    if suspects and (attempts[suspects[0]] == 1 or not fresh):
        return suspects[:1]
    size = Func("content", function="octet_length", output_field=IntegerField())
    sizes = dict(Transcript.objects.filter(pk__in=fresh).values_list("pk", size))
    totals = accumulate(sizes[pk] for pk in fresh)
    return fresh[: max(1, sum(total <= BATCH_BYTES for total in totals))]


def _key(until: datetime) -> int:
    return (until - _EPOCH) // timedelta(microseconds=1)


def _call(function: str, until: datetime) -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s)", [_key(until)])
