"""Set-ups in which erasure would report success and leave something behind."""

import io

import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from reviewer.runtime import schema
from reviewer.runtime.environment import SetupError
from reviewer.services.intake import recordings
from tests.reviewer.data.helpers import erase
from tests.reviewer.factories import make_call, queue
from tests.reviewer.outside import WAV


def test_a_bucket_that_keeps_versions_keeps_none_of_an_erased_recording(form, bucket):
    bucket.bucket.Versioning().enable()
    kept, gone = queue(make_call("kept"), make_call("gone"))
    for item in (kept, gone):
        recordings.recording_store(item.call, io.BytesIO(WAV))
    erase("gone")
    assert [one.object_key for one in bucket.bucket.object_versions.all()] == [f"calls/{kept.call.recording}"]


def test_a_database_with_a_later_versions_tables_is_refused(db):
    schema.migrate()
    MigrationRecorder(connection).record_applied("reviewer", "9999_later")
    with pytest.raises(SetupError, match="A later Auto Review"):
        schema.migrate()
