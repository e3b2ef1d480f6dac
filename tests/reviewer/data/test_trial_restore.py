"""A trial restore has the real recordings' names, and must never be able to delete them."""

import io

import pytest
from django.core.management import CommandError, call_command

from reviewer.models import Call, RecordingPlace
from reviewer.runtime.home import Home
from reviewer.services.intake import recordings
from reviewer.services.retention import recording_place
from tests.reviewer.data.helpers import erase, stored_files
from tests.reviewer.factories import make_call, queue
from tests.reviewer.outside import WAV

pytestmark = pytest.mark.usefixtures("transactional_db", "alone", "form")


def record(id):
    recordings.recording_store(queue(make_call(id))[0].call, io.BytesIO(WAV))


def as_another_database():
    Call.objects.all().delete()
    RecordingPlace.objects.all().delete()


@pytest.fixture
def restore(bucket, tmp_path):
    record("c1")
    call_command("backup", tmp_path / "backup")
    return lambda *options: call_command("restore", tmp_path / "backup", "--replace", *options)


@pytest.mark.parametrize("since", ["nothing", "served", "erased"])
def test_it_is_refused_the_real_bucket(restore, bucket, since):
    if since == "erased":  # the trial would also bring this recording back
        erase("c1"), record("c2")
    real = bucket.contents()
    as_another_database()
    if since == "served":
        recording_place.place_claim()
    with pytest.raises(CommandError, match=r"Another installation's recordings are in the bucket.*--resume"):
        restore()
    assert (bucket.contents(), Call.objects.count()) == (real, 0)


def test_it_cannot_reach_the_real_bucket_afterwards(restore, bucket, settings, monkeypatch, tmp_path):
    real, storages = bucket.contents(), settings.STORAGES
    as_another_database()
    monkeypatch.delenv("AUTOREVIEW_S3_URL")
    settings.HOME = Home(tmp_path / "trial")
    settings.STORAGES = {**storages, "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"}}
    restore(), restore()
    assert len(stored_files()) == 1

    monkeypatch.setenv("AUTOREVIEW_S3_URL", bucket.environment["AUTOREVIEW_S3_URL"])
    settings.STORAGES = storages
    with pytest.raises(CommandError, match="Another installation's"):
        restore()
    with pytest.raises(recording_place.Elsewhere, match="restored as a trial"):
        recording_place.place_adopt()
    with pytest.raises(CommandError, match="restored as a trial"):
        call_command("erase_calls", "c1")
    assert bucket.contents() == real


@pytest.mark.parametrize("is_lost", [False, True])
def test_the_real_installation_keeps_its_bucket(restore, bucket, is_lost):
    if is_lost:
        as_another_database()
    restore(*["--resume"] * is_lost)
    restore()
    assert not RecordingPlace.objects.filter(is_trial=True).exists()
    erase("c1")
    assert bucket.contents() == {}
