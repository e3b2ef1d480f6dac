import gzip
import hmac
import io
import json
import time

import pytest
from django.core.management import call_command

from reviewer.models import Access, Call, ErasedCall, Item, Token, VendorKey
from reviewer.services.accounts.tokens import token_create
from reviewer.services.intake import recordings
from tests.autoreview.formats import vendor_documents as vendors
from tests.reviewer.outside import WAV, ApiClient, call_json, settle


def test_a_call_is_stored_once_and_its_results_can_be_read(api, reviewer):
    first, again = api.send(call_json("a/b 1")), api.send(call_json("a/b 1"))
    assert (first.status_code, again.status_code) == (201, 200)
    assert again.json()["calls"] == [{"id": "a/b 1", "result": "unchanged", "undefined_fields": []}]
    [pending] = api.get("/api/calls/a/b 1").json()["results"]
    assert (pending["status"], pending["value"], pending["decided_by"]) == ("pending", None, None)

    settle(Item.objects.get(), reviewer, "8D0156")
    [result] = api.get("/api/calls/a%2Fb%201").json()["results"]
    assert result.pop("decided_at") >= result.pop("arrived_at") > "2026"
    assert result == {
        "call": "a/b 1",
        "field": "group_number",
        "status": "corrected",
        "value": "8D0156",
        "live_value": "AD0156",
        "suggestion": None,
        "probability": None,
        "decided_by": "rita",
        "reason": None,
        "version": 1,
        "metadata": {"payer": "Harborline", "client": "Alder"},
        "form": "default",
        "audit": False,
    }
    assert Access.objects.filter(kind="view", via__startswith="token").count() == 2


def test_a_field_without_a_definition_is_reported_but_not_delivered(api):
    assert api.send(call_json(fields={"mood": "fine"})).json()["calls"][0]["undefined_fields"] == ["mood"]
    assert api.get("/api/calls/c1").json() == {"id": "c1", "results": []}


@pytest.mark.parametrize(
    "body",
    [
        [call_json("a"), call_json("b")],
        "\n".join(json.dumps(call_json(id)) for id in "ab"),
        gzip.compress(json.dumps([call_json("a"), call_json("b")]).encode()),
    ],
    ids=["list", "lines", "gzip"],
)
def test_several_calls_come_in_one_request(api, body):
    assert [receipt["id"] for receipt in api.send(body).json()["calls"]] == ["a", "b"]
    assert Call.objects.count() == 2


@pytest.mark.parametrize(
    ("bad", "status", "cause"),
    [
        (call_json("known", said="something else"), 409, "call known: "),
        (call_json("known", fields={"group_number": "ZQ7781"}), 409, "fields.group_number"),
        (call_json("erased"), 410, "erased"),
        ({"id": "x", "turns": [{"speaker": "ZQ7781", "text": ""}]}, 422, "[1]: turns[0].speaker"),
        (call_json("x") | {"metadata": {"payer": "ZQ7781" * 50}}, 422, "metadata.payer"),
        ("ZQ7781", 422, "[1]: "),
    ],
)
def test_a_list_with_one_bad_call_stores_nothing_and_names_the_place(api, bad, status, cause):
    api.send(call_json("known"))
    ErasedCall.objects.create(id_hash=ErasedCall.hash("erased"), call_pk=0)
    response = api.send([call_json("good"), bad])
    assert response.status_code == status
    assert cause in response.json()["detail"]
    assert "ZQ7781" not in response.json()["detail"]
    assert Call.objects.count() == 1


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (lambda: b"", 422, "empty"),
        (lambda: b"{oops", 422, "not valid JSON"),
        (lambda: b"[" * 100_000, 422, "nested"),
        (lambda: bytes(33 << 20), 413, "32 MB"),
        (lambda: gzip.compress(b"[" + b" " * (33 << 20), 1), 413, "once decompressed"),
        (lambda: b'{"id": "a", "turns": []}\n' * 10_001, 413, "10,000 calls"),
    ],
)
def test_a_body_that_is_broken_or_past_a_limit_is_refused(api, body, status, cause):
    response = api.send(body())
    assert (response.status_code, Call.objects.count()) == (status, 0)
    assert cause in response.json()["detail"]


