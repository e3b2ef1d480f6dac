"""Backing up and restoring, in this process. `running/test_round_trip.py` uses the real commands."""

import io
import json
import os
import subprocess
from zipfile import ZipFile

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from reviewer.models import Access, Call, ErasedCall, Installation, Webhook
from reviewer.runtime import dumps, schema, servers
from reviewer.runtime.environment import SetupError
from reviewer.services.delivery import feed
from reviewer.services.intake import importing, recordings
from reviewer.services.retention import backups
from tests.fixtures.make import FOLDER
from tests.reviewer.data.helpers import erase, stored_files, table_texts
from tests.reviewer.factories import make_call, queue
from tests.reviewer.outside import WAV, settle

pytestmark = pytest.mark.usefixtures("alone")
GOOD = (FOLDER / "backup.zip").read_bytes()
RECORDING = next(name for name in ZipFile(io.BytesIO(GOOD)).namelist() if name.startswith("recordings/"))


@pytest.fixture
def file(tmp_path):
    (tmp_path / "backups").mkdir()
    return tmp_path / "backups" / "backup.zip"


def recorded(*ids):
    items = queue(*map(make_call, ids))
    for item in items:
        recordings.recording_store(item.call, io.BytesIO(WAV + item.call.external_id.encode()))
    return items


def sounds(contents):
    return sorted(content.removeprefix(WAV).decode() for content in contents.values())


def altered(members=(), sql=lambda text: text, **manifest):
    """The good backup, with some members replaced or, by None, removed."""
    with ZipFile(io.BytesIO(GOOD)) as good:
        contents = {name: good.read(name) for name in good.namelist()}
    contents["manifest.json"] = json.dumps(json.loads(contents["manifest.json"]) | manifest)
    contents["database.sql"] = sql(contents["database.sql"])
    with ZipFile(result := io.BytesIO(), "w") as archive:
        for name, content in (contents | dict(members)).items():
            if content is not None:
                archive.writestr(name, content)
    return result.getvalue()


