import pytest

from autoreview.schema.calls import FieldValue
from autoreview.schema.forms import parse_form
from reviewer.models import (
    Call,
    Decision,
    ErasedCall,
    Fairness,
    Installation,
    Item,
    ModelVersion,
    Scan,
    Status,
)
from reviewer.services.intake import fields
from reviewer.services.intake.importing import Result, calls_amend, calls_import
from tests.reviewer.factories import make_call, queue, store

pytestmark = pytest.mark.usefixtures("form")
GOLD = {"group_number": {"value": "AD0156", "gold": "AD0156"}}


def results(*calls, **options):
    return [outcome.result for outcome in calls_import(calls, **options)]


def test_a_call_is_stored_whole():
    call = make_call(started_at="2026-06-24T23:30:00-07:00", priority=3, said="nul \0 and é")
    (item,) = store(call)
    assert (item.status, item.live_value, item.client, item.priority) == ("pending", "AD0156", "Alder", 3)
    back = item.call.for_engine({})
    assert (back.turns, back.metadata) == (call.turns, call.metadata)
    assert back.started_at.isoformat() == "2026-06-24T23:30:00-07:00"


def test_the_same_call_again_changes_nothing():
    assert results(make_call(), make_call()) == [Result.CREATED, Result.UNCHANGED]
    assert results(make_call()) == [Result.UNCHANGED]
    assert (Call.objects.count(), Item.objects.count()) == (1, 1)


@pytest.mark.parametrize(
    "other",
    [
        make_call(said="something else"),
        make_call(payer="Summit"),
        make_call(fields={"agent_name": "Kim", "group_number": "ZZ9999"}),
    ],
)
def test_other_content_under_a_known_id_is_a_conflict_and_stores_nothing(other):
    store(make_call())
    assert results(other, make_call("c2")) == [Result.CONFLICT, Result.CREATED]
    assert [item.live_value for item in Item.objects.filter(call__external_id="c1")] == ["AD0156"]


@pytest.mark.parametrize(
    ("call", "place"),
    [
        (make_call("a\0"), "id"),
        (make_call(fields={"group_number": "A\0"}), "fields.group_number"),
        (make_call(client="x" * 201), "metadata.client"),
    ],
)
def test_what_postgres_cannot_hold_is_refused_without_spoiling_the_batch(call, place):
    refused, good = calls_import([call, make_call("good")])
    assert (refused.result, good.result) == (Result.INVALID, Result.CREATED)
    assert refused.problem.startswith(f"{place}:")


def test_an_erased_id_is_refused():
    ErasedCall.objects.create(id_hash=ErasedCall.hash("c1"), call_pk=1)
    assert results(make_call()) == [Result.ERASED]
    assert not Call.objects.exists()


def test_a_missing_field_is_added_and_scored():
    store(make_call())
    Call.objects.update(scan=Scan.DONE)
    more = make_call(fields={"agent_name": "Kim"})
    assert results(more, more) == [Result.UPDATED, Result.UNCHANGED]
    assert Call.objects.get().scan == Scan.NEW
    assert Item.objects.count() == 2


def test_history_arrives_settled_and_is_not_scored():
    (item,) = store(make_call(fields={"group_number": {"value": "AD0156", "gold": None}}))
    assert (item.status, item.historical, item.decider) == (Status.NOT_GIVEN, True, "import")
    assert item.call.scan == Scan.DONE
    assert not Decision.objects.exists()


def test_a_gold_value_settles_a_waiting_field_once():
    (item,) = queue(make_call())
    gold = [("c1", {"group_number": FieldValue(gold="8D0156")}), ("nobody", {})]
    assert [outcome.result for outcome in calls_amend(gold)] == [Result.UPDATED, Result.UNKNOWN]
    assert calls_amend(gold)[0].result == Result.UNCHANGED
    item.refresh_from_db()
    assert (item.status, item.value, item.historical) == (Status.CORRECTED, "8D0156", False)
    assert results(make_call(fields=GOLD)) == [Result.CONFLICT]


def test_a_live_value_may_follow_its_gold_value():
    store(make_call(fields={"group_number": {"gold": "AD0156"}}))
    assert results(make_call(fields={"group_number": "ad-0156"})) == [Result.UPDATED]
    assert Item.objects.get().status == Status.APPROVED


def test_an_undefined_field_is_kept_and_reported_until_it_is_defined():
    (outcome,) = calls_import([make_call(fields={"copay": "25.00", "plan": {"value": "A", "gold": "B"}})])
    assert outcome.undefined == ("copay", "plan")
    assert not Item.objects.defined().exists()
    fields.fields_load(parse_form(b"fields.copay.kind = 'money'\nfields.plan.kind = 'code'"))
    assert dict(Item.objects.values_list("field", "status")) == {"copay": "pending", "plan": "corrected"}
    assert Call.objects.get().scan != Scan.DONE


@pytest.mark.parametrize(
    ("given", "fair", "audit_rate", "approving", "fairness", "audit"),
    [
        (None, False, 0, False, Fairness.NO_APPROVALS, False),
        (None, False, 0, True, "", False),
        (None, False, 1, True, Fairness.LOTTERY, True),
        (None, True, 0, True, Fairness.IMPORTED, True),
        (GOLD, True, 0, False, Fairness.IMPORTED, True),
        (GOLD, False, 1, False, "", True),  # these may have been picked for looking wrong
    ],
)
def test_fairness_is_stored_on_arrival(given, fair, audit_rate, approving, fairness, audit):
    Installation.objects.update(audit_rate=audit_rate)
    ModelVersion.objects.create(precision=0.99, state="ready", active=True, certified=approving)
    (item,) = store(make_call(fields=given), fair=fair)
    assert (item.call.fairness, item.call.audit) == (fairness, audit)


def test_a_simulated_call_is_never_fair():
    call = make_call(fields=GOLD).model_copy(update={"metadata": {"simulated": True}})
    for _ in range(2):
        calls_import([call], fair=True)
    assert Call.objects.values_list("fairness", "audit").get() == ("", False)


@pytest.mark.parametrize("count", [1, 50])
def test_the_number_of_queries_does_not_grow_with_the_batch(count, django_assert_max_num_queries):
    with django_assert_max_num_queries(16):
        calls_import([make_call(f"c{n}") for n in range(count)])


def test_values_for_many_calls_are_added_in_a_few_queries_and_in_order(form, django_assert_max_num_queries):
    store(*(make_call(f"c{n}") for n in range(30)))
    name, other = (FieldValue(value=value) for value in ("Kim", "Tim"))
    sent = [(f"c{n}", {"agent_name": name, "group_number": FieldValue(gold="8D0156")}) for n in range(30)]
    with django_assert_max_num_queries(40):
        outcomes = calls_amend([*sent, ("c0", {"agent_name": name}), ("c1", {"agent_name": other})])
    assert [outcome.result for outcome in outcomes] == ["updated"] * 30 + ["unchanged", "conflict"]
    assert Item.objects.filter(live_value="Kim", status="pending").count() == 30
    assert Item.objects.filter(value="8D0156", status="corrected").count() == 30
