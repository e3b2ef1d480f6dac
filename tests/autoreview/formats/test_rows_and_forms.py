"""Lists and spreadsheets become a group's rows, under the form that each call names."""

import json

import pytest

from autoreview.formats import Problem, read_all
from autoreview.formats.extracted import live_values
from autoreview.forms.ready import TITLES, ready_form
from autoreview.schema.forms import parse_form

CLAIMS = ready_form("claims")
OTHER = parse_form(b'form = "other"\n[fields]\nappeal_days = {kind = "code"}\npaid = {kind = "boolean"}')
ROWS = [{"dateOfService": "2026-03-02", "paid": 80.1}, {"date_of_service": "2026-04-06", "Paid": 212.4}]
NAMED = {
    "claims.0.date_of_service": "2026-03-02",
    "claims.0.paid": "80.1",
    "claims.1.date_of_service": "2026-04-06",
    "claims.1.paid": "212.4",
}


@pytest.mark.parametrize("name", TITLES)
def test_each_ready_form_loads_under_its_name(name):
    assert ready_form(name).name == name


@pytest.mark.parametrize(
    "extracted",
    [{"claims": ROWS}, {"claimList": ROWS}, {"result": {"Claims": ROWS}}, {"claims": json.dumps(ROWS)}],
)
def test_a_platforms_list_becomes_rows(extracted):
    assert live_values(extracted, {}, CLAIMS) == NAMED


def test_other_values_stay_out_of_the_rows():
    extracted = {"phones": [{"number": "5"}], "claims": [{"reference_number": "7"}], "status": "ended"}
    assert list(live_values(extracted, {}, CLAIMS)) == [
        "phones.0.number",
        "claims.0.reference_number",
        "status",
    ]
    assert live_values({"claims": []}, {"status": "ended"}, CLAIMS) == {}


@pytest.fixture
def read(tmp_path):
    def read(sheet, *calls):
        (tmp_path / "values.csv").write_text(sheet)
        lines = [json.dumps({"turns": [], **call}) for call in calls]
        (tmp_path / "calls.jsonl").write_text("\n".join(lines))
        found = read_all([tmp_path / "values.csv", tmp_path / "calls.jsonl"], [CLAIMS, OTHER])
        return [
            one if isinstance(one, Problem) else one.model_dump(exclude_unset=True)["fields"] for one in found
        ]

    return read


def test_a_line_for_each_claim_gives_a_row_for_each(read):
    sheet = "call id,form,Date of service,paid,paid_gold,appeal days\n"
    sheet += "c1,claims,2026-03-02,$80.10,80.10,180\nc1,claims,2026-04-06,212.40,,180\nc2,other,,1,,007\n"
    assert read(sheet, {"id": "c1"}, {"id": "c2"}) == [
        {
            "appeal_days": {"value": "180"},
            "claims.0.date_of_service": {"value": "2026-03-02"},
            "claims.0.paid": {"value": "80.10", "gold": "80.10"},
            "claims.1.date_of_service": {"value": "2026-04-06"},
            "claims.1.paid": {"value": "212.40"},
        },
        {"appeal_days": {"value": "007"}, "paid": {"value": "yes"}},
    ]


def test_numbered_columns_give_only_the_rows_that_are_filled(read):
    sheet = "id,claims.0.paid,claims.0.paid_expected,claims[1].paid\nc1,5,6,\n"
    assert read(sheet, {"id": "c1"}) == [{"claims.0.paid": {"value": "5.00", "expected": "6.00"}}]


def test_lines_in_another_order_than_the_calls_rows_are_refused(read):
    call = {"id": "c1", "metadata": {"form": "claims"}, "fields": NAMED}
    (problem,) = read("id,date_of_service_gold,claims.paid_gold\nc1,2026-04-06,212.40\n", call)
    assert "claims.0.date_of_service differs" in problem.cause