FAULTS = {
    "empty": (lambda: b"", "not an Auto Review backup"),
    "text": (lambda: b"id,value\n", "not an Auto Review backup"),
    "cut short": (lambda: GOOD[:-30], "cut short"),
    "a changed byte": (lambda: GOOD[:9000] + bytes([GOOD[9000] ^ 1]) + GOOD[9001:], "damaged"),
    "another archive": (lambda: altered({"manifest.json": None}), "not an Auto Review backup"),
    "another manifest": (lambda: altered({"manifest.json": "{}"}), "not an Auto Review backup"),
    "no database": (lambda: altered({"database.sql": None}), "damaged"),
    "no recording": (lambda: altered({RECORDING: None}), "damaged"),
    "parent folder": (lambda: altered({f"recordings/../../{RECORDING}": WAV}), "no part of a backup"),
    "absolute path": (lambda: altered({f"/{RECORDING}": WAV}), "no part of a backup"),
    "later format": (lambda: altered({"manifest.json": '{"autoreview_backup": 2}'}), "format 2.*upgrade"),
    "later tables": (lambda: altered(migrations=[["reviewer", "9999_later"]]), "from a later Auto Review"),
    "the demo's": (lambda: altered(demo=True), "backup is of the demo"),
    "another schema": (lambda: altered(database_schema="calls"), "in the schema calls"),
    "fails at its end": (lambda: altered(sql=lambda text: text + b"SELECT 1 / 0;\n"), "Nothing was restored"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_backup_is_named_and_changes_nothing(form, file, fault):
    recorded("here")
    connection.check_constraints()  # as a commit would
    make, cause = FAULTS[fault]
    file.write_bytes(make())
    before = table_texts(), stored_files()
    with pytest.raises(CommandError, match=cause):
        call_command("restore", file, "--replace")
    assert (table_texts(), stored_files()) == before


def test_data_is_replaced_only_when_asked_and_never_the_demos_or_another_apps(form, settings):
    with pytest.raises(CommandError, match=r"already holds data, such as fields.*--replace"):
        call_command("restore", FOLDER / "backup.zip")
    settings.DEMO = True
    with pytest.raises(CommandError, match="is for the demo"):
        call_command("restore", FOLDER / "backup.zip", "--replace")
    dumps.ask("CREATE TABLE invoices ()")
    with pytest.raises(CommandError, match="the table invoices"):
        call_command("restore", FOLDER / "backup.zip", "--replace")


def test_going_back_keeps_erasures_and_cursors_and_drops_later_recordings(
    transactional_db, form, bucket, file, reviewer, capsys
):
    Webhook.objects.create(name="crm", url="https://receiver.invalid/")
    kept, _, lost = recorded("kept", "erased since", "lost")
    call_command("backup", file)
    assert Access.objects.get(via="backup", kind="export").count == 3
    for item in recorded("later", "came and went"):
        settle(item, reviewer)
    _, cursor = feed.feed_read(0, 10)
    erase("erased since")
    erase("came and went")
    lost.call.recording.storage.delete(lost.call.recording.name)

    call_command("restore", file, "--replace")
    assert "now erased again: 1.\nWebhooks switched off: 1." in capsys.readouterr().out
    assert sorted(Call.objects.values_list("external_id", flat=True)) == ["kept", "lost"]
    assert (sounds(bucket.contents()), Webhook.objects.get().active) == (["kept", "lost"], False)
    again = importing.calls_import([make_call(id) for id in ("erased since", "came and went", "later")])
    assert [outcome.result for outcome in again] == ["erased", "erased", "created"]
    settle(kept, reviewer)
    assert [result["call"] for result in feed.feed_read(cursor, 10)[0]] == ["kept"]


def test_a_backup_is_of_one_instant_but_honours_an_erasure_during_it(
    transactional_db, form, file, monkeypatch
):
    Webhook.objects.create(name="crm", url="https://receiver.invalid/")
    recorded("kept", "erased meanwhile")
    dump, add = dumps.dump, backups._add_recording

    def dump_late(*args):
        other = connection.copy()
        other.cursor().execute("UPDATE reviewer_call SET priority = 9")
        other.close()
        dump(*args)

    def add_late(*args):
        if not ErasedCall.objects.exists():
            erase("erased meanwhile")
        return add(*args)

    monkeypatch.setattr(dumps, "dump", dump_late)
    monkeypatch.setattr(backups, "_add_recording", add_late)
    call_command("backup", file)
    ErasedCall.objects.all().delete()  # as on another machine
    call_command("restore", file, "--replace", "--resume")
    assert list(Call.objects.values_list("external_id", "priority")) == [("kept", 0)]
    assert (sounds(stored_files()), Webhook.objects.get().active) == (["kept"], True)


def test_an_older_backup_is_migrated_as_part_of_the_restore(transactional_db, form, file):
    recorded("kept")
    MigrationExecutor(connection).migrate([("admin", "0001_initial")])
    try:
        call_command("backup", file)
    finally:
        call_command("migrate", verbosity=0)
    call_command("restore", file, "--replace")
    assert (schema.is_migrated(), Call.objects.count()) == (True, 1)


def test_a_backup_is_private_and_never_spoils_an_earlier_one(transactional_db, form, file, monkeypatch):
    (item,) = recorded("lost")
    os.remove(item.call.recording.path)
    with pytest.raises(CommandError, match="missing from the storage, and so from the backup: 1"):
        call_command("backup", file)
    earlier = file.read_bytes()
    assert file.stat().st_mode & 0o777 == 0o600
    for place, cause in (
        (file, "add --overwrite"),
        (file.parent, "not a plain"),
        (file / "x", "not written"),
    ):
        with pytest.raises(CommandError, match=cause):
            call_command("backup", place)
    monkeypatch.setattr(dumps, "OPTIONS", ["--no-such-option"])
    with pytest.raises(SetupError, match=r"pg_dump failed.*no-such-option"):
        call_command("backup", file, "--overwrite")
    assert (list(file.parent.iterdir()), file.read_bytes()) == ([file], earlier)


def test_the_databases_password_is_on_no_command_line(transactional_db, file, monkeypatch):
    started, start = [], subprocess.Popen
    monkeypatch.setitem(connection.settings_dict, "PASSWORD", "hush-hush")
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **more: started.append((a, more)) or start(*a, **more)
    )
    call_command("backup", file)
    ((command, options),) = started
    assert ("hush" in str(command), options["env"]["PGPASSWORD"]) == (False, "hush-hush")


def test_a_server_newer_than_our_pg_dump_needs_one_on_the_path(transactional_db, file, monkeypatch):
    programs = servers.program("pg_dump").parent
    monkeypatch.setattr(servers, "POSTGRES_VERSION", 16)
    monkeypatch.setenv("PATH", str(file.parent))
    with pytest.raises(SetupError, match="Put pg_dump 17 or later on PATH"):
        call_command("backup", file)
    monkeypatch.setenv("PATH", str(programs))
    call_command("backup", file)
    assert b"CREATE TABLE public.reviewer_call " in ZipFile(file).read("database.sql")


@pytest.mark.parametrize(("options", "days"), [((), None), (("--resume",), 7)])
def test_a_restored_retention_period_applies_only_when_resumed(
    transactional_db, form, file, capsys, options, days
):
    Installation.objects.update(retention_days=7)
    call_command("backup", file)
    call_command("restore", file, "--replace", *options)
    assert Installation.load().retention_days == days
    assert ("7 days is lifted" in capsys.readouterr().out) == (days is None)
