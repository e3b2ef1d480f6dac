"""A backup is the way back from an upgrade, so taking one must not be the upgrade."""

import io
import json
from contextlib import nullcontext
from zipfile import ZipFile

import pytest
from django.core.management import CommandError, call_command
from django.db import connection, transaction

from reviewer import manage
from reviewer.runtime import dumps, schema
from tests.fixtures.make import FOLDER
from tests.reviewer.data.helpers import table_texts


@pytest.fixture
def released(transactional_db):
    """The database as the first release left it."""
    with ZipFile(FOLDER / "backup.zip") as archive, transaction.atomic():
        dumps.replace_with(io.BytesIO(archive.read("database.sql")))
        dumps.ask("UPDATE reviewer_call SET recording = ''")
        manifest = json.loads(archive.read("manifest.json"))
    yield manifest
    call_command("migrate", verbosity=0)


def test_an_earlier_versions_database_is_saved_as_it_is(released, tmp_path, monkeypatch):
    monkeypatch.setattr(manage.servers, "running", nullcontext)
    monkeypatch.setattr(manage.django, "setup", lambda: None)
    before = table_texts()
    manage._run(["autoreview-web", "backup", str(tmp_path / "backup.zip")])
    after = table_texts()
    assert len(after.pop("reviewer_access")) == len(before.pop("reviewer_access")) + 1
    assert (after, schema.is_migrated()) == (before, False)
    saved = json.loads(ZipFile(tmp_path / "backup.zip").read("manifest.json"))
    assert (saved["migrations"], saved["calls"]) == (released["migrations"], released["calls"])


def test_a_database_that_was_never_used_replaces_no_backup(db, tmp_path):
    connection.cursor().execute("DELETE FROM django_migrations")
    (file := tmp_path / "backup.zip").write_text("last night's")
    with pytest.raises(CommandError, match="holds no installation"):
        call_command("backup", file, "--overwrite")
    assert file.read_text() == "last night's"
