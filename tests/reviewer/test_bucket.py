"""Recordings in an S3-compatible bucket."""

import json
import os
import random
from io import BytesIO

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.utils import timezone

from reviewer.jobs import tasks
from reviewer.models import Access, Call, RecordingCopy, RecordingHost
from reviewer.runtime import storage
from reviewer.runtime.checks import check_bucket
from reviewer.runtime.environment import SetupError
from reviewer.runtime.home import Home
from reviewer.services.intake.recordings import recording_store
from tests.reviewer.factories import make_call, queue
from tests.reviewer.outside import WAV, call_json

MB = 1 << 20
SOUND = WAV + random.Random(0).randbytes(3 * MB)
NOBODY_LISTENS = os.environ["AWS_ENDPOINT_URL"]


@pytest.fixture
def configure(s3, settings, monkeypatch):
    """Points the app at the bucket, as the environment would, with any variables changed."""
    monkeypatch.setattr("botocore.retries.standard.ExponentialBackoff.delay_amount", lambda *_: 0)

    def configure(**changes):
        for name, value in (s3.environment | changes).items():
            monkeypatch.setenv(name, value)
        settings.STORAGES = {**settings.STORAGES, "default": storage.from_environment(settings.HOME)}

    configure()
    return configure


@pytest.fixture
def call(configure, form, client, reviewer):
    client.force_login(reviewer)
    call = queue(make_call())[0].call
    recording_store(call, BytesIO(SOUND))
    return call


def play(client, call, wanted=""):
    return client.get(f"/calls/{call.pk}/recording/", headers={"Range": wanted})


@pytest.mark.parametrize(
    ("url", "bucket", "prefix"),
    [("s3://calls", "calls", ""), ("s3://calls/", "calls", ""), ("s3://a.b-c/x/y_z/", "a.b-c", "x/y_z")],
)
def test_the_url_names_a_bucket_and_a_prefix(monkeypatch, tmp_path, url, bucket, prefix):
    monkeypatch.setenv("AUTOREVIEW_S3_URL", url)
    assert storage.from_environment(Home(tmp_path))["OPTIONS"] == {"bucket_name": bucket, "location": prefix}
    Home(tmp_path).demo_marker.touch()
    assert storage.from_environment(Home(tmp_path))["BACKEND"].endswith("FileSystemStorage")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("AUTOREVIEW_S3_URL", "calls"),
        ("AUTOREVIEW_S3_URL", "s3:///prefix"),
        ("AUTOREVIEW_S3_URL", "https://127.0.0.1/calls"),
        ("AUTOREVIEW_S3_URL", "s3://key:hunter2@calls"),
        ("AUTOREVIEW_S3_URL", "s3://127.0.0.1:9000/calls"),
        ("AUTOREVIEW_S3_URL", "s3://calls/../other"),
        ("AUTOREVIEW_S3_URL", "s3://calls?region=x"),
        ("AWS_ENDPOINT_URL", "127.0.0.1:9000"),
        ("AWS_ENDPOINT_URL", "http://key:hunter2@127.0.0.1"),
        ("AWS_ENDPOINT_URL", "http://127.0.0.1:99999"),
        ("AWS_ENDPOINT_URL", "http://my_store:9000"),
        ("AWS_SECRET_ACCESS_KEY", ""),
    ],
)
def test_a_bad_setting_is_named_and_not_quoted(monkeypatch, tmp_path, name, value):
    monkeypatch.setenv("AUTOREVIEW_S3_URL", "s3://calls")
    monkeypatch.setenv(name, value)
    with pytest.raises(SetupError, match=f"^{name}") as caught:
        storage.from_environment(Home(tmp_path))
    assert "hunter2" not in str(caught.value)


def test_an_upload_goes_to_the_bucket_alone_and_has_no_link(configure, s3, api, settings):
    queue(make_call())
    on_disk = set(settings.MEDIA_ROOT.rglob("*"))
    replies = [api.put("/api/calls/c1/recording", body).status_code for body in (SOUND, SOUND, SOUND[:-1])]
    recording = Call.objects.get().recording
    assert (replies, s3.contents()) == ([204, 204, 409], {f"calls/{recording.name}": SOUND})
    assert set(settings.MEDIA_ROOT.rglob("*")) == on_disk
    assert not default_storage.is_public(recording.name)
    with pytest.raises(NotImplementedError):
        recording.url  # noqa: B018


