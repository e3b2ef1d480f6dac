"""Finding a call, opening it and hearing it."""

from io import BytesIO

import pytest

from reviewer.models import Access, Role
from reviewer.services.intake.recordings import recording_attach
from tests.reviewer.factories import make_call, queue

SOUND = bytes(range(100))


@pytest.fixture
def call(form, client, reviewer):
    client.force_login(reviewer)
    fields = {"group_number": {"value": "AD0156", "gold": "8D-0156"}}
    call = queue(make_call("bv-1", fields), make_call("bv-12", {"group_number": "ZZ9999"}))[0].call
    recording_attach(call, BytesIO(SOUND), "bv-1.mp3")
    return call


def find(client, query):
    return [call.external_id for call in client.post("/calls/", {"q": query}).context["calls"]]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("bv-1", ["bv-1", "bv-12"]),
        ("BV-1", ["bv-1", "bv-12"]),
        ("bv", ["bv-12", "bv-1"]),
        (" ad 0156", ["bv-1"]),
        ("8d0156", ["bv-1"]),
        ("%", []),
        ("'", []),
        ("", ["bv-12", "bv-1"]),
    ],
)
def test_a_call_is_found_by_id_or_value(client, call, query, found):
    assert find(client, query) == found


@pytest.mark.parametrize(
    ("written", "query"),
    [
        ("20.00", "$20"),
        ("20", "$20"),
        ("1500.00", "1,500"),
        ("2021-02-01", "2/1/2021"),
        ("2021-02-01", "Feb 1, 2021"),
    ],
)
def test_a_value_is_found_however_it_is_typed(client, call, written, query):
    queue(make_call("wanted", {"reference_number": written}))
    assert find(client, query) == ["wanted"]


@pytest.mark.parametrize("role", [Role.REVIEWER, Role.SUPERVISOR])
def test_another_clients_call_cannot_be_found_opened_or_heard(client, call, make_user, role):
    paths = [f"/calls/{call.pk}/{page}" for page in ("", "recording/")]
    paths.append(f"/review/?item={call.items.get().pk}")
    assert {client.get(path).status_code for path in paths} == {200}
    client.force_login(make_user("omar", role, clients=["Birch"]))
    assert {client.get(path).status_code for path in paths} == {404}
    assert find(client, "bv-1") == find(client, "AD0156") == find(client, "") == []
    client.logout()
    assert {client.get(path).url.partition("?")[0] for path in paths} == {"/login/"}


@pytest.mark.parametrize(
    ("wanted", "status", "content"),
    [
        ("", 200, SOUND),
        ("bytes=0-", 206, SOUND),
        ("bytes=10-19", 206, SOUND[10:20]),
        ("bytes=90-999", 206, SOUND[90:]),
        ("bytes=-5", 206, SOUND[-5:]),
        ("bytes=100-", 416, b""),
        ("bytes=0-1,5-6", 200, SOUND),
    ],
)
def test_a_recording_is_served_in_ranges_and_logged(client, call, wanted, status, content):
    response = client.get(f"/calls/{call.pk}/recording/", headers={"Range": wanted})
    assert (response.status_code, response.getvalue()) == (status, content)
    assert Access.objects.get().kind == Access.Kind.LISTEN


def test_a_recording_is_never_served_as_a_page(client, call):
    other = queue(make_call("c3"))[0].call
    recording_attach(other, BytesIO(b"<script></script>"), "sound.html")
    assert client.get(f"/calls/{other.pk}/recording/").headers["Content-Type"] == "application/octet-stream"


def test_a_very_long_transcript_comes_in_parts(call, client, monkeypatch):
    url = f"/calls/{call.pk}/"
    assert "Next part" not in client.get(url).text
    monkeypatch.setattr("reviewer.views.calls.PART_CHARS", 30)
    first, second = client.get(url).text, client.get(url, {"part": 2}).text
    assert ("group number?" in first, "zero one" in first, f"{url}?part=2" in first) == (True, False, True)
    assert ("group number?" in second, "zero one" in second, "Next part" in second) == (False, True, False)
