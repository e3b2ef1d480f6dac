"""Undoing, and values built from a name, through HTTP."""

import random

import pytest

from reviewer.models import Decision, Item, Status
from reviewer.services.delivery.feed import feed_read
from tests.reviewer.desk import act, auto_approve, name_and_reference, said, shown, started, stored
from tests.reviewer.factories import explain, make_call, queue


@pytest.fixture
def item(form, client, reviewer):
    client.force_login(reviewer)
    return explain(queue(make_call())[0], "8D0156", "AD0156")


def undo_latest(client):
    return act(client, "undo", decision=started(client)["undo"][0]["decision"])


def settle(client, item, value, **more):
    return act(client, "settle", stored(item), value=value, **more)


def test_undo_reopens_once_and_only_ones_own_decision(client, item, reviewer, supervisor):
    act(client, "settle", item, value="8D0156")
    undo = {"decision": Decision.objects.get().pk}
    client.force_login(supervisor)
    assert "Nothing was undone" in act(client, "undo", item, **undo).text
    client.force_login(reviewer)
    assert "is open again" in act(client, "undo", item, **undo).text
    assert "Already undone" in act(client, "undo", item, **undo).text
    item = stored(item)
    assert (item.status, item.value, item.is_labelled, item.version) == (Status.NEEDS_REVIEW, None, False, 2)


def test_undo_goes_back_in_order_and_names_the_call(client, item):
    (other,) = queue(make_call("c2"))
    for target, value in [(item, "AD0156"), (other, "AD0156"), (other, "8D0156")]:
        settle(client, target, value)
    assert [step["call"] for step in started(client)["undo"]] == ["c2", "c2", "c1"]
    assert said(undo_latest(client)) == "Undone. Group number of call c2 is AD0156 again."
    assert said(undo_latest(client)) == "Undone. Group number of call c2 is open again."
    assert [each.status for each in map(stored, (item, other))] == ["approved", "needs_review"]
    assert said(undo_latest(client)) == "Undone. Group number of call c1 is open again."
    assert started(client)["undo"] == []


def test_a_decision_that_a_colleague_has_replaced_is_not_undone(client, item, reviewer, supervisor):
    decision = settle(client, item, "AD0156").json()["decision"]
    client.force_login(supervisor)
    settle(client, item, "8D0156")
    client.force_login(reviewer)
    assert started(client)["undo"] == []
    assert "Nothing was undone" in said(act(client, "undo", decision=decision))
    assert stored(item).value == "8D0156"


def test_undoing_what_settled_an_escalation_puts_it_back_with_its_note(client, item, supervisor):
    act(client, "escalate", item, note="Two numbers")
    client.force_login(supervisor)
    settle(client, item, "AD0156")
    assert shown(undo_latest(client).json(), item)["state"]["remark"] == "Escalated by rita: Two numbers"
    assert (Item.objects.escalated().count(), Item.objects.queued().count()) == (1, 0)
    assert "Two numbers" in client.get("/escalations/").text


@pytest.mark.parametrize(
    ("action", "data"), [("settle", {"value": "8D0156"}), ("dismiss", {}), ("escalate", {"note": "Odd"})]
)
def test_undo_restores_another_persons_outcome(client, item, supervisor, action, data):
    act(client, "not-given", item, reason="refused")
    client.force_login(supervisor)
    act(client, action, stored(item), **data)
    undo_latest(client)
    item = stored(item)
    assert (item.status, item.reason, item.decider) == ("not_given", "refused", "rita")
    assert item.escalated_at is None


def test_undo_reopens_what_was_auto_approved(client, item):
    auto_approve(item)
    act(client, "settle", item, value="8D0156")
    assert "is open again" in undo_latest(client).text
    assert stored(item).status == Status.NEEDS_REVIEW


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Karen T 0630", "Caren T 0630"),
        ("KARENT06302026", "CARENT06302026"),
        ("karen-t-06/30/26", "caren-t-06/30/26"),
        ("Karin T. 06302026", "Caren T. 06302026"),
        ("Karin T June 30, 2026", "Caren T June 30, 2026"),
        ("REF Karen T 06302026", "REF Caren T 06302026"),
        ("06302026 KAREN T", "06302026 CAREN T"),
    ],
)
def test_a_field_built_from_a_correction_is_opened_with_its_value_rebuilt(client, item, old, new):
    name, reference = name_and_reference("Karen T", old)
    auto_approve(reference)
    answer = settle(client, name, "Caren T").json()
    value = shown(answer, reference)
    assert (answer["opened"], value["rebuilt"]) == ([reference.pk], new)
    assert [(each["value"], each["is_best"]) for each in value["candidates"]] == [(old, False), (new, True)]
    assert "Reference number is built from it, and is open again" in answer["notice"]["text"]


