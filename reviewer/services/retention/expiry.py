"""The retention period: calls are erased once they are old, but never while their work is unfinished."""

import time
from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from reviewer.models import OPEN, Call, Decision, Delivery, Installation, Item, Scan
from reviewer.models.installation import SHORTEST_RETENTION_DAYS
from reviewer.services.delivery import feed
from reviewer.services.retention import erasure

GRACE = timedelta(days=SHORTEST_RETENTION_DAYS)  # for a late result to be fetched, or its decision undone
TURN_S = 5  # then the rest wait for the clock's next round, so that people keep the database


def calls_expired(days: int) -> QuerySet[Call]:
    """Those that a period of `days` would erase now."""
    decided_lately = Decision.objects.filter(call=OuterRef("pk"), created_at__gt=timezone.now() - GRACE)
    return _older_than(days).filter(~_unfinished(), ~Exists(decided_lately))


def calls_overdue(days: int) -> QuerySet[Call]:
    """Those past the period that are kept, because they still await scoring, review or delivery."""
    return _older_than(days).filter(_unfinished())


def overdue_notice(days: int) -> str:
    """Why calls past the period are kept. Empty if none is."""
    if not calls_overdue(days).exists():
        return ""
    notice = "They are kept until their values are settled and their results have been delivered."
    if feed.entries_unread().filter(call__in=_older_than(days)).exists():
        slowest = feed.followers().earliest("feed_cursor")
        notice += f" The token “{slowest}” has yet to read some from the feed; revoke it if it never will."
    return notice


def retention_apply() -> int:
    """The clock's chore: erase expired calls for a while, and finish any erasure. Returns how many."""
    count, until = 0, time.monotonic() + TURN_S
    try:
        while time.monotonic() < until and (erased := _erase_batch()):
            count += erased
    finally:
        erasure.erasures_finish()
    return count


def _erase_batch() -> int:
    """The period is read for each batch, so that correcting it stops the loss at once."""
    if not (days := Installation.load().retention_days):
        return 0
    expired = calls_expired(days)
    oldest = list(expired.order_by("arrived_at").values_list("pk", flat=True)[: erasure.BATCH_SIZE])
    return len(erasure.calls_erase(expired.filter(pk__in=oldest), via="retention")) if oldest else 0


def _older_than(days: int) -> QuerySet[Call]:
    return Call.objects.filter(arrived_at__lt=timezone.now() - timedelta(days=days))


def _unfinished() -> Q:
    unsettled = Item.objects.filter(call=OuterRef("pk"), status__in=OPEN)
    undelivered = Delivery.objects.filter(call=OuterRef("pk")).exclude(state=Delivery.State.DONE)
    unread = feed.entries_unread().filter(call=OuterRef("pk"))
    return Q(scan=Scan.NEW) | Q(Exists(unsettled)) | Q(Exists(undelivered)) | Q(Exists(unread))
