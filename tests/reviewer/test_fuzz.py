"""No request makes the server fail, and whatever it accepts can be scored, shown and exported."""

import json
import logging
from contextlib import contextmanager
from urllib.parse import quote

import pytest
from django.db import transaction
from django.urls import reverse
from hypothesis import example, given
from hypothesis import strategies as st

from reviewer.models import Call, Item, Status, VendorKey
from reviewer.services.scoring import scorer
from tests.autoreview.formats import vendor_documents as vendors
from tests.fuzzing import CALL, as_csv, as_json, encoded, fuzz, mutated, tables, texts
from tests.reviewer.outside import WAV, ApiClient, call_json


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def assert_clear(reply):
    assert reply.status_code < 500
    assert reply.status_code < 400 or reply.json()["detail"]


def assert_exported(client, ids):
    table, lines = (b"".join(client.post(reverse("export"), {"format": f})) for f in ("csv", "jsonl"))
    assert table.decode()
    if Item.objects.exists():
        assert {json.loads(line)["call"] for line in lines.splitlines()} <= ids
    else:
        assert b"No result matches" in lines


BODIES = st.one_of(
    mutated(CALL).map(as_json),
    mutated(CALL).map(as_json),
    st.sampled_from([vendors.vapi, vendors.retell, *vendors.EVERY])
    .flatmap(lambda make: mutated(make()))
    .map(as_json),
    tables().map(as_csv),
)


@fuzz(60)
@given(BODIES)
@example(as_json(CALL))
@example(as_json(CALL | {"started_at": "0001-01-01T00:00:00+14:00", "due_at": "9999-12-31T23:59:59-12:00"}))
@example(as_json(CALL | {"started_at": "1900-01-01T00:00:00+15:00", "due_at": "2999-12-31T23:59:59-15:00"}))
@example(as_json(CALL | {"metadata": {"payer": 10**100, "a": 10**4000, "b": 1e308}}))
@example(as_json(CALL | {"audio": "https://" + "a" * 300 + "/x"}))
@example(as_json(CALL | {"audio": "http://["}))
def test_fuzz_calls(api, admin_client, caplog, body):
    with undone():
        reply = api.send(body, "/api/calls?id=c1", "text/plain")
        assert_clear(reply)
        scorer.score_all()
        assert not Item.objects.filter(status=Status.PENDING).exists()
        for call in Call.objects.all():
            assert (
                api.send(body, "/api/calls?id=c1", "text/plain").json()["calls"][0]["result"] == "unchanged"
            )
            assert api.get(f"/api/calls/{quote(call.external_id, safe='')}").json()["id"] == call.external_id
            assert admin_client.get(reverse("call", args=[call.pk])).status_code == 200
        if reply.status_code == 201:
            assert admin_client.get(reverse("review"), follow=True).status_code == 200
            assert_exported(admin_client, {call["id"] for call in reply.json()["calls"]})
    assert not [record for record in caplog.records if record.levelno >= logging.ERROR]


@fuzz(30)
@given(mutated({"gold": {"group_number": "AD0156", "effective_date": "2026-01-31", "other": None}}), texts)
def test_fuzz_gold_values_and_addresses(api, gold, text):
    odd = quote(encoded(text), safe="")
    with undone():
        api.send(call_json())
        assert_clear(api.send(as_json(gold), "/api/calls/c1/gold"))
        assert_clear(api.send({"gold": {}}, f"/api/calls/{odd}/gold"))
        assert_clear(api.send(vendors.azure(), f"/api/calls?id={odd}"))
        assert_clear(api.send(vendors.azure(), f"/api/calls?id=a&bot={odd}"))
        for path in (f"/api/calls/{odd}", f"/api/results?after={odd}", f"/api/results?limit={odd}"):
            assert_clear(api.get(path))


# A server hands on a header's bytes as Latin-1.
header = st.lists(
    st.sampled_from(
        ["v=", ",d=", "sha256=", "Bearer ", "bytes=", "-", ",", "0", "5", "9" * 17, "9" * 5000, "²", " "]
    )
    | st.text(st.characters(max_codepoint=255), max_size=3),
    max_size=5,
).map("".join)


@pytest.mark.parametrize("vendor", ["vapi", "retell"])
@fuzz(60)
@given(
    st.dictionaries(
        st.sampled_from(
            ["x-signature", "x-timestamp", "x-retell-signature", "x-vapi-secret", "authorization"]
        ),
        header,
    )
)
def test_fuzz_signatures(form, vendor, headers):
    VendorKey.objects.get_or_create(vendor=vendor, key="k3y")
    assert ApiClient().send(getattr(vendors, vendor)(), f"/api/{vendor}", headers=headers).status_code == 401


@fuzz(80)
@given(header | st.from_regex(r"bytes=[0-9]{0,3}-[0-9]{0,3}", fullmatch=True))
def test_fuzz_ranges(api, admin_client, wanted):
    if not Call.objects.exists():
        api.send(call_json())
        api.put("/api/calls/c1/recording", WAV)
    reply = admin_client.get(
        reverse("call_recording", args=[Call.objects.get().pk]), headers={"range": wanted}
    )
    if reply.status_code == 206:
        first, last = map(int, reply["Content-Range"].split()[1].partition("/")[0].split("-"))
        assert b"".join(reply) == WAV[first : last + 1] != b""
    else:
        assert (reply.status_code, b"".join(reply)) in [(200, WAV), (416, b"")]
