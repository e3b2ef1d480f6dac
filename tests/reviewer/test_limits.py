"""What a request may hold, on every way in."""

import gzip
import io
import threading

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.files.uploadhandler import TemporaryFileUploadHandler
from django.http import HttpResponse
from django.test import Client
from django.urls import reverse

from autoreview.schema.errors import InputError
from autoreview.schema.forms import parse_form
from reviewer.api import bodies
from reviewer.models import Call
from reviewer.runtime import limits
from reviewer.services.intake import fields
from tests.fuzzing import as_json
from tests.reviewer.outside import ApiClient, call_json

MB = 1 << 20


def padded(size):
    return b"[%s]" % as_json(call_json()).ljust(size - 2)


def chunked(client, path, stream, **more):
    """As gunicorn hands on a body of no stated length."""
    return client.generic("POST", path, **{"wsgi.input": stream, "wsgi.input_terminated": True}, **more)


@pytest.mark.parametrize(
    "send",
    [
        lambda api, body: api.send(body),
        lambda api, body: api.send(gzip.compress(body, 1)),
        lambda api, body: chunked(api, "/api/calls", io.BytesIO(body)),
    ],
    ids=["plain", "gzip", "chunked"],
)
def test_a_request_may_have_exactly_32_mb(api, send):
    refused = send(api, padded(32 * MB + 1))
    assert (refused.status_code, "32 MB" in refused.json()["detail"]) == (413, True)
    assert send(api, padded(32 * MB)).status_code == 201


@pytest.mark.parametrize(
    ("path", "header"), [("/api/vapi", "x-signature"), ("/api/retell", "x-retell-signature")]
)
def test_a_stranger_is_read_no_further_than_the_limit(form, path, header):
    stream = io.BytesIO(bytes(40 * MB))
    assert chunked(ApiClient(), path, stream, headers={header: "x"}).status_code == 413
    assert stream.tell() < 33 * MB


def test_a_sender_may_finish_a_body_that_was_refused_unread(api):
    refused = api.send(bytes(33 * MB))
    assert (refused.status_code, refused.wsgi_request.read(1)) == (413, b"")


def test_gold_values_have_a_smaller_limit(api):
    api.send(call_json())
    replies = [api.send(b'{"gold": {}}'.ljust(size), "/api/calls/c1/gold") for size in (MB, MB + 1)]
    assert [reply.status_code for reply in replies] == [200, 413]


@pytest.mark.parametrize(
    ("limit", "make"),
    [
        ("MAX_CALLS", lambda n: [call_json(str(i)) for i in range(n)]),
        ("MAX_CALLS", lambda n: "id,transcript\n" + "".join(f"{i},Bot: Hi\n" for i in range(n))),
        ("MAX_FIELDS", lambda n: [call_json(str(i)) for i in range(n)]),
        ("MAX_PARTS", lambda n: [{"id": str(i), "turns": [], "metadata": {"a": 1}} for i in range(n)]),
    ],
)
def test_a_request_holds_only_so_much(api, monkeypatch, limit, make):
    monkeypatch.setattr(bodies, limit, 5)
    refused = api.send(make(6), content_type="text/plain")
    assert (refused.status_code, "at most" in refused.json()["detail"], Call.objects.count()) == (
        413,
        True,
        0,
    )
    assert api.send(make(5), content_type="text/plain").status_code == 201


def test_a_short_sheet_under_a_wide_header_cannot_swell(api):
    header = ",".join(["id", "text", *(f"x{n}" for n in range(4000))])
    refused = api.send(header + "\nc,a" * 9000, content_type="text/csv")
    assert (refused.status_code, "cells" in refused.json()["detail"]) == (413, True)


@pytest.fixture
def no_spooling(monkeypatch):
    monkeypatch.setattr(
        TemporaryFileUploadHandler, "new_file", lambda *a, **k: pytest.fail("written to disk")
    )


@pytest.mark.parametrize("page", ["upload", "account_login", "admin:reviewer_field_load"])
def test_a_strangers_files_never_reach_the_disk(db, no_spooling, page):
    client = Client(enforce_csrf_checks=True)
    client.get(reverse("account_login"))  # with its cookie, the CSRF check goes on to read the form
    assert client.post(reverse(page), {"uploads": SimpleUploadedFile("a", bytes(3 * MB))}).status_code == 413


@pytest.mark.parametrize(
    ("page", "size", "headers", "status", "cause"),
    [
        ("upload", 34 * MB, {"hx-request": "true"}, 200, "32 MB"),
        ("upload", 34 * MB, {}, 413, "import_calls"),
        ("admin:reviewer_field_load", 3 * MB, {}, 413, "2 MB"),
    ],
)
def test_an_admin_is_told_of_a_form_that_is_too_large(
    admin_client, no_spooling, page, size, headers, status, cause
):
    reply = admin_client.post(
        reverse(page), {"uploads": SimpleUploadedFile("a", bytes(size))}, headers=headers
    )
    assert (reply.status_code, cause in reply.text) == (status, True)


def test_an_upload_may_have_exactly_32_mb(admin_client, form):
    for size, words in [(32 * MB, "1 created"), (32 * MB + 1, "exceed 32 MB")]:
        assert (
            words
            in admin_client.post(
                reverse("upload"), {"uploads": SimpleUploadedFile("a.json", padded(size))}
            ).text
        )


def test_large_requests_take_turns_and_a_failed_one_gives_up_its_turn(rf):
    inside, leave, order = threading.Event(), threading.Event(), []

    def view(request):
        limits.wait_for_turn(request)
        inside.set()
        if request.path == "/api/first":
            leave.wait(10)
        order.append(request.path)
        return HttpResponse()

    handle = limits.request_limits(view)
    with pytest.raises(ZeroDivisionError):
        limits.request_limits(lambda request: limits.wait_for_turn(request) or 1 / 0)(rf.post("/api/"))
    first, second = (
        threading.Thread(target=handle, args=[rf.post(f"/api/{n}")]) for n in ("first", "second")
    )
    first.start()
    assert inside.wait(10)
    second.start()
    second.join(0.1)
    leave.set()
    first.join(10)
    second.join(10)
    assert order == ["/api/first", "/api/second"]


def test_only_a_large_or_compressed_body_waits(api, monkeypatch):
    waited = []
    monkeypatch.setattr(bodies, "wait_for_turn", lambda request: waited.append(request.GET["n"]))
    for number, body in enumerate([padded(1000), padded(MB), gzip.compress(padded(1000))]):
        api.send(body, f"/api/calls?n={number}")
    assert waited == ["1", "2"]


def test_definitions_cannot_pile_up_over_several_files(form, monkeypatch):
    monkeypatch.setattr(fields, "MAX_FIELDS", len(form.fields) + 1)
    assert fields.fields_load(parse_form(b'fields.a.kind = "code"')).startswith("Fields: added a;")
    with pytest.raises(InputError, match="fields can be defined"):
        fields.fields_load(parse_form(b'fields.b.kind = "code"'))