def test_playing_fetches_only_the_part_that_is_asked_for(client, call, s3):
    response = play(client, call, f"bytes={MB + 5}-")
    assert (response.status_code, response.content) == (206, SOUND[MB + 5 : 2 * MB + 5])
    assert s3.ranges == [f"bytes={MB + 5}-{2 * MB + 4}"]
    assert play(client, call, "bytes=-7").content == SOUND[-7:]
    whole = play(client, call)
    assert (whole["Content-Length"], whole.getvalue()) == (str(len(SOUND)), SOUND)


def test_it_reads_as_a_file_does(call):
    chance, model = random.Random(1), BytesIO(SOUND)
    for _ in range(2):  # a closed one can be opened again
        with call.recording.open() as stored:
            for _ in range(8):
                start, count = chance.randrange(len(SOUND) + 9), chance.choice([-1, 0, 9, MB, 2 * MB + 1])
                assert stored.seek(start) == model.seek(start)
                assert (stored.read(count), stored.tell()) == (model.read(count), model.tell())


def test_a_missing_recording_is_not_found_and_can_be_deleted_again(client, call):
    for _ in range(2):
        default_storage.delete(call.recording.name)
    assert not default_storage.exists(call.recording.name)
    assert play(client, call).status_code == 404


def test_playing_asks_for_a_retry_while_the_bucket_is_down(client, call, s3):
    s3.down = True
    response = play(client, call, "bytes=0-9")
    assert (response.status_code, response["Retry-After"], Access.objects.exists()) == (503, "30", False)
    s3.down = False
    assert play(client, call, "bytes=0-9").content == SOUND[:10]


def test_an_upload_and_a_copy_succeed_once_the_bucket_is_back(configure, s3, api, serve):
    vendor = serve()
    RecordingHost.objects.create(host=vendor.host, allow_private=True)
    queue(make_call(), make_call("linked", audio=f"{vendor.url}/a.wav"))
    s3.down = True
    assert api.put("/api/calls/c1/recording", WAV).status_code == 503
    tasks.copy_recordings()
    copy = RecordingCopy.objects.get()
    assert (copy.state, "bucket is unavailable" in copy.outcome) == ("waiting", True)
    assert not Call.objects.exclude(recording="").exists()

    s3.down = False
    assert api.put("/api/calls/c1/recording", WAV).status_code == 204
    RecordingCopy.objects.update(due_at=timezone.now())
    tasks.copy_recordings()
    assert s3.contents() == {f"calls/{call.recording.name}": WAV for call in Call.objects.all()}


def test_importing_again_stores_a_recording_that_the_bucket_missed(configure, s3, form, tmp_path):
    (tmp_path / "a.wav").write_bytes(WAV)
    (tmp_path / "calls.json").write_text(json.dumps(call_json(audio="a.wav")))
    s3.down = True
    with pytest.raises(CommandError, match="bucket is unavailable"):
        call_command("import_calls", tmp_path / "calls.json")
    s3.down = False
    call_command("import_calls", tmp_path / "calls.json")
    assert s3.contents() == {f"calls/{Call.objects.get().recording.name}": WAV}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"AUTOREVIEW_S3_URL": "s3://misnamed"}, "NoSuchBucket"),
        ({"AWS_ENDPOINT_URL": NOBODY_LISTENS}, "EndpointConnectionError|ConnectTimeoutError"),
    ],
)
def test_a_wrong_bucket_is_never_taken_for_an_empty_one(configure, changes, cause):
    configure(**changes)
    for action in ("open", "size", "exists", "delete", "listdir", "get_modified_time"):
        with pytest.raises(storage.Unavailable, match=cause):
            getattr(default_storage, action)("a.wav")
    with pytest.raises(storage.Unavailable, match=cause):
        default_storage.save("a.wav", ContentFile(WAV))


def test_the_deploy_check_tries_the_bucket_and_leaves_nothing(configure, s3):
    assert check_bucket() == []
    everyone = {"Effect": "Allow", "Principal": "*", "Action": "s3:*"}
    policy = {"Statement": [everyone | {"Resource": f"arn:aws:s3:::{s3.bucket.name}/*"}]}
    s3.bucket.Policy().put(Policy=json.dumps(policy))
    assert "Anyone can read" in check_bucket()[0].msg
    assert s3.contents() == {}
    configure(AUTOREVIEW_S3_URL="s3://misnamed")
    assert "NoSuchBucket" in check_bucket()[0].msg
