import gzip
import io
import json
from datetime import UTC, date, datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autoreview.formats.files import read_stream
from autoreview.formats.records import Options, Remark
from autoreview.schema.forms import Form
from tests.autoreview.formats import vendor_documents as vendors

CLEAN = "id,group_number,effective_date,copay,prior_auth\nc1,00156,2026-01-31,1025.50,yes\n"
VALUES = {"group_number": "00156", "effective_date": "2026-01-31", "copay": "1025.50", "prior_auth": "yes"}
EXPECTED = {"c1": {name: {"value": value} for name, value in VALUES.items()}}
TURNS = "call_id,speaker,text\nc1,bot,What is the group number?\nc2,human,Hi\nc1,human,00156\n"


def workbook(*sheets, formats=None):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for place, number_format in (formats or {}).items():
            sheet[place].number_format = number_format
    del book["Sheet"]
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n,,,\n\n") + CLEAN,
        "Benefits, June\n\n" + CLEAN,
        "sep=;\nID;Group Number;EFFECTIVE-DATE;Copay;Needs approval\nc1;00156;31.01.2026;1.025,50;TRUE\n",
        CLEAN.replace("00156,2026-01-31,1025.50,yes", '="00156","Jan 31, 2026","$1,025.5" ,Y'),
        CLEAN.replace("00156,2026-01-31", "'00156,1/31/2026 0:00"),
        "id,field,value\n" + "".join(f"c1,{name.title()},{value}\n" for name, value in VALUES.items()),
        CLEAN.replace("00156", "\u200b00156\xa0").replace("1025.50", "1.0255E+03"),
        gzip.compress(CLEAN.encode()),
        CLEAN.replace("2026-01-31", "1/31/26"),
        CLEAN.replace("2026-01-31", "31-Jan-26"),
        CLEAN.replace("auth\n", "auth,Message\n").replace("yes\n", "yes,Call back\n"),
    ],
)
def test_files_as_people_save_them_give_the_clean_result(load, content):
    assert load(values_csv=content).fields == EXPECTED


def test_excels_own_types_give_the_clean_result(load):
    rows = [["Report"], [], ["ID", *VALUES], ["c1", 156, date(2026, 1, 31), 1025.5, True]]
    outcome = load(values_xlsx=workbook([["Notes"]], rows, formats={"B4": "00000"}))
    assert outcome.fields == EXPECTED
    assert "sheet Sheet1: skipped" in outcome.notices[0]


@pytest.mark.parametrize(
    ("heading", "cell", "cause"),
    [
        ("group_number", "1.23457E+11", "scientific notation"),
        ("group_number", "#REF!", "formula's error"),
        ("group_number", "12,34", "more cells than the header"),
        ("group_number", '"12', "quote is not closed"),
        ("effective_date", "46053", "day number"),
        ("effective_date", "12/31/99", "two digits"),
        ("effective_date", "26-01-15", "two digits"),
        ("gold_group_number", "OK", "a remark"),
        ("gold_group_number", "Y", "a remark"),
        ("gold_prior_auth", "Correct", "a remark"),
        ("gold_other", "same", "a remark"),
        ("effective_date", "01.02.2026", "either way round"),
        ("copay", "1.500", "decimal"),
        ("copay", "1.03E+03", "scientific notation"),
        ("gold_copay", "N/A", "not given"),
        ("gold_copay", "lots", "Type a figure"),
        ("started_at", "June 2026", "not a date and time"),
    ],
)
def test_a_damaged_or_ambiguous_cell_is_named_and_other_rows_load(load, heading, cell, cause):
    outcome = load(values_csv=f"id,{heading}\nc0,\nc1,{cell}\nc2,\n".encode(errors="surrogateescape"))
    [problem] = outcome.problems
    assert "values.csv, line 3: " in problem
    assert cause in problem
    assert [call.id for call in outcome.calls] == ["c0", "c2"]


@pytest.mark.parametrize(
    ("cell", "cause"), [(12345678901234567, "scientific"), (date(2026, 3, 1), "into a date")]
)
def test_a_code_that_excel_has_destroyed_is_refused(load, cell, cause):
    assert cause in load(values_xlsx=workbook([["id", "group_number"], ["c1", cell]])).problems[0]


@pytest.mark.parametrize(
    ("others", "read_as"),
    [(["31/01/2026"], "2026-02-01"), (["01/31/2026"], "2026-01-02"), ([], "2026-01-02")],
)
def test_the_order_of_day_and_month_comes_from_the_sheet_or_else_the_locale(load, others, read_as):
    outcome = load(values_csv="id,effective_date\nc1,01/02/2026\n" + "".join(f"c2,{day}\n" for day in others))
    assert outcome.fields["c1"]["effective_date"] == {"value": read_as}
    assert any("month first" in notice for notice in outcome.notices) == (not others)


def test_a_sheet_with_both_orders_is_ambiguous(load):
    outcome = load(values_csv="id,effective_date\na,01/02/2026\nb,31/01/2026\nc,01/31/2026\n")
    assert "line 2: effective_date: the day and the month" in outcome.problems[0]


def test_a_blank_gold_cell_is_unreviewed_and_not_given_is_null(load):
    outcome = load(values_csv="id,copay,Copay (gold)\na,5,\nb,5,Not given\nc,,7\nd,lots,NULL\n")
    assert [fields["copay"] for fields in outcome.fields.values()] == [
        {"value": "5.00"},
        {"value": "5.00", "gold": None},
        {"gold": "7.00"},
        {"value": "lots"},
    ]


