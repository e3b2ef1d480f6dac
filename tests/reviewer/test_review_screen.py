"""The review screen's page and its decisions, through HTTP."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from reviewer.models import Access, Call, Decision, Item
from tests.reviewer.desk import act, auto_approve, said, shown, started, stored, two_claims
from tests.reviewer.factories import explain, make_call, queue

ACTIONS = [
    ("settle", {"value": "AD0156"}),
    ("not-given", {"reason": "call_back"}),
    ("dismiss", {}),
    ("escalate", {"note": "Odd"}),
]


@pytest.fixture
def item(form, client, reviewer):
    client.force_login(reviewer)
    return explain(queue(make_call())[0], "8D0156", "AD0156")


@pytest.mark.parametrize(
    ("typed", "status", "value"),
    [
        ("AD0156", "approved", "AD0156"),
        (" ad0156 ", "approved", "AD0156"),
        ("8d0156", "corrected", "8D0156"),
        ("00156", "corrected", "00156"),
    ],
)
def test_a_typed_value_becomes_the_gold_value(client, item, typed, status, value):
    assert f"{status} " in said(act(client, "settle", item, value=typed))
    item = stored(item)
    assert (item.status, item.value, item.decider, item.is_labelled) == (status, value, "rita", True)


@pytest.mark.parametrize("insist", ["", "misfit"])
@pytest.mark.parametrize("typed", ["", "  ", "A\0B", "A" * 1001])
def test_what_cannot_be_a_value_is_refused_even_on_insisting(client, item, typed, insist):
    response = act(client, "settle", item, value=typed, insist=insist)
    assert response.status_code == 422
    assert response.json()["insist"] == []
    assert not Decision.objects.exists()


@pytest.mark.parametrize("data", [{"version": "x"}, {"item": 10**30}, {"reason": "bored"}, {"reason": ""}])
def test_a_malformed_request_is_refused(client, item, data):
    assert act(client, "not-given", item, **{"reason": "call_back", **data}).status_code == 400


@pytest.mark.parametrize(("action", "data"), ACTIONS)
def test_a_repeated_submit_is_harmless_and_says_so(client, item, action, data):
    act(client, action, item, **data)
    assert "Already saved" in act(client, action, item, **data).text
    assert Decision.objects.count() == 1


@pytest.mark.parametrize(("action", "data"), ACTIONS)
def test_a_stale_submit_changes_nothing(client, item, supervisor, action, data):
    act(client, "settle", item, value="8D0156")
    client.force_login(supervisor)
    assert "was corrected to 8D0156 by rita" in act(client, action, item, **data).text
    assert stored(item).value == "8D0156"


def test_a_stale_escalation_gives_its_note_back(client, item, supervisor):
    act(client, "escalate", item, note="Odd")
    assert "Your note was: Two numbers" in said(act(client, "escalate", item, note="Two numbers"))


@pytest.mark.parametrize("note", ["", " \n "])
def test_an_escalation_needs_a_note(client, item, note):
    assert act(client, "escalate", item, note=note).status_code == 422
    assert not Decision.objects.exists()


@pytest.mark.parametrize(("action", "data"), [*ACTIONS, ("skip", {})])
def test_only_those_who_may_see_a_call_can_act_on_it(client, item, make_user, action, data):
    client.force_login(make_user("omar", clients=["Birch"]))
    response = act(client, action, item, **data)
    assert "Not saved" in response.text
    assert "AD0156" not in response.text
    client.logout()
    assert act(client, action, item, **data).status_code == 401
    assert (stored(item).version, stored(item).skipped_by) == (0, [])


def test_a_page_left_open_does_not_act_for_the_next_person_to_log_in(client, item, reviewer, supervisor):
    client.force_login(supervisor)
    assert act(client, "settle", item, value="AD0156", user=reviewer.pk).status_code == 401


def test_an_escalated_field_is_for_supervisors_only(client, item):
    act(client, "escalate", item, note="Odd")
    assert "Not saved" in act(client, "settle", stored(item), value="AD0156").text
    assert client.get(f"/review/?item={item.pk}").status_code == 302
    assert client.get("/review/?escalated=1").status_code == 403
    assert client.get("/escalations/").status_code == 403


def test_an_answer_holds_the_whole_call_only_if_the_page_is_behind(client, item):
    first, second, third = queue(
        make_call("c2", dict.fromkeys(["group_number", "reference_number", "agent_name"], "ABCD"), priority=1)
    )
    answer = act(client, "settle", first, value="ABCD", stamp=started(client)["sheet"]["stamp"]).json()
    assert (answer["state"]["status"], "sheet" in answer) == ("settled", False)
    auto_approve(third)
    answer = act(client, "settle", second, value="ABCD", stamp=answer["stamp"]).json()
    assert shown(answer, third)["state"]["status"] == "settled"


def test_imported_history_can_be_corrected_with_its_answer_in_view(client, item):
    (old,) = queue(make_call("old", {"group_number": {"value": "AD0157", "gold": "AD0157"}}))
    value = shown(started(client, f"?item={old.pk}"), old)
    assert [each["value"] for each in value["candidates"]][:2] == ["AD0157", "AD0156"]
    act(client, "settle", old, value="AD0156")
    assert (stored(old).value, stored(old).historical) == ("AD0156", False)


def test_a_group_is_sent_as_rows_with_its_broken_rules_and_expected_values(client, item):
    items = two_claims()
    start = started(client, "?field=claims:claims.paid")
    singles, group = start["sheet"]["sections"]
    assert (singles["items"], group["columns"]) == ([items["payer_id"].pk], ["Allowed", "Paid"])
    assert [row["name"] for row in group["rows"]] == ["2026-03-02", "2026-04-06"]
    assert group["rows"][1]["items"] == [items["claims.1.allowed"].pk, items["claims.1.paid"].pk]
    (rule,) = start["sheet"]["broken"]
    assert rule == {
        "text": "Paid ≤ Allowed",
        "items": [items["claims.0.paid"].pk, items["claims.0.allowed"].pk],
    }
    assert [shown(start, items["payer_id"])[name] for name in ("expected", "is_unexpected")] == [
        "60045",
        True,
    ]
    assert act(client, "settle", items["claims.0.date_of_service"], value="2026-01-01").status_code == 409


def test_insisting_overrules_only_the_objections_that_were_seen(client, item):
    items = two_claims()
    assert act(client, "settle", items["claims.0.allowed"], value="80.10").status_code == 200
    refusal = act(client, "settle", items["claims.0.paid"], value="120", insist="misfit").json()
    assert refusal["problem"] == "This breaks a rule: Paid ≤ Allowed."
    act(client, "settle", items["claims.0.paid"], value="120", insist=refusal["insist"])
    assert stored(items["claims.0.paid"]).value == "120.00"


def test_a_row_is_added_once_and_only_to_a_call_that_one_may_see(client, item, make_user):
    row = {"call": two_claims()["payer_id"].call_id, "group": "claims", "rows": 2}
    assert "already has a row" in act(client, "add-row", **row, key="3/2/2026").json()["problem"]
    assert len(act(client, "add-row", **row, key="5/4/2026").json()["opened"]) == 2
    assert "added already" in said(act(client, "add-row", **row, key="5/4/2026"))
    assert started(client)["undo"] == []  # settling its key is no step of its own
    client.force_login(make_user("omar", clients=["Birch"]))
    assert act(client, "add-row", **row | {"rows": 3}, key="6/1/2026").status_code == 409
    assert Item.objects.filter(added=True).count() == 3


def test_logging_out_hands_the_field_back(client, item):
    client.get("/review/")
    client.post("/logout/")
    assert stored(item).holder() is None


@pytest.mark.parametrize("path", ["/review/", "/calls/{}/", "/calls/"])
def test_an_audit_looks_exactly_like_a_flagged_field(client, item, path):
    def page():
        lines = client.get(path.format(item.call_id)).text.splitlines()
        return [line for line in lines if "csrf" not in line and "idle-warning" not in line]

    (_, settled) = queue(make_call("c2", {"group_number": "AD0156", "agent_name": "Kim"}, priority=1))
    auto_approve(settled)
    item = explain(settled.call.items.get(field="group_number"), "8D0156", "AD0156")
    flagged = page()
    Call.objects.update(audit=True, fairness="lottery")
    Item.objects.update(model_approved=True, certified=True, probability=0.9987)
    explain(item, "8D0156", "AD0156", decision="approve", probability=0.9987, held_back=None, certified=True)
    assert page() == flagged
    assert not [line for line in flagged if "4321" in line or "43%" in line]


def test_a_calls_text_stays_text(client, item):
    hostile = "<img src=x onerror=alert(1)>"
    (item,) = queue(make_call(hostile, {"group_number": hostile}, said=hostile, payer=hostile, priority=1))
    explain(item, f"{hostile}2", reasons=(hostile,), corrected={1: f"{hostile} too"})
    for path in ("/review/", "/calls/", f"/calls/{item.call_id}/"):
        text = client.get(path).text
        assert "&lt;img" in text or "\\u003Cimg" in text
        assert "<img src=x" not in text


def test_each_viewing_is_logged_and_kept_out_of_caches(client, item, reviewer):
    assert "no-store" in client.get("/review/").headers["Cache-Control"]
    assert list(Access.objects.values_list("kind", "user", "call")) == [("view", reviewer.pk, item.call_id)]


@pytest.mark.parametrize("action", ["settle", "next"])
def test_queries_grow_neither_with_the_queue_nor_with_the_call(client, item, action):
    def count(id, values):
        target = explain(queue(make_call(id, values, priority=1))[0])
        stamp = started(client)["sheet"]["stamp"]
        with CaptureQueriesContext(connection) as queries:
            assert act(client, action, target, value="8D0156", stamp=stamp).status_code == 200
        target.call.delete()
        return len(queries)

    few = count("small", {"group_number": "AD0156"})
    queue(*(make_call(f"more{n}") for n in range(40)))
    assert count("large", dict.fromkeys(["group_number", "reference_number", "agent_name"], "AD0156")) == few
