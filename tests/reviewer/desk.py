"""The review screen's requests, as the tests make them, and the calls that they are made on."""

import json
import re

from autoreview.schema.forms import parse_form
from reviewer.models import Item, Source, Status
from reviewer.services.decisions import Change, items_change
from reviewer.services.intake import fields
from tests.reviewer.factories import explain, make_call, queue

HTMX = {"HX-Request": "true"}
CLAIMS = parse_form(b"""
form = "claims"
groups.claims.key = "date_of_service"
rules = [{check = "claims.paid <= claims.allowed"}]

[fields]
payer_id.kind = "code"
"claims.date_of_service".kind = "date"
"claims.allowed".kind = "money"
"claims.paid".kind = "money"
""")


def act(client, action, target=None, **data):
    seen = {"item": target.pk, "version": target.version} if target else {}
    return client.post(f"/review/{action}/", seen | data, headers=HTMX)


def said(response):
    return response.json()["notice"]["text"]


def started(client, query=""):
    """What the page is loaded with."""
    return json.loads(re.search(r'id="start".*?>(.*?)</script>', client.get(f"/review/{query}").text)[1])


def shown(content, item):
    """One value of the sheet in an answer, or in what the page is loaded with."""
    return next(value for value in content["sheet"]["values"] if value["item"] == item.pk)


def stored(item):
    return Item.objects.get(pk=item.pk)


def auto_approve(*items):
    items_change([Change(item, Status.AUTO_APPROVED, item.live_value) for item in items], source=Source.MODEL)


def name_and_reference(name="Karrn T", reference="Karrn T 06302026", id="c2"):
    first, second = queue(make_call(id, {"agent_name": name, "reference_number": reference}))
    return first, explain(second, reference, derives_from=("agent_name",))


def two_claims():
    """By name. The bot has swapped the first claim's amounts, and missed what the second was paid."""
    fields.fields_define(CLAIMS)
    values = {
        "payer_id": {"value": "60054", "expected": "60045"},
        "claims": [
            {"date_of_service": "2026-03-02", "allowed": "80.10", "paid": "120.00"},
            {"date_of_service": "2026-04-06", "allowed": "212.40", "paid": None},
        ],
    }
    said = "We allowed $120 and paid $80.10 on the March one."
    items = {
        each.field: each for each in queue(make_call("cl", values, said=said, metadata={"form": "claims"}))
    }
    keys = [each for name, each in items.items() if name.endswith("date_of_service")]
    items_change([Change(each, Status.APPROVED, each.live_value) for each in keys], source=Source.RULE)
    return items
