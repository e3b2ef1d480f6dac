"""From the admin site to the other end, over TLS, with servers on loopback and an authority of our own."""

import ssl
from datetime import UTC, datetime

import pytest
import standardwebhooks
import trustme
from django.utils import timezone

from reviewer.jobs import tasks
from reviewer.models import Call, Delivery, RecordingCopy, Webhook
from reviewer.services import outbound
from tests.reviewer.factories import make_call, queue
from tests.reviewer.outside import WAV, call_json, settle

BAD_CERTIFICATES = [
    ({"authority": trustme.CA()}, "unable to get local issuer certificate"),
    ({"name": "other.test"}, "mismatch"),
    ({"not_after": datetime(2020, 1, 1, tzinfo=UTC)}, "has expired"),
]


@pytest.fixture
def serve_tls(serve, tmp_path, monkeypatch):
    """The authority is trusted as an operator's own would be: through SSL_CERT_FILE."""
    ours = trustme.CA()
    ours.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))

    def serve_tls(*replies, authority=ours, name="127.0.0.1", **terms):
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(name, **terms).configure_cert(tls)
        return serve(*replies, tls=tls)

    outbound._tls.cache_clear()
    yield serve_tls
    outbound._tls.cache_clear()


@pytest.fixture
def deliver_to(form, admin_client, reviewer):
    def deliver_to(url):
        given = {"name": "crm", "url": url, "allow_private": "on", "active": "on"}
        admin_client.post("/admin/reviewer/webhook/add/", given)
        settle(queue(make_call())[0], reviewer, "8D0156")
        tasks.deliver()
        return Delivery.objects.get()

    return deliver_to


@pytest.fixture
def copy_from(api, admin_client):
    def copy_from(*servers):
        for number, server in enumerate(servers):
            given = {"host": server.url, "header": "X-Key", "key": f"key-{number}", "allow_private": "on"}
            admin_client.post("/admin/reviewer/recordinghost/add/", given)
        assert api.send(call_json(audio=f"{servers[0].url}/call.wav?signature=a%2Fb")).status_code == 201
        tasks.copy_recordings()
        return RecordingCopy.objects.get()

    return copy_from


def test_a_result_reaches_its_receiver_signed_after_a_failure(serve_tls, deliver_to):
    server = serve_tls((500, {}, b""))
    assert deliver_to(f"{server.url}/in").outcome == "HTTP 500"
    Delivery.objects.update(due_at=timezone.now())
    tasks.deliver()
    verifier = standardwebhooks.Webhook(Webhook.objects.get().secret)
    first, second = (verifier.verify(request.body, dict(request.headers)) for request in server.requests)
    assert (first, first["data"]["results"][0]["value"]) == (second, "8D0156")
    assert Delivery.objects.get().state == "done"


@pytest.mark.parametrize(("terms", "cause"), BAD_CERTIFICATES)
def test_a_receiver_with_a_bad_certificate_gets_nothing(serve_tls, deliver_to, terms, cause):
    server = serve_tls(**terms)
    delivery = deliver_to(server.url)
    assert (delivery.state, server.requests) == ("waiting", [])
    assert delivery.outcome.startswith("its certificate is not trusted")
    assert cause in delivery.outcome


def test_a_receiver_without_tls_gets_nothing_in_the_clear(serve, deliver_to):
    server = serve()
    assert (deliver_to(f"https://{server.host}").outcome, server.requests) == ("the TLS handshake failed", [])


def test_a_recording_is_copied_through_a_redirect_and_plays(serve_tls, copy_from, admin_client):
    sound = WAV + bytes(range(256)) * 4096  # many TLS records
    store = serve_tls((200, {}, sound))
    vendor = serve_tls((302, {"Location": f"{store.url}/object"}, b""))
    copy = copy_from(vendor, store)
    seen = [(request.path, request.headers["X-Key"]) for request in vendor.requests + store.requests]
    assert seen == [("/call.wav?signature=a%2Fb", "key-0"), ("/object", "key-1")]
    assert admin_client.get(f"/calls/{copy.pk}/recording/").getvalue() == sound


@pytest.mark.parametrize(("terms", "cause"), BAD_CERTIFICATES)
def test_a_host_with_a_bad_certificate_never_sees_its_key(serve_tls, copy_from, terms, cause):
    server = serve_tls(**terms)
    assert cause in copy_from(server).outcome
    assert (server.requests, Call.objects.get().recording.name) == ([], "")


def test_a_recording_that_is_cut_short_is_not_kept(serve_tls, copy_from):
    copy = copy_from(serve_tls((200, {"Content-Length": 5000}, WAV)))
    assert (copy.state, Call.objects.get().recording.name) == ("waiting", "")
