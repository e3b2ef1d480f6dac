import csv
import io
import json

import pytest
from django.core.management import CommandError, call_command

from reviewer.models import Access, Role
from tests.reviewer.factories import make_call, queue, store
from tests.reviewer.outside import settle

pytestmark = pytest.mark.usefixtures("form")


def export(*options):
    call_command("export_results", *options, stdout=(out := io.StringIO()))
    return out.getvalue()


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def calls(reviewer):
    store(make_call("history", {"group_number": {"value": "A1", "gold": "A1"}}))
    settle(queue(make_call("done", {"group_number": "156", "mood": "x"}))[0], reviewer, "00156")
    queue(make_call("open", {"agent_name": "Zoë"}, payer="Other", client="Birch"))


def test_both_formats_hold_what_the_api_gives(calls, api):
    results = [json.loads(line) for line in export("--format", "jsonl").splitlines()]
    assert results == [api.get(f"/api/calls/{id}").json()["results"][0] for id in ("history", "done", "open")]
    for row, result in zip(rows(export()), results, strict=True):
        assert json.loads(row.pop("metadata")) == result.pop("metadata")
        assert row == {key: "" if value is None else str(value) for key, value in result.items()}
    assert list(Access.objects.filter(kind="export").values_list("via", "count")) == [("command", 3)] * 2


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--no-history", ["done", "open"]),
        ("--status corrected --status approved", ["history", "done"]),
        ("--field agent_name", ["open"]),
        ("--payer Other --client Birch", ["open"]),
        ("--since 2020-01-01", ["history", "done"]),
        ("--before 2020-01-01T00:00Z", []),
    ],
)
def test_filters(calls, options, expected):
    assert [row["call"] for row in rows(export(*options.split()))] == expected


def test_an_ambiguous_time_is_refused():
    with pytest.raises(CommandError, match="--since"):
        export("--since", "01/02/2026")


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        *[(text, f"'{text}") for text in ("=1+1", "+13035550108", "-1", "@SUM(A1)", " =1", "\tx", "＝1")],
        ("a;=1+1", "a;'=1+1"),
        ("00156", "00156"),
        ('A-1, "B"\nC', 'A-1, "B"\nC'),
    ],
)
def test_no_cell_runs_as_a_formula(text, cell):
    store(make_call(text))
    assert rows(export())[0]["call"] == cell
    assert json.loads(export("--format", "jsonl"))["call"] == text


def test_the_browser_exports_only_what_its_user_may_see(calls, client, reviewer, make_user):
    client.force_login(reviewer)
    assert client.post("/export/", {"format": "csv"}).status_code == 403
    client.force_login(make_user("lee", Role.SUPERVISOR, clients=["Birch"]))
    text = b"".join(client.post("/export/", {"format": "csv"}).streaming_content).decode("utf-8-sig")
    assert [(row["call"], row["live_value"]) for row in rows(text)] == [("open", "Zoë")]
    assert Access.objects.values_list("user__username", "count").get(kind="export") == ("lee", 1)
