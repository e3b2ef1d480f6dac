"""The results feed.

Ids are drawn before a transaction commits, so a reader who followed them would skip the rows of a slow
one. Readers follow positions, which are handed to rows that are already committed, one reader at a time.
Writers never wait for each other, and a cursor stays good across a dump and restore.
"""

from collections.abc import Sequence
from typing import cast

from django.db import connection, transaction
from django.db.models import Min, Q, QuerySet
from pydantic_core import from_json, to_json

from reviewer.models import Decision, FeedEntry, Item, Token
from reviewer.models.bulk import insert_rows
from reviewer.services.delivery.results import MEMBERS, OF_CALL, OUTCOME, Result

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
    """Call it in the deciding transaction, once the items are saved.

    The calls' locks keep each field's entries in order.
    """
    rows = Item.objects.filter(pk__in=[one.item_id for one in decisions]).values_list("pk", *OUTCOME.values())
    contents = {pk: to_json(dict(zip(OUTCOME, outcome, strict=True))).decode() for pk, *outcome in rows}
    insert_rows([FeedEntry(call_id=one.call_id, content=contents[one.item_id]) for one in decisions])


def feed_leap() -> None:
    """After a restore: readers hold cursors from later than the backup, and must still see what is new.

    No installation draws a position every microsecond, so the time is past any that was ever handed out.
    """
    with connection.cursor() as cursor:
        cursor.execute(_LEAP)


def feed_acknowledge(token: Token, after: int) -> None:
    """A page may be lost on its way, so only the next request shows that its reader has it."""
    if token.feed_cursor != after:
        Token.objects.filter(pk=token.pk).update(feed_cursor=after)


def followers() -> QuerySet[Token]:
    """The tokens that have sent a cursor, and still may."""
    return Token.objects.filter(
        revoked_at=None, scopes__contains=[Token.Scope.READ], feed_cursor__isnull=False
    )


def entries_unread() -> QuerySet[FeedEntry]:
    """Those that some follower has yet to get."""
    slowest = followers().aggregate(cursor=Min("feed_cursor"))["cursor"]
    if slowest is None:
        return FeedEntry.objects.none()
    return FeedEntry.objects.filter(Q(position=None) | Q(position__gt=slowest))


def feed_read(after: int, limit: int) -> tuple[list[Result], int]:
    """The results past a cursor, and the cursor to go on from. An empty page means that there are no more."""
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s, %s)", PLACING_LOCK)
        cursor.execute(_PLACE, [limit])
    entries = FeedEntry.objects.filter(position__gt=after).order_by("position")
    rows = list(entries.values_list("position", "content", *OF_CALL.values())[:limit])
    results = []
    for _, content, *of_call in rows:
        found = from_json(content) | dict(zip(OF_CALL, of_call, strict=True))
        results.append(cast(Result, {name: found[name] for name in MEMBERS}))
    return results, (rows[-1][0] if rows else None) or after
