"""Taking a backup, while the app runs or not."""

import shutil
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import ZipFile, ZipInfo

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from autoreview.schema.errors import InputError
from reviewer.models import Access
from reviewer.runtime import dumps, schema
from reviewer.services.retention.archives import DATABASE, MANIFEST, Manifest, archive_written


def backup_write(path: Path) -> Manifest:
    """The database as of one instant, and the recordings that it then named, which never change.

    It migrates nothing, so that the version which last used the database can restore the file.
    Raises `InputError` if the app has never used this database.
    """
    stored = schema.models_as_stored()
    if "reviewer" not in stored.app_configs:
        raise InputError("This database holds no installation. Check AUTOREVIEW_HOME and DATABASE_URL.")
    log, calls, erased_calls = (
        stored.get_model("reviewer", name)._default_manager for name in ("Access", "Call", "ErasedCall")
    )
    with archive_written(path) as archive:
        # Before the snapshot, so that the backup holds its own entry.
        log.create(kind=Access.Kind.EXPORT, via="backup", count=calls.count())
        manifest, recordings = _add_database(archive, calls)
        missing = [pk for name, pk in recordings.items() if not _add_recording(archive, name)]
        erased = erased_calls.filter(call_pk__in=missing)
        manifest.erased_meanwhile = dict(erased.values_list("pk", "erased_at"))
        manifest.recordings = len(recordings) - len(missing)
        manifest.missing_recordings = len(missing) - len(manifest.erased_meanwhile)
        archive.writestr(MANIFEST, manifest.model_dump_json())
    return manifest


@transaction.atomic
def _add_database(archive: ZipFile, calls: Any) -> tuple[Manifest, dict[str, int]]:
    snapshot = dumps.snapshot_begin()
    manifest = Manifest(
        app_version=version("autoreview"),
        taken_at=timezone.now(),
        demo=settings.DEMO,
        database_schema=dumps.schema_name(),
        migrations=sorted(MigrationRecorder(connection).applied_migrations()),
        calls=calls.count(),
    )
    with archive.open(DATABASE, "w", force_zip64=True) as member:
        dumps.dump(snapshot, member)
    return manifest, dict(calls.exclude(recording="").values_list("recording", "pk"))


def _add_recording(archive: ZipFile, name: str) -> bool:
    """False if it is not in the storage. Audio is compressed already, so it goes in as it is."""
    try:
        source = default_storage.open(name)
    except FileNotFoundError:
        return False
    with source, archive.open(ZipInfo(name), "w") as member:
        shutil.copyfileobj(source, member, 1 << 20)
    return True
