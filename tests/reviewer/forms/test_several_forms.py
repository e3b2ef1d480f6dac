"""Forms, rows, rules and expected values, from a call's arrival to its results."""

from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.html import strip_tags

from autoreview.schema.calls import FieldValue
from autoreview.schema.errors import InputError
from reviewer.models import Call, Installation, Item, Mode, Source, Status, SwitchScope
from reviewer.services.dashboard.figures import Figures
from reviewer.services.decisions import Change, gold_status, items_change, items_send_back
from reviewer.services.delivery.results import results_of
from reviewer.services.intake import fields, importing
from reviewer.services.promise import approval, audits
from reviewer.services.review import rows, rules
from reviewer.services.scoring import scorer, training
from tests.reviewer.factories import make_call, store
from tests.reviewer.forms.claims import APRIL, CLAIMS, MARCH, claims_call, score, statuses


def settle(name, value, user):
    item = Item.objects.get(field=name)
    items_change([Change(item, gold_status(item, value, CLAIMS), value)], source=Source.PERSON, user=user)


def figures(user):
    return Figures(user, timezone.localdate(), timezone.localdate())


def test_each_call_is_read_by_its_own_form(claims):
    store(make_call("plain"), claims_call(rows=[MARCH], group_number="Acme & Sons", owed="1"))
    scorer.score_all()
    assert list(Item.objects.order_by("pk").values_list("field", "field_id", "row", "status")) == [
        ("group_number", "group_number", None, "needs_review"),
        ("claims.0.served", "claims:claims.served", 0, "approved"),
        ("claims.0.allowed", "claims:claims.allowed", 0, "needs_review"),
        ("claims.0.paid", "claims:claims.paid", 0, "needs_review"),
        ("group_number", "claims:group_number", None, "needs_review"),
        ("owed", "claims:owed", None, "undefined"),
    ]
    assert not Call.objects.filter(crashed=True).exists()


def test_a_key_is_delivered_but_counts_in_no_figure(claims, monkeypatch, supervisor):
    store(claims_call())
    score(monkeypatch)
    (key,) = results_of(Item.objects.filter(field="claims.1.served"))
    assert (key["value"], key["decided_by"]) == ("2026-04-06", "rule")
    counted = figures(supervisor)
    assert (counted.total.scored, counted.total.automation, counted.total.untouched) == (4, 1, 1)
    assert {name: counts.scored for name, counts in counted.fields}["claims:claims.paid"] == 2


def test_calls_that_came_before_their_form_move_to_it(form):
    store(claims_call(rows=[MARCH | {"paid": {"value": "80", "gold": "$80.10"}}], group_number="Acme"))
    store(make_call("plain"))
    fields.fields_define(CLAIMS)
    scorer.score_all()
    assert dict(Call.objects.values_list("external_id", "form")) == {"c1": "claims", "plain": "default"}
    assert list(statuses().values()) == ["approved", "needs_review", "corrected", "needs_review"]
    assert Item.objects.get(field="claims.0.paid", row=0).value == "80.10"
    assert Item.objects.get(live_value="Acme").field_id == "claims:group_number"


def test_a_call_that_names_no_form_keeps_the_lone_one_that_it_took(db):
    store(make_call("early", {"claims": [MARCH]}))
    fields.fields_define(CLAIMS)
    store(make_call("late", {"claims": [MARCH]}))
    fields.fields_define(CLAIMS.model_copy(update={"name": "appeals"}))
    scorer.score_all()
    assert set(Call.objects.values_list("form", "crashed")) == {("claims", False)}
    assert statuses("early") == statuses("late")
    assert statuses("late")["claims.0.paid"] == "needs_review"


def test_a_broken_rule_sends_only_its_own_row_to_review(claims, monkeypatch):
    store(claims_call(rows=[MARCH, APRIL | {"paid": "2124.00"}]))
    score(monkeypatch)
    assert [name for name, status in statuses().items() if status == "needs_review"] == [
        "claims.1.allowed",
        "claims.1.paid",
    ]


@pytest.mark.parametrize(
    ("later", "status"),
    [
        ({"claims.0.paid": FieldValue(value="500")}, "needs_review"),
        ({"claims.0.paid": FieldValue(value="50")}, "auto_approved"),
        ({"claims.0.allowed": FieldValue(expected="90")}, "needs_review"),
        ({"claims.0.allowed": FieldValue(expected="$100")}, "auto_approved"),
    ],
)
def test_a_later_value_that_disagrees_reopens_an_approved_one(claims, monkeypatch, later, status):
    store(claims_call(rows=[{"served": "2026-03-02", "allowed": "100.00"}]))
    score(monkeypatch)
    importing.calls_amend([("c1", later)])
    score(monkeypatch)
    assert statuses()["claims.0.allowed"] == status


