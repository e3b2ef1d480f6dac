"""The results feed.

Ids are drawn before a transaction commits, so a reader who followed them would skip the rows of a slow
one. Readers follow positions, which are handed to rows that are already committed, one reader at a time.
Writers never wait for each other, and a cursor stays good across a dump and restore.
"""

from collections.abc import Sequence

from django.db import connection, transaction
from pydantic_core import from_json, to_json

from reviewer.models import Decision, FeedEntry
from reviewer.models.bulk import insert_rows
from reviewer.services.delivery.results import Result, outcome, result, timestamp

PLACING_LOCK = (3, 0)
MAX_PAGE = 5_000

# Positions come from the ids' own sequence, which never goes back, even when the latest rows are erased.
_PLACE = """
    WITH unplaced AS MATERIALIZED (
        SELECT id FROM reviewer_feedentry WHERE position IS NULL ORDER BY id LIMIT %s
    ), placed AS MATERIALIZED (
        SELECT id, nextval((SELECT pg_get_serial_sequence('reviewer_feedentry', 'id')::regclass)) AS position
        FROM unplaced
    )
    UPDATE reviewer_feedentry AS entry SET position = placed.position FROM placed
    WHERE entry.id = placed.id AND entry.id = ANY(ARRAY(SELECT id FROM unplaced))
"""
_LEAP = """
    SELECT setval(name, greatest(nextval(name), (extract(epoch FROM clock_timestamp()) * 1e6)::bigint))
    FROM pg_get_serial_sequence('reviewer_feedentry', 'id') AS name
"""


def feed_append(decisions: Sequence[Decision]) -> None:
    """Call it in the deciding transaction. The calls' locks keep each field's entries in order."""
    insert_rows(
        [FeedEntry(call_id=one.call_id, content=to_json(outcome_of(one)).decode()) for one in decisions]
    )


def feed_leap() -> None:
    """After a restore: readers hold cursors from later than the backup, and must still see what is new.

    No installation draws a position every microsecond, so the time is past any that was ever handed out.
    """
    with connection.cursor() as cursor:
        cursor.execute(_LEAP)


def outcome_of(decision: Decision) -> dict[str, object]:
    item = decision.item
    username = item.decided_by.username if item.decided_by else None
    return outcome(item, username, timestamp(item.decided_at) if item.decided_at else None)


def feed_read(after: int, limit: int) -> tuple[list[Result], int]:
    """The results past a cursor, and the cursor to go on from. An empty page means that there are no more."""
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s, %s)", PLACING_LOCK)
        cursor.execute(_PLACE, [limit])
    entries = FeedEntry.objects.filter(position__gt=after).order_by("position")
    rows = list(entries.values_list("position", "content", "call__external_id", "call__metadata")[:limit])
    results = [result(from_json(content), call_id, metadata) for _, content, call_id, metadata in rows]
    return results, (rows[-1][0] if rows else None) or after
