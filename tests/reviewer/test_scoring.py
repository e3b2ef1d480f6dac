"""The rules around the model. A scripted one stands in, so that each test chooses its verdicts."""

from dataclasses import replace

import django_rq
import pytest
from django.utils import timezone

from autoreview.schema.verdicts import Suggestion, Verdict
from reviewer.jobs import chores
from reviewer.models import (
    Call,
    Decision,
    Field,
    Installation,
    Item,
    ModelVersion,
    Reason,
    Status,
    StoredVerdict,
)
from reviewer.services.review import reviewing, undoing
from reviewer.services.review.queue import QueueFilter, item_next
from reviewer.services.scoring import claims, scorer, training
from tests.reviewer.factories import FORM, make_call, store


class ScriptedModel:
    def __init__(self):
        self.says = {"decision": "approve", "certified": True}
        self.before = lambda calls: None

    cascade = None

    def check(self, calls, form, llm):
        self.before(calls)
        assert not any(field.reviewed for call in calls for field in call.fields.values())
        return [
            replace(Verdict(call.id, name, field.value, "flag", 0.9, (), ()), **self.says)
            for call in calls
            for name, field in call.fields.items()
        ]


@pytest.fixture
def model(form, monkeypatch):
    ModelVersion.objects.create(precision=0.99, state="ready", active=True, certified=True)
    scripted = ScriptedModel()
    monkeypatch.setattr(scorer, "_model", lambda version: scripted)
    return scripted


def statuses():
    scorer.score_all()
    return list(Item.objects.order_by("pk").values_list("status", flat=True))


def rescan(model, **says):
    model.says |= says
    scorer.calls_rescan()
    return statuses()


def test_an_approved_field_bypasses_the_queue(model):
    store(make_call(fields={"group_number": "AD0156", "agent_name": None, "copay": "5"}))
    assert statuses() == [Status.AUTO_APPROVED, Status.NOT_GIVEN, Status.UNDEFINED]
    item = Item.objects.get(status=Status.AUTO_APPROVED)
    assert (item.value, item.decider) == ("AD0156", f"model {ModelVersion.current().pk}")
    assert not item.is_labelled


def test_an_audit_waits_for_a_person_and_keeps_what_the_model_decided(model):
    Installation.objects.update(audit_rate=1)
    store(make_call())
    assert statuses() == [Status.NEEDS_REVIEW]
    suggestions = (Suggestion("8D0156", 0.8),)
    assert rescan(model, decision="flag", probability=0.2, suggestions=suggestions) == [Status.NEEDS_REVIEW]
    item = Item.objects.get()
    assert (item.model_approved, item.probability, item.suggestion) == (True, 0.9, "8D0156")
    assert StoredVerdict.objects.get().verdict.suggestions == suggestions


@pytest.mark.parametrize(("judged", "status"), [(False, Status.AUTO_APPROVED), (True, Status.NEEDS_REVIEW)])
def test_a_rescan_approves_only_what_no_certified_model_has_judged(model, judged, status):
    model.says = {"decision": "flag", "certified": judged}
    store(make_call())
    assert statuses() == [Status.NEEDS_REVIEW]
    assert rescan(model, decision="approve", certified=True) == [status]


def test_a_rescan_leaves_alone_what_a_person_has_touched_or_is_looking_at(model, reviewer):
    model.says = {}
    undone, _, _ = store(make_call("undone"), make_call("on screen"), make_call("free"))
    statuses()
    undone.refresh_from_db()
    decision = reviewing.item_settle(reviewing.Sighting(undone, 0, reviewer), "AD0156", FORM)
    item_next(QueueFilter(reviewer))
    undoing.decision_undo(decision.pk, reviewer)
    Item.objects.filter(pk=undone.pk).update(leased_to=None, leased_until=None)
    assert rescan(model, decision="approve", certified=True) == ["needs_review"] * 2 + ["auto_approved"]


@pytest.mark.parametrize(
    ("certified", "fair"), [(True, ["audit", "skipped"]), (False, ["audit", "skipped", "c3"])]
)
def test_waiting_calls_stop_being_fair_once_a_model_may_approve_them(model, certified, fair):
    ModelVersion.objects.update(certified=False)
    audit, skipped, _ = store(make_call("audit"), make_call("skipped"), make_call("c3"))
    Call.objects.filter(pk=audit.call_id).update(audit=True, fairness="lottery")
    Item.objects.filter(pk=skipped.pk).update(touched=True)
    ModelVersion.objects.update(certified=certified)
    scorer.calls_rescan()
    assert [call.external_id for call in Call.objects.exclude(fairness="").order_by("pk")] == fair