def test_a_column_that_matches_no_field_is_kept_and_named(load):
    outcome = load(values_csv="id,Group No\na,5\n")
    assert outcome.fields == {"a": {"group_no": {"value": "5"}}}
    assert "match no defined field: group_no" in outcome.notices[0]


def test_plain_columns_can_be_declared_gold(load):
    assert load(values_csv="id,copay\na,5\n", gold=True).fields == {"a": {"copay": {"gold": "5.00"}}}


def test_a_choice_may_be_called_none(load):
    form = Form.model_validate({"fields": {"limit": {"kind": "choice", "choices": ["None", "Yearly"]}}})
    assert load(values_csv="id,gold_limit\na,None\n", form=form).fields == {"a": {"limit": {"gold": "None"}}}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,copay,Copay\n", "mean the same"),
        ("id,field,remark\n", "a value or a gold column"),
        ("name,copay\nx,5\n", "id column"),
        (CLEAN + "c1,999\n", "line 3: group_number differs"),
        (b"%PDF-1.7\n\x81\xff", "save it as UTF-8"),
        (CLEAN.encode("utf-16")[:-1], "cut short"),
        ("Hello there.", "the formats are"),
        (b"\xd0\xcf\x11\xe0", "save it as .xlsx"),
        (b"PK\x03\x04", "not a readable .xlsx"),
        ("", "empty"),
    ],
)
def test_an_unusable_sheet_names_the_cause(load, content, cause):
    outcome = load(values_csv=content)
    assert outcome.calls == []
    assert cause in outcome.problems[0]


def test_the_decompressed_size_can_be_limited(load):
    padded = CLEAN + " " * 5000 + "\n"
    assert (
        "once decompressed"
        in load(values_csv=gzip.compress(padded.encode() * 500), most_bytes=1 << 20).problems[0]
    )
    assert "once decompressed" in load(values_xlsx=workbook([["id", "a"]]), most_bytes=1000).problems[0]


def test_rows_of_turns_need_not_be_together(load):
    first, second = load(turns_csv=TURNS).calls
    assert [(turn.speaker, turn.text) for turn in first.turns] == [
        ("bot", vendors.QUESTION),
        ("human", "00156"),
    ]
    assert second.id == "c2"


def test_ranked_rows_become_alternatives_in_turn_order(load):
    outcome = load(
        turns_csv="id;turn;rank;speaker;text;confidence;start;payer;started_at\n"
        "c1;2;2;Jo;AD01;0,2;;;\n"
        "c1;2;1;Jo;8D01;70%;1:03,5;;\n"
        "c1;1;1;Robin;What is the group number?;;;Harborline;24.06.2026 15:04\n"
    )
    assert outcome.said == [("bot", vendors.QUESTION), ("human", "8D01", "AD01")]
    answer = outcome.call.turns[1]
    assert (answer.start, [one.confidence for one in answer.heard]) == (63.5, [0.7, 0.2])
    assert (outcome.call.tag("payer"), outcome.call.started_at) == (
        "Harborline",
        datetime(2026, 6, 24, 15, 4, tzinfo=UTC),
    )


def test_a_transcript_may_fill_one_cell(load):
    outcome = load(calls_csv='id,copay,transcript\nc1,5,"Agent: And the copay?\nUser: Five\ndollars"\n')
    assert outcome.said == [("bot", "And the copay?"), ("human", "Five dollars")]
    assert outcome.call.fields["copay"].value == "5.00"


@pytest.mark.parametrize("bad", [",human,and 7\n", "c1,human,and, 7\n", "c1,,and 7\n", "c1,,\n"])
def test_a_call_with_a_bad_turn_is_left_out_whole(load, bad):
    outcome = load(turns_csv=TURNS + bad)
    assert [call.id for call in outcome.calls] == ["c2"]
    assert len(outcome.problems) == 1


def test_values_join_their_calls_in_any_file(load):
    outcome = load(
        job_json=json.dumps(vendors.amazon_speakers()),
        turns_csv=TURNS,
        live_csv="id,payer,group_number\njob-1,Harborline,8D0156\nc1,,00156\n",
        gold_xlsx=workbook([["id", "field", "gold"], ["job-1", "group_number", "AD0156"]]),
    )
    assert outcome.fields == {
        "job-1": {"group_number": {"value": "8D0156", "gold": "AD0156"}},
        "c1": {"group_number": {"value": "00156"}},
        "c2": None,
    }
    assert outcome.calls[-1].metadata == {"payer": "Harborline", "recognizer": "amazon"}


@pytest.mark.parametrize(
    ("cell", "cause"), [("X1", "live value of group_number differs"), ("#REF!", "left out")]
)
def test_a_call_whose_values_cannot_be_joined_is_left_out(load, cell, cause):
    outcome = load(call_json=json.dumps(vendors.vapi()), live_csv=f"id,group_number\nvapi-1,{cell}\n")
    assert outcome.calls == []
    assert cause in outcome.problems[-1]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.sampled_from(
        ["id,speaker,text,start,rank", "id,field,value,gold,priority", "id,copay,due_at,transcript,x"]
    ),
    st.lists(
        st.sampled_from(
            [*',,,,\n";\0', "c1", "copay", "1", "1/2/2026", "nan", "inf", "1e999", "A: b", "9" * 13]
        ),
        max_size=25,
    ),
)
def test_any_cells_give_calls_or_messages(header, cells):
    form = Form.model_validate({"fields": {"copay": {"kind": "money"}}})
    content = f"{header}\nc1,{''.join(cells)}".encode()
    records = list(read_stream(io.BytesIO(content), "a.csv", Options(form)))
    assert records
    assert all(isinstance(record, Remark) or record.call.id for record in records)