def test_another_expected_value_is_a_conflict(claims):
    store(claims_call(appeal_days={"value": "90", "expected": "180"}))
    (outcome,) = importing.calls_amend([("c1", {"appeal_days": FieldValue(expected="60")})])
    assert "another expected value" in outcome.problem


def test_a_switch_for_a_field_holds_all_of_its_rows_and_no_namesake(claims, monkeypatch):
    approval.switch_set(SwitchScope.FIELD, "claims:claims.paid", Mode.OFF)
    approval.switch_set(SwitchScope.FIELD, "group_number", Mode.OFF)
    store(claims_call(group_number="Acme"))
    score(monkeypatch)
    assert list(Item.objects.queued().values_list("field_id", flat=True)) == ["claims:claims.paid"] * 2


def test_an_approved_null_is_not_given_and_can_be_sent_back(claims, monkeypatch, supervisor):
    store(claims_call(rows=[MARCH | {"paid": None}]))
    score(monkeypatch)
    null = Item.objects.get(field="claims.0.paid")
    assert (null.status, null.source, null.model_approved) == (Status.NOT_GIVEN, Source.MODEL, True)
    total = figures(supervisor).total
    assert (total.auto_approved, total.approved_nulls, total.automation) == (1, 1, 1)
    approved = audits.approved_since(timezone.now() - timedelta(hours=1), supervisor, field=null.field_id)
    assert items_send_back(approved, user=supervisor) == 1


def test_audited_nulls_have_their_own_figure(claims, monkeypatch, supervisor, client):
    Installation.objects.update(audit_rate=1)
    store(claims_call(rows=[MARCH | {"paid": None}]))
    score(monkeypatch)
    settle("claims.0.paid", "80.10", supervisor)
    settle("claims.0.allowed", "100.00", supervisor)
    total = figures(supervisor).total
    assert (total.audited, total.approvals.rate, total.nulls.total, total.nulls.rate) == (1, 1, 1, 0)
    client.force_login(supervisor)
    page = strip_tags(client.get("/dashboard/").text)
    assert "0.0% to 97.5% in 1 null" in page
    assert "Amount paid (claims)" in page


def test_a_left_out_field_goes_to_review_once_and_teaches_nothing(claims, monkeypatch, reviewer):
    store(claims_call())
    for _ in range(2):
        score(monkeypatch, found={"appeal_days": "180"})
        scorer.calls_rescan()
    missed = Item.objects.queued().get()
    assert (missed.field, missed.live_value, missed.proposal) == ("appeal_days", None, "180")
    settle("appeal_days", "180", reviewer)
    (call,) = training.calls_with_gold([missed.call_id], Installation.load().forms())
    assert "appeal_days" not in call.fields


def test_the_sender_may_still_supply_a_left_out_field(claims, monkeypatch):
    store(claims_call())
    score(monkeypatch, found={"appeal_days": "180"})
    importing.calls_amend([("c1", {"appeal_days": FieldValue(value="180")})])
    score(monkeypatch)
    assert statuses()["appeal_days"] == "auto_approved"


def test_a_reviewer_adds_a_missed_row_once_and_may_remove_it(claims, monkeypatch, reviewer):
    call = store(claims_call(rows=[MARCH]))[0].call
    score(monkeypatch)
    opened = rows.row_add(call, "claims", "4/6/2026", reviewer, claims)
    assert [(item.field, item.holder()) for item in opened] == [
        ("claims.1.allowed", reviewer.pk),
        ("claims.1.paid", reviewer.pk),
    ]
    for text, cause in [
        ("2026-04-06", "already has"),
        ("March 2 2026", "already has"),
        ("soon", "real date"),
    ]:
        with pytest.raises(InputError, match=cause):
            rows.row_add(call, "claims", text, reviewer, claims)
    score(monkeypatch, found={"claims.1.paid": "212.40"})
    assert Item.objects.get(field="claims.1.served").value == "2026-04-06"
    assert [item.proposal for item in Item.objects.queued().order_by("pk")] == [None, "212.40"]
    assert importing.calls_import([claims_call(rows=[MARCH])])[0].result == "unchanged"

    with pytest.raises(InputError, match="added here"):
        rows.row_remove(call, "claims", 0, reviewer, claims)
    rows.row_remove(call, "claims", 1, reviewer, claims)
    assert set(Item.objects.filter(row=1).values_list("status", flat=True)) == {"not_given"}


def test_a_value_breaks_a_rule_only_against_settled_ones(claims, reviewer):
    store(claims_call())
    paid = Item.objects.get(field="claims.0.paid")
    assert not rules.rules_broken_by(paid, "801.00", claims)
    settle("claims.0.allowed", "100.00", reviewer)
    assert [rule.check for rule in rules.rules_broken_by(paid, "801.00", claims)] == [claims.rules[0].check]
    assert not rules.rules_broken_by(paid, "80.10", claims)
