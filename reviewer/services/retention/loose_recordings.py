"""Deleting recordings. Storage has no transactions, so Postgres lists every file that no call owns."""

import logging
from collections.abc import Iterable, Sequence
from datetime import timedelta

from django.core.files.storage import FileSystemStorage, default_storage
from django.utils import timezone

from reviewer.models import LooseRecording
from reviewer.services import retrying
from reviewer.services.retention import recording_place

RETRY_S = 60
MAX_FAILURES = 3  # in one round, since each may take a time-out

logger = logging.getLogger(__name__)


def recordings_discard(names: Iterable[str], after: timedelta = timedelta()) -> None:
    """List files for deletion: in the transaction that disowns them, or before they are written."""
    due_at = timezone.now() + after
    LooseRecording.objects.bulk_create(
        [LooseRecording(name=name, due_at=due_at) for name in dict.fromkeys(names)],
        batch_size=5000,
        update_conflicts=True,
        unique_fields=["name"],
        update_fields=["due_at", "attempts"],
    )


def recording_keep(name: str) -> bool:
    """Take a file off the list, in the transaction that gives it to a call. False if that is too late."""
    return bool(LooseRecording.objects.filter(name=name, attempts=0).delete()[0])


def recordings_delete(names: Sequence[str] | None = None) -> None:
    """Delete the listed files that are due, or only those named. Any that fail come round again."""
    rows = LooseRecording.objects.all() if names is None else LooseRecording.objects.filter(name__in=names)
    failures = 0
    while failures < MAX_FAILURES and (claimed := retrying.claim(rows, 1, RETRY_S)):
        failures += not _delete(claimed[0])


def undeleted_notice() -> str:
    """Empty unless the storage has refused a deletion."""
    causes = LooseRecording.objects.exclude(outcome="").values_list("outcome", flat=True)
    if not (cause := causes.first()):
        return ""
    return (
        f"Recordings of erased calls are still in storage: {cause}. "
        "While the app runs, it tries again every minute."
    )


def _delete(row: LooseRecording) -> bool:
    mine = LooseRecording.objects.filter(name=row.name, due_at=row.due_at)
    try:
        recording_place.trial_check()
        is_missing = isinstance(default_storage, FileSystemStorage) and not default_storage.exists(row.name)
        default_storage.delete(row.name)
        FileSystemStorage().delete(row.name)  # the original of one that was copied to a bucket
        recording_place.place_check()
        if is_missing and (row.attempts == 1 or not recording_place.place_is_known()):
            return True  # this folder may be a copy of the right one, so the clock has the last word
    except OSError as error:
        logger.warning("Loose recording %s was not deleted, and will be tried again", row.pk)
        # The count is only ever compared with one, and a long outage must not overflow it.
        mine.update(outcome=error.strerror or type(error).__name__, attempts=1)
        return False
    mine.delete()
    return True
