import csv
import io
import json
import random

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from reviewer.models import Access, Call, Fairness, Item, Role
from reviewer.services.delivery import exports
from reviewer.services.delivery.results import results_of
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
    for table in (Call.objects.filter(external_id="history"), Item.objects.filter(historical=True)):
        table.update(arrived_at="2019-12-31T23:59:59Z")
    Item.objects.filter(field="agent_name").update(probability=0.123456)


def test_both_formats_hold_what_the_api_gives(calls, api):
    results = [json.loads(line) for line in export("--format", "jsonl").splitlines()]
    assert results == [api.get(f"/api/calls/{id}").json()["results"][0] for id in ("history", "done", "open")]
    for row, result in zip(rows(export()), results, strict=True):
        assert json.loads(row.pop("metadata")) == result.pop("metadata")
        assert json.loads(row.pop("audit")) is result.pop("audit")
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
        ("--arrived-since 2020-01-01", ["done", "open"]),
        ("--arrived-before 2020-01-01", ["history"]),
    ],
)
def test_filters(calls, options, expected):
    assert [row["call"] for row in rows(export(*options.split()))] == expected


def test_audit_marks_every_value_of_the_calls_that_the_lottery_drew(calls, api):
    Call.objects.filter(external_id="history").update(audit=True, fairness=Fairness.IMPORTED)
    Call.objects.exclude(external_id="history").update(audit=True, fairness=Fairness.LOTTERY)
    found = rows(export())
    assert [row["audit"] for row in found] == ["false", "true", "true"]
    assert (found[0]["arrived_at"], found[2]["probability"]) == ("2019-12-31T23:59:59Z", "0.1235")
    assert api.get("/api/results").json()["results"] == api.get("/api/calls/done").json()["results"]


def test_a_filter_that_matches_nothing_says_so(calls, admin_client):
    call_command("export_results", "--client", "alder", stdout=io.StringIO(), stderr=(said := io.StringIO()))
    assert "No result matches" in said.getvalue()
    for given, cause in [
        ({"client": "alder"}, "Select a valid choice"),
        ({"client": "Birch", "field": "group_number"}, "No result matches"),
        ({"since": "2026-06-02", "until": "2026-06-01"}, "ends before it begins"),
    ]:
        assert cause in admin_client.post("/export/", {"format": "csv", **given}).text


def test_the_same_day_in_both_boxes_is_that_day(calls, admin_client):
    given = dict.fromkeys(["since", "until", "arrived_since", "arrived_until"], timezone.localdate())
    text = admin_client.post("/export/", {"format": "csv", **given}).getvalue().decode("utf-8-sig")
    assert [row["call"] for row in rows(text)] == ["done"]


def test_any_text_comes_out_whole_but_for_the_apostrophes():
    chance, alphabet = random.Random(1), "a1,;\"' \\%=+-@＝\xa0\t\r\n\x01\x02é"
    texts = ["".join(chance.choices(alphabet, k=chance.randint(1, 5))) for _ in range(600)]
    items = store(*(make_call(f"c{number}") for number in range(len(texts))))
    for item, text in zip(items, texts, strict=True):
        item.suggestion = text
    Item.objects.bulk_update(items, ["suggestion"])
    assert [json.loads(line)["suggestion"] for line in export("--format", "jsonl").split("\n")[:-1]] == texts
    cells = [row["suggestion"] for row in csv.DictReader(io.StringIO(export(), newline=""))]
    assert cells == [exports._FORMULA.sub(r"\1'", text) for text in texts]


def test_json_lines_hold_any_text_in_a_value_and_in_the_metadata():
    chance, parts = random.Random(2), [*'"\\Nv:,%é\t\n\r\b\f\v\x01\x1f\x7f\u2028', "\\N", "null"]
    texts = ["", *parts, *("".join(chance.choices(parts, k=chance.randint(2, 4))) for _ in range(300))]
    items = store(*(make_call(f"c{n}", metadata={text: [text, None]}) for n, text in enumerate(texts)))
    for item, text in zip(items, texts, strict=True):
        item.suggestion = text
    Item.objects.bulk_update(items, ["suggestion"])
    results = [json.loads(line) for line in export("--format", "jsonl").split("\n")[:-1]]
    assert [one["suggestion"] for one in results] == texts
    assert results == results_of(Item.objects.order_by("pk"))


@pytest.mark.django_db(transaction=True)
def test_a_download_that_is_broken_off_frees_its_connection(admin_client, monkeypatch):
    monkeypatch.setattr(exports, "PIECE_ROWS", 1)
    store(make_call("a"), make_call("b"))
    download = admin_client.post("/export/", {"format": "jsonl"})
    assert json.loads(next(iter(download)))["call"] == "a"
    download.close()
    assert Call.objects.count() == 2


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
    assert "Alder" not in client.get("/export/").text
    text = b"".join(client.post("/export/", {"format": "csv"}).streaming_content).decode("utf-8-sig")
    assert [(row["call"], row["live_value"]) for row in rows(text)] == [("open", "Zoë")]
    assert Access.objects.values_list("user__username", "count").get(kind="export") == ("lee", 1)
