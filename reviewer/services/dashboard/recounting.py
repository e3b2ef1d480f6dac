"""Takes erased calls out of the dashboard's tallies, recounting only the days that they were in."""

from collections.abc import Sequence

from django.db import connection, transaction

from reviewer.models import Call, Decision, StaleDay
from reviewer.models.bulk import insert_rows
from reviewer.services.dashboard import tallies


def days_outdate(call_pks: Sequence[int]) -> None:
    """Call it in the transaction that erases them, before they go."""
    days = {
        *Call.objects.filter(pk__in=call_pks).dates("arrived_at", "day"),
        *Decision.objects.filter(call_id__in=call_pks, user__isnull=False).dates("created_at", "day"),
    }
    insert_rows([StaleDay(day=day) for day in days])


@transaction.atomic
def days_recount() -> None:
    """Leaves them for the next time if a count is running, since that one may have seen the calls."""
    if not (stale := dict(StaleDay.objects.values_list("pk", "day"))):
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_xact_lock(%s, %s)", tallies.TALLY_LOCK)
        if not cursor.fetchone()[0]:
            return
    tallies.tallies_recount(set(stale.values()))
    StaleDay.objects.filter(pk__in=stale).delete()