def test_a_vendors_transcript_and_then_its_values_can_be_sent(api):
    assert "?id=" in api.send(vendors.azure()).json()["detail"]
    assert api.send(vendors.azure(), "/api/calls?id=z1&bot=1").status_code == 201
    assert (
        api.send("ID;Group number\nz1;00156\n", content_type="text/csv").json()["calls"][0]["result"]
        == "updated"
    )
    assert [turn.speaker for turn in Call.objects.get().transcript.turns] == ["human", "bot", "human"]
    assert Item.objects.get().live_value == "00156"


def test_gold_values_settle_a_known_call(api):
    api.send(call_json())
    gold = {"gold": {"group_number": "8D0156", "agent_name": None}}
    assert [api.send(gold, "/api/calls/c1/gold").json()["result"] for _ in "12"] == ["updated", "unchanged"]
    results = api.get("/api/calls/c1").json()["results"]
    assert [(one["status"], one["value"]) for one in results] == [
        ("corrected", "8D0156"),
        ("not_given", None),
    ]


@pytest.mark.parametrize(
    ("call_id", "body", "status"),
    [
        ("c1", {"gold": {"group_number": "other"}}, 409),
        ("c2", {"gold": {}}, 404),
        ("c1", {"group_number": "AD0156"}, 422),
        ("c1", {"gold": {"agent_name": " "}}, 422),
        ("c1", {"gold": {"agent_name": "\0"}}, 422),
    ],
)
def test_bad_gold_values_are_refused(api, call_id, body, status):
    api.send(call_json(fields={"group_number": {"value": "AD0156", "gold": "AD0156"}}))
    assert api.send(body, f"/api/calls/{call_id}/gold").status_code == status
    assert Item.objects.get().value == "AD0156"


def test_a_recording_is_uploaded_once(api, monkeypatch):
    api.send(call_json())
    monkeypatch.setattr(recordings, "MAX_RECORDING_BYTES", 1000)
    bodies = [b"<html>", WAV * 10, WAV, WAV, WAV + b"other"]
    assert [api.put("/api/calls/c1/recording", body).status_code for body in bodies] == [
        422,
        413,
        204,
        204,
        409,
    ]
    recording = Call.objects.get().recording
    with recording.open() as content:
        assert (recording.name[-4:], content.read()) == (".wav", WAV)
    assert api.put("/api/calls/c%00/recording", WAV).status_code == 404


ROUTES = [
    ("POST", "/api/calls", "ingest"),
    ("POST", "/api/calls/c1/gold", "ingest"),
    ("PUT", "/api/calls/c1/recording", "ingest"),
    ("POST", "/api/vapi", "ingest"),
    ("POST", "/api/retell", "ingest"),
    ("POST", "/api/elevenlabs", "ingest"),
    ("POST", "/api/bland", "ingest"),
    ("GET", "/api/calls/c1", "read"),
    ("GET", "/api/results", "read"),
    ("DELETE", "/api/calls/c1", "erase"),
]


@pytest.mark.parametrize(("method", "path", "scope"), ROUTES)
def test_every_route_needs_a_live_token_with_its_scope(admin_client, method, path, scope):
    revoked, secret = token_create("old")
    admin_client.post("/admin/reviewer/token/", {"action": "revoke", "_selected_action": revoked.pk})
    other = token_create("other", list({"ingest", "read"} - {scope}))[1]
    clients = [ApiClient(), ApiClient("ar_wrong"), ApiClient(secret), admin_client, ApiClient(other)]
    assert [client.generic(method, path).status_code for client in clients] == [401, 401, 401, 401, 403]


