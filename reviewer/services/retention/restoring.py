"""Restoring a backup. The database changes in one transaction, and no recording is deleted before it ends."""

import io
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import transaction
from django.db.migrations.loader import MigrationLoader

from autoreview.schema.errors import InputError
from reviewer.models import (
    Access,
    Call,
    ErasedCall,
    Form,
    Installation,
    LooseRecording,
    RecordingPlace,
    TallyMark,
    Webhook,
)
from reviewer.models.bulk import insert_rows
from reviewer.runtime import dumps, schema
from reviewer.services.access import change_log
from reviewer.services.dashboard import tallies
from reviewer.services.delivery import feed
from reviewer.services.delivery.versions import Versions
from reviewer.services.promise.restraints import Restraints, restraints_read, restraints_reimpose
from reviewer.services.retention import erasure, loose_recordings, recording_place
from reviewer.services.retention.archives import DATABASE, Backup, Manifest, backup_opened
from reviewer.services.retention.recording_place import recordings_owned
from reviewer.services.retention.revocations import Grants

# An unused installation has such rows.
MADE_BY_THE_APP = (Form, Installation, TallyMark, LooseRecording, RecordingPlace)
LEAVING_S = 2  # a closed connection takes a moment to leave Postgres's list


@dataclass(frozen=True)
class Restored:
    manifest: Manifest
    reimposed: Restraints
    erased_again: int
    webhooks_stopped: int
    retention_lifted: int | None  # the period that the backup had, in days


def backup_restore(path: Path, *, replace: bool = False, resume: bool = False) -> Restored:
    """Follow it with `erasures_finish`. Raises `InputError` for a bad file or an unfit installation."""
    _refuse_in_use()
    _refuse_overwriting(replace)
    with backup_opened(path) as backup:
        _refuse_unfit(backup.manifest)
        absent = [name for name, size in backup.recordings.items() if not _is_stored(name, size)]
        is_trial = not resume and recording_place.trial_vet(
            backup.recordings, backup.recordings.keys() - absent
        )
        # Listed in the database that is about to go, so they are deleted only if it stays.
        staged = sorted(set(absent) - recordings_owned())
        loose_recordings.recordings_discard(staged)
        try:
            for name in absent:
                _store(backup, name)
            return _swap(backup, replace, resume, is_trial)
        except BaseException:
            loose_recordings.recordings_delete(staged)
            raise


def _refuse_in_use() -> None:
    deadline = time.monotonic() + LEAVING_S
    while dumps.others_connected():
        if time.monotonic() > deadline:
            raise InputError(
                "Something else is connected to the database. Stop `serve` and the workers, on every host."
            )
        time.sleep(0.1)


def _refuse_overwriting(replace: bool) -> None:
    if foreign := dumps.foreign_tables():
        raise InputError(
            f"The database holds the table {foreign[0]}, which this version of Auto Review does not know. "
            "Restore into a database of its own."
        )
    ours: list[Any] = [m for m in apps.get_app_config("reviewer").get_models() if m not in MADE_BY_THE_APP]
    ours.sort(key=lambda model: model is Access)  # the least telling thing to name
    if not replace and (used := next((model for model in ours if model.objects.exists()), None)):
        raise InputError(
            f"This installation already holds data, such as {used._meta.verbose_name_plural}. Restore into "
            "an empty one, or add --replace to put the backup in place of everything here."
        )


def _refuse_unfit(manifest: Manifest) -> None:
    if manifest.demo != settings.DEMO:
        kinds = {True: "the demo", False: "a real installation"}
        raise InputError(
            f"The backup is of {kinds[manifest.demo]}, and this data folder is for {kinds[settings.DEMO]}. "
            "The demo's synthetic calls are never mixed with real ones."
        )
    known = MigrationLoader(None).disk_migrations
    squashed = {key for migration in known.values() for key in migration.replaces}
    if set(manifest.migrations) - known.keys() - squashed:
        raise InputError(
            f"The backup is from a later Auto Review ({manifest.app_version}) than this one. Upgrade first."
        )
    if manifest.database_schema != (here := dumps.schema_name()):
        raise InputError(
            f"The backup is in the schema {manifest.database_schema}, and this database uses {here}."
        )


def _is_stored(name: str, size: int) -> bool:
    """Names are random and never reused, so a file can differ only by having been cut short."""
    return default_storage.exists(name) and default_storage.size(name) == size


def _store(backup: Backup, name: str) -> None:
    default_storage.delete(name)
    with backup.archive.open(name) as member:
        default_storage.save(name, File(member))


@transaction.atomic
def _swap(backup: Backup, replace: bool, resume: bool, is_trial: bool) -> Restored:
    dumps.tables_lock()
    _refuse_overwriting(replace)  # again, now that nobody can write
    erased = dict(ErasedCall.objects.values_list("pk", "erased_at")) | backup.manifest.erased_meanwhile
    files = {*recordings_owned(), *LooseRecording.objects.values_list("name", flat=True), *backup.recordings}
    restraints, grants, versions = restraints_read(), Grants.read(), Versions.read(backup.manifest.taken_at)
    with backup.archive.open(DATABASE) as member:
        dumps.replace_with(io.BufferedReader(member, 1 << 20))  # type: ignore[type-var]
    if not schema.is_migrated():
        call_command("migrate", interactive=False, verbosity=0)
    loose_recordings.recordings_discard(files - recordings_owned())
    grants.keep()
    recording_place.place_restore(is_trial=is_trial)
    feed.feed_leap()
    versions.surpass()
    tallies.tallies_expire()
    change_log(f"Restored the backup of {backup.manifest.taken_at:%Y-%m-%d %H:%M:%S %Z}")
    reimposed = restraints_reimpose(restraints)
    if resume:
        return Restored(backup.manifest, reimposed, _erase_again(erased), 0, None)
    # A copy that is restored to be looked at must neither send to the real receivers nor erase its old calls.
    stopped, days = (
        Webhook.objects.filter(active=True).update(active=False),
        Installation.load().retention_days,
    )
    Installation.objects.update(retention_days=None)
    return Restored(backup.manifest, reimposed, _erase_again(erased), stopped, days)


def _erase_again(erased: Mapping[str, datetime]) -> int:
    """Keep every erasure that is known here, whether or not the backup has the call."""
    calls = Call.objects.values_list("pk", "external_id")
    pks = [pk for pk, id in calls.iterator(10_000) if ErasedCall.hash(id) in erased] if erased else []
    for start in range(0, len(pks), erasure.BATCH_SIZE):
        erasure.calls_erase(
            Call.objects.filter(pk__in=pks[start : start + erasure.BATCH_SIZE]), via="restore"
        )
    later = erased.keys() - set(ErasedCall.objects.values_list("pk", flat=True))
    insert_rows([ErasedCall(id_hash=id_hash, erased_at=erased[id_hash]) for id_hash in later])
    return len(pks)