def test_a_decision_made_while_the_model_runs_stands(model, reviewer):
    (item,) = store(make_call())
    model.before = lambda calls: reviewing.item_settle(reviewing.Sighting(item, 0, reviewer), "8D0156", FORM)
    assert statuses() == [Status.CORRECTED]
    assert Decision.objects.count() == 1


def test_a_value_built_from_a_corrected_field_is_not_approved(model):
    model.says["derives_from"] = ("agent_name",)
    store(make_call(fields={"agent_name": {"value": "Kim", "gold": "Tim"}, "reference_number": "Kim 0624"}))
    assert statuses() == [Status.CORRECTED, Status.NEEDS_REVIEW]


def test_verdicts_of_a_model_that_was_replaced_meanwhile_are_discarded(model):
    store(make_call())
    model.before = lambda calls: ModelVersion.objects.update(active=False)
    scorer.score_batch()
    assert Item.objects.get().status == Status.PENDING
    assert claims.calls_due().exists()


@pytest.mark.parametrize(("questions", "status"), [((), Status.NOT_GIVEN), ((0,), Status.NEEDS_REVIEW)])
def test_an_optional_field_that_is_null_and_never_asked_needs_no_review(model, questions, status):
    Field.objects.update(optional=True)
    model.says = {"questions": questions}
    store(make_call(fields={"group_number": None}))
    assert statuses() == [status]
    item = Item.objects.get()
    assert (item.reason, item.is_labelled) == ("" if questions else Reason.NOT_ASKED, False)


def test_a_call_that_crashes_scoring_goes_to_review_and_holds_up_no_other(model):
    model.before = lambda calls: [1 / (call.id != "bad") for call in calls]
    store(make_call("c1"), make_call("bad"), make_call("c3"))
    assert statuses() == [Status.AUTO_APPROVED, Status.NEEDS_REVIEW, Status.AUTO_APPROVED]
    assert Item.objects.queued().get().suggestion == "AD0156"


def test_a_call_that_kills_the_worker_is_tried_alone_and_then_goes_to_review(model):
    def die(calls):
        if any(call.id == "bad" for call in calls):
            raise SystemExit

    model.before = die
    store(make_call("c1"), make_call("bad"), make_call("c3"))
    for _ in range(scorer.MAX_ATTEMPTS):
        with pytest.raises(SystemExit):
            scorer.score_all()
        claims.claims_free_abandoned()
    assert statuses() == [Status.AUTO_APPROVED, Status.NEEDS_REVIEW, Status.AUTO_APPROVED]
    pks = list(Call.objects.values_list("pk", flat=True))
    assert {call.id for call in training.calls_with_gold(pks, Installation.load().forms())} == {"c1", "c3"}


def test_a_call_that_has_killed_two_workers_waits_for_the_others(model):
    store(make_call("bad"), make_call("new"), make_call("bystander"))
    Call.objects.filter(external_id="bad").update(attempts=2)
    Call.objects.filter(external_id="bystander").update(attempts=1)
    batches = []
    model.before = lambda calls: batches.append([call.id for call in calls])
    scorer.score_all()
    assert batches == [["bystander"], ["new"], ["bad"]]


def test_the_sweep_finds_work_that_the_queue_has_lost(model, django_capture_on_commit_callbacks):
    store(make_call("being scored"))
    with claims.batch_claimed():
        store(make_call("lost"))
        for _ in range(2):
            with django_capture_on_commit_callbacks(execute=True):
                chores.sweep_scoring()
    (job,) = django_rq.get_queue("score").jobs
    job.func(*job.args)
    assert list(Item.objects.order_by("pk").values_list("status", flat=True)) == ["pending", "auto_approved"]


def test_a_silent_workers_calls_go_to_another_and_its_late_verdicts_are_dropped(model):
    def fall_silent(calls):
        model.before = lambda calls: None
        Call.objects.update(scoring_until=timezone.now() - claims.TERM)
        assert statuses() == [Status.AUTO_APPROVED]
        model.says = {"decision": "flag"}

    model.before = fall_silent
    store(make_call())
    assert statuses() == [Status.AUTO_APPROVED]
    assert (Decision.objects.count(), StoredVerdict.objects.get().verdict.decision) == (1, "approve")


def test_long_calls_make_smaller_batches(model, monkeypatch):
    monkeypatch.setattr(claims, "BATCH_BYTES", 2500)
    store(*(make_call(f"c{n}", said="a" * size) for n, size in enumerate([1000, 1000, 1000, 5000, 10])))
    assert [scorer.score_batch() for _ in range(5)] == [2, 1, 1, 1, 0]


@pytest.mark.parametrize("count", [1, 50])
def test_the_number_of_queries_does_not_grow_with_the_batch(model, count, django_assert_max_num_queries):
    store(*(make_call(f"c{n}") for n in range(count)))
    with django_assert_max_num_queries(40):
        assert scorer.score_batch() == count
