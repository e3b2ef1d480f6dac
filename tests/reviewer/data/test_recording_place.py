"""Two hosts share the database and no bucket: only one of them may ever hold recordings."""

import io
import json
import shutil

import pytest
from django.core.management import CommandError, call_command

from reviewer.models import Call, LooseRecording, RecordingPlace
from reviewer.runtime.home import Home
from reviewer.services.intake import recordings
from reviewer.services.retention import erasure, recording_place
from tests.reviewer.data.helpers import erase, stored_files
from tests.reviewer.factories import make_call, queue
from tests.reviewer.outside import WAV, call_json


@pytest.fixture
def on(form, settings, tmp_path, monkeypatch):
    """Carry on as the named host. Its `serve` gets as far as listening."""

    def on(host):
        settings.HOME = Home(tmp_path / host)
        settings.HOME.create()
        settings.MEDIA_ROOT = settings.HOME.recordings

    def listen(host, port):
        raise CommandError("It would start")

    monkeypatch.setattr("reviewer.runtime.supervisor.listen", listen)
    return on


def record(id="c1"):
    recordings.recording_store(queue(make_call(id))[0].call, io.BytesIO(WAV))


def starts(*options):
    with pytest.raises(CommandError, match=r"It would start|Not started.*AUTOREVIEW_S3_URL") as end:
        call_command("serve", *options)
    return "would" in str(end.value)


def test_a_second_host_may_import_calls_but_no_recording(on, tmp_path):
    on("first")
    assert starts()
    on("second")
    (tmp_path / "a.wav").write_bytes(WAV)
    (file := tmp_path / "calls.jsonl").write_text(json.dumps(call_json("silent")))
    call_command("import_calls", file)
    file.write_text(json.dumps(call_json("recorded", audio="a.wav")))
    with pytest.raises(CommandError, match=r"keeps its recordings in the folder .*first"):
        call_command("import_calls", file)
    assert not stored_files()
    on("first")
    call_command("import_calls", file)
    assert len(stored_files()) == 1


def test_a_second_serve_is_refused_while_the_first_runs(on, monkeypatch):
    on("first")
    assert starts()
    monkeypatch.setattr("reviewer.runtime.dumps.others_connected", lambda: True)
    assert starts()
    on("second")
    assert not starts()


@pytest.mark.parametrize("upgraded", [False, True])
def test_the_place_moves_only_with_the_recordings_or_on_demand(on, alone, tmp_path, upgraded):
    on("first")
    record()
    if upgraded:
        RecordingPlace.objects.all().delete()
    on("second")
    assert not starts()
    shutil.copytree(tmp_path / "first/recordings", tmp_path / "second/recordings", dirs_exist_ok=True)
    assert starts()
    on("third")
    assert (starts(), starts("--recordings-here"), starts()) == (False, True, True)
    on("second")
    with pytest.raises(recording_place.Elsewhere):
        record("c2")


def test_erasing_on_another_host_reports_the_recording_until_its_own_host_deletes_it(on):
    on("first")
    record()
    on("second")
    for _ in range(3):
        with pytest.raises(CommandError, match=r"still in storage: .*first"):
            call_command("erase_calls", "c1")
        LooseRecording.objects.update(due_at="2020-01-01T00:00Z")
    on("first")
    erasure.erasures_finish()
    assert (stored_files(), LooseRecording.objects.count()) == ({}, 0)


def test_after_a_move_to_a_bucket_erasure_reaches_the_original_too(on, alone, request):
    on("first")
    record()
    s3 = request.getfixturevalue("bucket")
    recording = Call.objects.get().recording
    assert not starts()
    recording.storage.save(recording.name, io.BytesIO(WAV))
    assert starts()
    erase("c1")
    assert (stored_files(), s3.contents()) == ({}, {})
