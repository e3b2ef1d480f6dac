"""What arrives in JSON is tidied where it can be, and never dropped or kept odd in silence."""

import io
import json

import pytest
from django.core.management import call_command

from autoreview.schema.forms import parse_form
from reviewer.models import Call, Item
from reviewer.services.intake import fields
from tests.reviewer.outside import call_json

GOLDS = {"copay": "$30", "group_number": "ad0156", "effective_date": "next tuesday"}
STORED = {"copay": "30.00", "group_number": "AD0156", "effective_date": "next tuesday"}
REVIEWED = call_json(fields={name: {"gold": gold} for name, gold in GOLDS.items()})
MISFIT = "call c1: fields.effective_date: the gold value does not fit the field, and is kept as given"
MISSPELLED = {"id": "c2", "turns": [], "feilds": {"group_number": "AD0156"}}


def define_copay():
    fields.fields_load(parse_form(b'[fields.copay]\nkind = "money"'))


def values():
    return dict(Item.objects.values_list("field", "value"))


@pytest.mark.parametrize(
    ("known", "body", "path"),
    [
        (False, REVIEWED, "/api/calls"),
        (True, REVIEWED, "/api/calls"),
        (True, {"gold": GOLDS}, "/api/calls/c1/gold"),
    ],
)
def test_gold_values_are_normalised_or_kept_with_a_warning(api, known, body, path):
    define_copay()
    if known:
        api.send(call_json())
    assert api.send(body, path).json()["warnings"] == [MISFIT]
    assert values() == STORED
    assert '"unchanged"' in api.send(body, path).text


def test_a_gold_value_is_normalised_once_its_field_is_defined(api):
    api.send(REVIEWED)
    define_copay()
    assert values() == STORED
    assert '"unchanged"' in api.send(REVIEWED).text


def test_the_command_warns_with_the_line(form, tmp_path):
    path, said = tmp_path / "calls.jsonl", io.StringIO()
    path.write_text(f"{json.dumps(REVIEWED)}\n{json.dumps(MISSPELLED)}")
    call_command("import_calls", path, stdout=said, stderr=said)
    assert f"line 1: {MISFIT}" in said.getvalue()
    assert 'line 2: call c2: no "fields"' in said.getvalue()
    assert "2 created" in said.getvalue()


def test_an_unknown_key_is_named_only_when_the_call_has_no_fields(api):
    [warning] = api.send(MISSPELLED).json()["warnings"]
    assert "'feilds'" in warning
    assert api.send([{"id": "bare", "turns": []}, call_json() | {"extra": 1}]).json()["warnings"] == []


@pytest.mark.parametrize("other", [call_json(said="no"), call_json(fields={"group_number": "ZQ7781"})])
def test_a_conflict_within_a_request_speaks_of_nothing_stored(api, other):
    reply = api.send([call_json(), other])
    assert (reply.status_code, Call.objects.count()) == (409, 0)
    assert "comes earlier in this request" in reply.json()["detail"]
    assert "stored" not in reply.json()["detail"]


def test_unknown_routes_and_methods_are_errors_like_any_other(api):
    for path in ("/api/", "/api/nothing"):
        reply = api.get(path)
        assert (reply.status_code, reply.json()) == (404, {"detail": "no such route; /api/docs lists them"})
    reply = api.get("/api/calls")
    assert (reply.status_code, reply["Allow"]) == (405, "POST")
    assert reply.json() == {"detail": "this route takes only POST"}
    assert api.get("/api/calls/none").json() == {"detail": "no call has this id"}