def imported(reference):
    fields = {
        "agent_name": {"value": "Wryce A", "gold": "Bryce A"},
        "reference_number": {"value": "Wryce A 02032026", "gold": reference},
    }
    return queue(make_call("old", fields))


@pytest.mark.parametrize(
    ("gold", "typed"),
    [
        ("Bryce A 02022026", "Brice A 02022026"),
        ("BRYCEA2026-02-02", "BRICEA2026-02-02"),
        ("Brice A 02022026", None),
        ("Bryce A 99887766", None),
        ("XY02022026", None),
    ],
)
def test_an_imported_value_reopens_if_it_is_the_old_name_and_a_date(client, item, gold, typed):
    name, reference = imported(gold)
    answer = settle(client, name, "Brice A").json()
    assert stored(reference).is_settled == (typed is None)
    assert typed is None or shown(answer, reference)["rebuilt"] == typed


def test_undo_restores_an_import_and_what_was_built_from_it(client, item):
    name, reference = imported("Bryce A 02022026")
    for _ in range(2):
        act(client, "settle", stored(name), value="Brice A")
        assert "Agent name of call old is Bryce A again" in undo_latest(client).text
        assert [(each.status, each.value, each.decider) for each in map(stored, (name, reference))] == [
            ("corrected", "Bryce A", "import"),
            ("corrected", "Bryce A 02022026", "import"),
        ]
    delivered = [(each["field"], each["value"]) for each in feed_read(0, 100)[0]]
    assert delivered[-2:] == [("agent_name", "Bryce A"), ("reference_number", "Bryce A 02022026")]


def test_a_reference_is_refused_if_its_name_was_corrected_meanwhile(client, item):
    name, reference = name_and_reference()
    settle(client, name, "Karen T")
    refusal = settle(client, reference, "Karrn T 06302026").json()
    assert refusal["problem"] == "The name is Karen T now, which makes this Karen T 06302026."
    settle(client, name, "Caren T")
    assert settle(client, reference, "Karrn T 06302026", insist=refusal["insist"]).status_code == 422
    assert not stored(reference).is_settled


@pytest.mark.parametrize("withdrawal", ["undo", "escalate"])
def test_a_reference_does_not_keep_a_withdrawn_name(client, item, supervisor, withdrawal):
    client.force_login(supervisor)
    name, reference = name_and_reference()
    decision = settle(client, name, "Karen T").json()["decision"]
    settle(client, reference, "Karen T 06302026")
    act(client, withdrawal, stored(name), decision=decision, note="Unsure")
    answer = settle(client, name, "Karrn T").json()
    assert (stored(reference).status, shown(answer, reference)["rebuilt"]) == (
        "needs_review",
        "Karrn T 06302026",
    )


@pytest.mark.parametrize("seed", range(4))
def test_no_sequence_leaves_a_reference_settled_with_another_name(client, item, supervisor, admin_user, seed):
    name, reference = name_and_reference()
    chance = random.Random(seed)
    for _ in range(30):
        client.force_login(chance.choice([supervisor, admin_user]))
        spelling, made = (
            chance.choice(["Karrn T", "Karen T", "Caren T"]),
            list(Decision.objects.order_by("pk")),
        )
        match chance.choice(["name", "reference", "reference", "escalate", "undo", "undo"]):
            case "name":
                settle(client, name, spelling)
            case "reference":
                settle(client, reference, f"{spelling} 06302026")
            case "escalate":
                act(client, "escalate", stored(chance.choice([name, reference])), note="Unsure")
            case _ if made:
                act(client, "undo", decision=chance.choice(made[-3:]).pk)
        settled_name, settled_reference = stored(name).value, stored(reference).value
        assert not (settled_name and settled_reference) or settled_reference.startswith(settled_name)
