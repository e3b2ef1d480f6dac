"""Taking a backup, while the app runs or not."""

import shutil
from importlib.metadata import version
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from reviewer.models import Access, Call, ErasedCall
from reviewer.runtime import dumps
from reviewer.services.access import access_log
from reviewer.services.retention.archives import DATABASE, MANIFEST, Manifest, archive_written


def backup_write(path: Path) -> Manifest:
    """The database as of one instant, and the recordings that it then named, which never change."""
    with archive_written(path) as archive:
        # Before the snapshot, so that the backup holds its own entry.
        access_log(Access.Kind.EXPORT, via="backup", count=Call.objects.count())
        manifest, recordings = _add_database(archive)
        missing = [pk for name, pk in recordings.items() if not _add_recording(archive, name)]
        erased = ErasedCall.objects.filter(call_pk__in=missing)
        manifest.erased_meanwhile = dict(erased.values_list("pk", "erased_at"))
        manifest.recordings = len(recordings) - len(missing)
        manifest.missing_recordings = len(missing) - len(manifest.erased_meanwhile)
        archive.writestr(MANIFEST, manifest.model_dump_json())
    return manifest


@transaction.atomic
def _add_database(archive: ZipFile) -> tuple[Manifest, dict[str, int]]:
    snapshot = dumps.snapshot_begin()
    manifest = Manifest(
        app_version=version("autoreview"),
        taken_at=timezone.now(),
        demo=settings.DEMO,
        database_schema=dumps.schema_name(),
        migrations=sorted(MigrationRecorder(connection).applied_migrations()),
        calls=Call.objects.count(),
    )
    with archive.open(DATABASE, "w", force_zip64=True) as member:
        dumps.dump(snapshot, member)
    return manifest, dict(Call.objects.exclude(recording="").values_list("recording", "pk"))


def _add_recording(archive: ZipFile, name: str) -> bool:
    """False if it is not in the storage. Audio is compressed already, so it goes in as it is."""
    try:
        source = default_storage.open(name)
    except FileNotFoundError:
        return False
    with source, archive.open(ZipInfo(name), "w") as member:
        shutil.copyfileobj(source, member, 1 << 20)
    return True
