"""The backup file: a ZIP archive of a manifest, the database as SQL, and the recordings."""

import os
import re
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.template.defaultfilters import pluralize
from pydantic import AwareDatetime, BaseModel, ValidationError

from autoreview.schema.errors import InputError

FORMAT_VERSION = 1
MANIFEST, DATABASE = "manifest.json", "database.sql"
RECORDING = re.compile(r"recordings/[0-9a-f]{2}/[0-9a-f]{32}(\.\w{1,7})?", re.ASCII)
MAX_MANIFEST_BYTES = 64 << 20
# What zipfile raises for a damaged archive, and for kinds that it cannot read.
DAMAGE = (BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError, OverflowError)


class Format(BaseModel):
    """All that the manifests of every format will share."""

    autoreview_backup: int = FORMAT_VERSION


class Manifest(Format):
    app_version: str
    taken_at: AwareDatetime
    demo: bool
    database_schema: str
    migrations: list[tuple[str, str]]
    calls: int
    recordings: int = 0
    missing_recordings: int = 0  # named by a call, but not in the storage
    erased_meanwhile: dict[str, AwareDatetime] = {}  # by the hash of their id: they are still in the SQL

    @property
    def contents(self) -> str:
        calls, recordings = self.calls, self.recordings
        return f"{calls:,} call{pluralize(calls)} and {recordings:,} recording{pluralize(recordings)}"


@dataclass(frozen=True)
class Backup:
    archive: ZipFile
    manifest: Manifest
    recordings: dict[str, int]  # their sizes, by name


@contextmanager
def archive_written(path: Path) -> Iterator[ZipFile]:
    """`path` appears whole or not at all, and only its owner may read it."""
    descriptor, draft = tempfile.mkstemp(".partial", f"{path.name}.", path.parent)
    try:
        with open(descriptor, "wb") as file:
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=4) as archive:
                yield archive
            file.flush()
            os.fsync(descriptor)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    os.fsync(folder)
    os.close(folder)


@contextmanager
def backup_opened(path: Path) -> Iterator[Backup]:
    """Reads every byte first. Raises `InputError` for anything but a whole backup of a known format."""
    with _faults_named(path):
        archive = ZipFile(path)
    with archive:
        with _faults_named(path):
            backup = _checked(archive)
        yield backup


@contextmanager
def _faults_named(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or 'damaged'}") from None
    except DAMAGE:
        raise InputError(f"{path}: not an Auto Review backup, or one cut short or damaged") from None


def _checked(archive: ZipFile) -> Backup:
    manifest, names = _manifest(archive), archive.namelist()
    sizes = {one.filename: one.file_size for one in archive.infolist() if RECORDING.fullmatch(one.filename)}
    if strays := set(names) - {MANIFEST, DATABASE, *sizes}:
        raise InputError(f"it holds {min(strays)[:100]!r}, which is no part of a backup")
    is_complete = DATABASE in names and len(sizes) == manifest.recordings == len(names) - 2
    if not is_complete or archive.testzip():
        raise BadZipFile
    return Backup(archive, manifest, sizes)


def _manifest(archive: ZipFile) -> Manifest:
    if MANIFEST not in archive.namelist():
        raise BadZipFile
    with archive.open(MANIFEST) as member:
        content = member.read(MAX_MANIFEST_BYTES)
    try:
        version = Format.model_validate_json(content).autoreview_backup
        if version <= FORMAT_VERSION:
            return Manifest.model_validate_json(content)
    except ValidationError:
        raise BadZipFile from None
    raise InputError(
        f"the backup has format {version}, and this version reads {FORMAT_VERSION}; upgrade Auto Review"
    )