def test_the_reference_covers_every_route_and_needs_no_cdn(client):
    schema = client.get("/api/openapi.json").json()
    assert {path.replace("{id}", "c1") for path in schema["paths"]} == {path for _, path, _ in ROUTES}
    assert {"Call", "Turn", "Result"} <= schema["components"]["schemas"].keys()
    assert "https://" not in client.get("/api/docs").text


def test_a_token_is_shown_once_and_stored_hashed(admin_client):
    call_command("create_token", "crm", "--scope", "read", stdout=(out := io.StringIO()))
    page = admin_client.post("/admin/reviewer/token/add/", {"name": "other", "scopes": ["read"]})
    for secret in (out.getvalue().split()[-1], page.context["secret"]):
        assert ApiClient(secret).get("/api/results").status_code == 200
        assert secret not in str(list(Token.objects.values()))
    assert [(token.scopes, bool(token.used_at)) for token in Token.objects.all()] == [(["read"], True)] * 2


def sign(vendor, body, key="k3y", age_s=0, unit=1000):
    stamp = str(int((time.time() - age_s) * unit))
    message = f"{stamp}.{body}" if vendor == "vapi" else body + stamp
    digest = hmac.new(key.encode(), message.encode(), "sha256").hexdigest()
    if vendor == "vapi":
        return {"x-timestamp": stamp, "x-signature": digest}
    return {"x-retell-signature": f"v={stamp},d={digest}"}


@pytest.mark.parametrize("vendor", ["vapi", "retell"])
def test_a_platform_posts_with_its_own_signature(form, vendor):
    VendorKey.objects.create(vendor=vendor, key="k3y")
    VendorKey.objects.create(vendor={"vapi": "retell", "retell": "vapi"}[vendor], key="theirs")
    body = json.dumps(getattr(vendors, vendor)())

    def post(headers):
        return ApiClient().send(body, f"/api/{vendor}", headers=headers).status_code

    forged = [
        sign(vendor, body + " "),
        sign(vendor, body, "theirs"),
        *(sign(vendor, body, age_s=s) for s in (-400, 400)),
    ]
    assert {post(headers) for headers in forged} == {401}
    assert not Call.objects.exists()
    assert post(sign(vendor, body)) == 200
    assert Item.objects.values_list("field", "live_value", "payer").get() == (
        "group_number",
        "8D0156",
        "Harborline",
    )


def test_vapi_may_use_its_secret_header_or_sign_in_seconds(form):
    VendorKey.objects.create(vendor="vapi", key="k3y")
    body = json.dumps(vendors.vapi())
    for headers in ({"X-Vapi-Secret": token_create("vapi")[1]}, sign("vapi", body, unit=1)):
        assert ApiClient().send(body, "/api/vapi", headers=headers).status_code == 200


def test_a_platforms_retries_and_other_messages_are_acknowledged(api):
    bodies = [
        {"message": {"type": "status-update"}},
        vendors.vapi(recordingUrl="https://files.example/1"),
        vendors.vapi(recordingUrl="https://files.example/2"),
        vendors.vapi(messages=[]),
    ]
    assert {api.send(body, "/api/vapi").status_code for body in bodies} == {200}
    call = Call.objects.get()
    assert (call.audio_url, len(call.transcript.turns)) == ("https://files.example/2", 3)
    assert api.send(call_json(), "/api/vapi").status_code == 422


def test_a_stored_key_is_kept_and_never_shown(admin_client):
    page = f"/admin/reviewer/vendorkey/{VendorKey.objects.create(vendor='vapi', key='s3cr3tk3y').pk}/change/"
    assert "s3cr3tk3y" not in admin_client.get(page).text
    admin_client.post(page, {"vendor": "vapi", "name": "renamed", "key": ""})
    assert VendorKey.objects.values_list("name", "key").get() == ("renamed", "s3cr3tk3y")
