import pytest
from django.utils import timezone

from reviewer.jobs import tasks
from reviewer.models import Access, Call, RecordingCopy, RecordingHost
from reviewer.models.recordings import host_of
from reviewer.services.intake.recordings import MAX_RECORDING_BYTES
from tests.reviewer.factories import make_call, store
from tests.reviewer.outside import WAV

pytestmark = pytest.mark.usefixtures("form")


@pytest.fixture
def listed(serve):
    def listed(*replies, **more):
        server = serve(*replies)
        RecordingHost.objects.create(**{"host": server.host, "allow_private": True, **more})
        return server

    return listed


def arrive(url):
    store(make_call(audio=url))
    tasks.copy_recordings()
    return RecordingCopy.objects.get()


def stored():
    recording = Call.objects.get().recording
    if not recording:
        return None
    with recording.open() as content:
        return content.read()


def test_a_recording_is_copied_with_its_hosts_key(listed):
    server = listed(key="Bearer k1")
    assert arrive(f"{server.url}/a.html?sig=1").state == "done"
    assert (stored(), Call.objects.get().recording.name[-4:]) == (WAV, ".wav")
    assert server.requests[0].headers["Authorization"] == "Bearer k1"


def test_an_unlisted_host_is_not_called_until_it_is_listed(serve, admin_client):
    server = serve()
    assert "not a listed recording host" in arrive(server.url).outcome
    assert server.requests == []
    listing = {"host": f"{server.url}/some/path", "header": "X-Key", "allow_private": "on"}
    admin_client.post("/admin/reviewer/recordinghost/add/", listing)
    tasks.copy_recordings()
    assert stored() == WAV


def test_a_listed_host_at_a_private_address_needs_permission(listed):
    server = listed(allow_private=False)
    assert "private" in arrive(server.url).outcome
    assert server.requests == []


def test_a_redirect_to_an_unlisted_host_is_refused(listed, serve):
    elsewhere = serve()
    copy = arrive(listed((302, {"Location": f"{elsewhere.url}/?sig=s3cret"}, b"")).url)
    assert (copy.state, elsewhere.requests) == ("failed", [])
    assert copy.outcome == f"{elsewhere.host} is not a listed recording host"


def test_listing_the_host_that_a_redirect_named_fetches_its_recordings(listed, serve, admin_client):
    elsewhere = serve()
    copy = arrive(listed(*[(302, {"Location": elsewhere.url}, b"")] * 2).url)
    notice = f"could not be copied: {elsewhere.host} is not a listed recording host"
    assert notice in admin_client.get(f"/calls/{copy.pk}/").text
    listing = {"host": elsewhere.host, "header": "X-Key", "allow_private": "on"}
    admin_client.post("/admin/reviewer/recordinghost/add/", listing)
    tasks.copy_recordings()
    assert stored() == WAV
    assert "be copied" not in admin_client.get(f"/calls/{copy.pk}/").text


@pytest.mark.parametrize(
    ("given", "key", "logged"),
    [
        ({}, "k1", "No fields changed."),
        ({"key": "k2"}, "k2", "Changed Key."),
        ({"remove_key": "on"}, "", "Changed Remove the stored key."),
        ({"remove_key": "on", "key": "k2"}, "k1", ""),
    ],
)
def test_a_hosts_key_is_kept_replaced_or_removed(admin_client, given, key, logged):
    host = RecordingHost.objects.create(host="files.example", key="k1")
    admin_client.post(f"/admin/reviewer/recordinghost/{host.pk}/change/", {"header": host.header, **given})
    assert RecordingHost.objects.get().key == key
    entries = Access.objects.filter(detail__startswith="Recording host")
    assert [logged in entry.detail for entry in entries] == [True] * bool(logged)


def test_a_redirect_to_a_listed_host_needs_its_own_permission_for_a_private_address(listed):
    second = listed(allow_private=False)
    copy = arrive(listed((302, {"Location": second.url}, b"")).url)
    assert (copy.state, second.requests) == ("failed", [])
    assert "private" in copy.outcome


def test_a_key_does_not_follow_a_redirect_to_another_listed_host(listed):
    second = listed(header="X-Key", key="k2")
    first = listed((302, {"Location": "/next"}, b""), (302, {"Location": second.url}, b""), key="k1")
    arrive(first.url)
    keys = [
        (request.headers["Authorization"], request.headers["X-Key"])
        for request in first.requests + second.requests
    ]
    assert (keys, stored()) == ([("k1", None), ("k1", None), (None, "k2")], WAV)


@pytest.mark.parametrize(
    ("replies", "cause"),
    [
        ([(200, {}, b"<html>Log in</html>")], "not a WAV"),
        ([(200, {"Content-Length": MAX_RECORDING_BYTES + 1}, WAV)], "at most"),
        ([(302, {"Location": "/"}, b"")] * 9, "too many redirects"),
        ([(302, {"Location": "file:///recording.wav"}, b"")], "not a plain web address"),
    ],
)
def test_what_cannot_be_a_recording_fails_for_good(listed, replies, cause):
    copy = arrive(listed(*replies).url)
    assert (copy.state, stored()) == ("failed", None)
    assert cause in copy.outcome


@pytest.mark.parametrize(
    "reply", [(404, {}, b""), (200, {"Content-Length": 5000}, WAV)], ids=["not-yet", "cut"]
)
def test_a_passing_failure_is_retried(listed, reply):
    assert (arrive(listed(reply).url).state, stored()) == ("waiting", None)
    RecordingCopy.objects.update(due_at=timezone.now())
    tasks.copy_recordings()
    assert stored() == WAV


def test_a_fresh_link_replaces_an_expired_one(listed):
    server = listed((403, {}, b""))
    arrive(f"{server.url}/old")
    assert arrive(f"{server.url}/new").state == "done"
    assert [request.path for request in server.requests] == ["/old", "/new"]


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("https://Files.Example:443/a", "files.example"),
        ("https://files.example:8443/a", "files.example:8443"),
        ("https://files.example@other.example/", ""),
        ("https://other.example#files.example", "other.example"),
        ("s3://files.example/a", ""),
        ("https://[", ""),
    ],
)
def test_a_link_is_matched_by_its_exact_host(url, host):
    assert host_of(url) == host
