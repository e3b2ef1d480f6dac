"""Erasing calls: one transaction for the rows, then what lies outside it, which the clock also retries."""

import random
import time
from collections.abc import Sequence

from django.contrib.messages.storage.session import SessionStorage
from django.contrib.sessions.models import Session
from django.db import DatabaseError, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone
from psycopg import errors

from reviewer.models import Access, Call, ErasedCall, User
from reviewer.models.bulk import insert_rows
from reviewer.services.access import access_log
from reviewer.services.dashboard import recounting
from reviewer.services.retention import loose_recordings
from reviewer.services.scoring import recollections, retirement

BATCH_SIZE = 500
PATIENCE_S = 20
# The last: a row was added to the call, by somebody who holds no lock on it, while it was being deleted.
CONTENTION = (errors.LockNotAvailable, errors.DeadlockDetected, errors.ForeignKeyViolation)


class Busy(Exception):
    def __init__(self) -> None:
        super().__init__("Other work has kept the call locked, and it was not erased. Try again.")


def call_erase(call: Call, *, user: User | None = None, via: str = "") -> bool:
    """False if somebody else has just erased it. Raises `Busy`."""
    erased = calls_erase(Call.objects.filter(pk=call.pk), user=user, via=via)
    messages_forget()
    erasures_finish([call.recording.name or ""])
    return bool(erased)


def calls_erase(calls: QuerySet[Call], *, user: User | None = None, via: str = "") -> list[str]:
    """Erase up to about `BATCH_SIZE` calls, all or none, and return their ids. Raises `Busy`.

    It deletes rows that others lock in many orders, so it gives way at once and starts again: no reviewer
    or worker is ever the victim of a deadlock with it. Follow it with `erasures_finish`.
    """
    deadline, pause_s = time.monotonic() + PATIENCE_S, 0.02
    while True:
        try:
            return _erase(calls, user, via)
        except DatabaseError as error:
            if not isinstance(error.__cause__, CONTENTION):
                raise
            if time.monotonic() > deadline:
                raise Busy from error
        time.sleep(pause_s * random.uniform(1, 2))
        pause_s = min(2 * pause_s, 0.5)


def erasures_finish(recordings: Sequence[str] | None = None) -> None:
    """Delete the files, or only those named, and mend what spoke of the calls. Safe to repeat."""
    retirement.certificates_forget_erased()
    recollections.recollections_forget()
    recounting.days_recount()
    loose_recordings.recordings_delete(recordings)


def messages_forget() -> None:
    """A notice such as "corrected to…" may wait in a session for its page, and does not name its call."""
    for session in Session.objects.iterator():
        content = session.get_decoded()
        if content.pop(SessionStorage.session_key, None):
            unchanged = Session.objects.filter(pk=session.pk, session_data=session.session_data)
            unchanged.update(session_data=Session.objects.encode(content))


@transaction.atomic
def _erase(calls: QuerySet[Call], user: User | None, via: str) -> list[str]:
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL lock_timeout = '10ms'")
    locked = list(calls.select_for_update(of=["self"]).order_by("pk").values_list("pk", flat=True))
    # Asked again, since a call may have stopped matching just before it was locked.
    ids = dict(calls.filter(pk__in=locked).values_list("pk", "external_id"))
    if not ids:
        return []
    doomed = Call.objects.filter(pk__in=ids)
    insert_rows([ErasedCall(id_hash=ErasedCall.hash(id), call_pk=pk) for pk, id in ids.items()])
    loose_recordings.recordings_discard(doomed.exclude(recording="").values_list("recording", flat=True))
    recounting.days_outdate(list(ids))
    doomed.only("pk").delete()
    Session.objects.filter(expire_date__lt=timezone.now()).delete()
    if len(ids) == 1:
        access_log(Access.Kind.ERASE, user=user, via=via, call_pk=min(ids))
    else:
        access_log(Access.Kind.ERASE, user=user, via=via, call_pks=ids, count=len(ids))
    return list(ids.values())
