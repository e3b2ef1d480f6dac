"""A null gold value is a person's finding only where a serialiser cannot have written it by itself."""

import json

import pytest
from django.core.management import call_command

from reviewer.models import Call, Installation, Item
from tests.reviewer.outside import call_json

UNSET = {"group_number": {"value": "KTR482", "gold": None}}


def outcome():
    return Item.objects.values_list("status", "imported_gold").get()


@pytest.mark.parametrize(("value", "gold"), [("KTR482", None), ("KTR482", ""), (None, None)])
def test_beside_a_live_value_it_counts_as_not_reviewed_and_the_reply_says_so(api, value, gold):
    Installation.objects.update(audit_rate=1)
    call = call_json() | {"fields": {"group_number": {"value": value, "gold": gold}}}
    for status in (201, 200):
        reply = api.send(call)
        assert (reply.status_code, outcome()) == (status, ("pending", None))
        (warning,) = reply.json()["warnings"]
        assert warning.startswith("call c1: group_number: a null gold beside a live value counts as not")
    assert Call.objects.get().audit


def test_the_gold_route_still_settles_it(api):
    api.send(call_json(fields=UNSET))
    assert api.send({"gold": {"group_number": None}}, "/api/calls/c1/gold").json()["warnings"] == []
    assert outcome() == ("not_given", "")


@pytest.mark.parametrize(("options", "status"), [([], "pending"), (["--fair"], "not_given")])
def test_a_file_means_it_only_as_fair_history(form, tmp_path, capsys, options, status):
    (file := tmp_path / "calls.jsonl").write_text(json.dumps(call_json(fields=UNSET)))
    call_command("import_calls", file, *options)
    assert outcome()[0] == status
    assert ("In 1 field, a null gold" in capsys.readouterr().err) == (status == "pending")


def test_a_sheet_that_spells_it_out_means_it(form, tmp_path):
    (calls := tmp_path / "calls.jsonl").write_text(json.dumps(call_json()))
    (sheet := tmp_path / "gold.csv").write_text("id,gold_group_number\nc1,not given\n")
    call_command("import_calls", calls, sheet)
    assert outcome() == ("not_given", "")
