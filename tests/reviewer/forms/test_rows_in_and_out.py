"""A voice platform's list of claims, from the API to the webhook."""

import json

from reviewer.jobs import tasks
from tests.autoreview.formats.vendor_documents import vapi
from tests.reviewer.forms.claims import APRIL, MARCH, score
from tests.reviewer.test_webhooks import hook  # noqa: F401


def test_a_list_of_claims_is_delivered_row_by_row_in_one_message(claims, api, hook, monkeypatch):  # noqa: F811
    server, report = hook(), vapi()
    report["message"]["call"]["assistantOverrides"]["variableValues"]["form"] = "claims"
    report["message"]["analysis"]["structuredData"] = {"claimList": [MARCH, APRIL | {"paid": None}]}
    reply = api.post("/api/calls", report, content_type="application/json")
    assert reply.json()["calls"] == [{"id": "vapi-1", "result": "created", "undefined_fields": []}]
    score(monkeypatch)
    tasks.deliver()
    (request,) = server.requests
    results = json.loads(request.body)["data"]["results"]
    assert {result["form"] for result in results} == {"claims"}
    assert [(result["field"], result["status"], result["value"]) for result in results[3:]] == [
        ("claims.1.served", "approved", "2026-04-06"),
        ("claims.1.allowed", "auto_approved", "250.00"),
        ("claims.1.paid", "not_given", None),
    ]
