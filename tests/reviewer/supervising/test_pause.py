from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from autoreview.schema.calls import FieldValue
from autoreview.schema.forms import Form
from reviewer import engine
from reviewer.jobs import chores
from reviewer.models import Alert, Call, Item, Pause
from reviewer.services.intake import fields, importing
from reviewer.services.promise import approval
from reviewer.services.scoring import scorer, training
from tests.reviewer.factories import FORM
from tests.reviewer.supervising.helpers import GOOD, activate_model, arrive, review, statuses


def audit(number, user, gold=None, **more):
    review(arrive(number, audit=True, **more), user, gold)
    chores.monitor()


def test_an_audit_waits_for_its_reviewer(model):
    (item,) = arrive(audit=True)
    assert (item.status, item.model_approved, item.call.fairness) == ("needs_review", True, "lottery")


def test_errors_at_the_promised_rate_pause_nothing(model, reviewer):
    for _ in range(2):
        audit(99, reviewer)
        audit(1, reviewer, "XY1234")
    assert statuses(arrive()) == ["auto_approved"]


def test_when_audits_go_bad_approval_stops_and_admins_are_told(
    model, reviewer, admin_client, admin_user, mailoutbox
):
    admin_user.email = "ada@example.org"
    admin_user.save()
    audit(50, reviewer)
    audit(6, reviewer, "XY1234")
    chores.monitor()

    (item,) = arrive()
    assert (item.status, item.call.fairness) == ("needs_review", "no_approvals")
    (email,) = mailoutbox
    assert (email.subject, email.to) == ("Auto Review: Approval is paused", ["ada@example.org"])
    assert "6 wrong among 56 values" in email.body
    admin_client.post(f"/alerts/{Alert.objects.get().pk}/dismiss/")
    for url in ("/admin/", "/dashboard/", "/review/"):
        assert "Approval is paused" in admin_client.get(url).text


def test_only_a_certificate_from_later_calls_lifts_the_pause(form, model, reviewer):
    older, model = model, activate_model()
    audit(6, reviewer, "XY1234")
    approval.switch_set("all", "", "on")
    training.model_activate(older)
    assert statuses(arrive()) == ["needs_review"]
    activate_model(certified=False)
    assert approval.current_pause()

    activate_model()
    chores.monitor()
    assert statuses(arrive()) == ["auto_approved"]
    assert Alert.objects.get().resolved_at

    training.model_activate(model)
    assert statuses(arrive()) == ["needs_review"]


def test_a_lifted_pause_stays_lifted_when_a_retrain_certifies_nothing(model, reviewer, make_user, mailoutbox):
    make_user("ada", "admin", email="ada@example.org")
    audit(6, reviewer, "XY1234")
    activate_model()
    chores.monitor()
    waiting = arrive(6, audit=True)
    activate_model(certified=False)
    chores.monitor()
    assert approval.describe_state().name == "Not certified"
    assert (len(mailoutbox), Alert.objects.filter(resolved_at=None).count()) == (1, 0)

    review(waiting, reviewer, "XY1234")  # the model that lifted it still answers for its approvals
    chores.monitor()
    assert (Pause.objects.count(), len(mailoutbox)) == (2, 2)


def test_corrections_of_auto_approved_values_are_no_fair_evidence(model, reviewer):
    review(arrive(10), reviewer, "XY1234")
    chores.monitor()
    assert not Pause.objects.exists()


def test_shadow_mode_is_audited_too(model, reviewer):
    approval.switch_set("all", "", "shadow")
    review(arrive(6), reviewer, "XY1234")
    chores.monitor()
    assert approval.current_pause()


def test_a_payer_that_is_switched_to_review_does_not_pause_the_others(model, reviewer):
    approval.switch_set("payer", "Summit", "shadow")
    audit(10, reviewer, "XY1234", payer="Summit")
    assert statuses(arrive()) == ["auto_approved"]


def test_a_critical_field_is_held_to_its_own_target(model, reviewer):
    critical = FORM.fields["group_number"].model_copy(update={"critical": True, "precision": 0.999})
    form = Form(fields={**FORM.fields, "group_number": critical})
    fields.fields_load(form, replace=True)
    activate_model(form=form)
    audit(6, reviewer, "XY1234")
    audit(20, reviewer, fields={"reference_number": GOOD})
    assert [*Pause.objects.values_list("field", "target", "audited")] == [("group_number", 0.999, 6)]


def test_a_clock_that_is_set_back_neither_defeats_a_pause_nor_prolongs_it(model, reviewer, monkeypatch):
    def shift(hours):
        monkeypatch.setattr(timezone, "now", lambda: datetime.now(UTC) + timedelta(hours=hours))

    shift(-1)
    audit(6, reviewer, "XY1234")
    assert statuses(arrive()) == ["needs_review"]

    shift(-2)
    review(later := arrive(), reviewer)
    fair = []
    monkeypatch.setattr(engine, "train", lambda *_, **options: fair.extend(options["fair"]))
    training.retrain_run(training.retrain_request().pk)
    assert later[0].call.external_id in fair
    assert not Call.objects.filter(external_id__in=fair, audit=True).exists()

    activate_model()
    assert statuses(arrive()) == ["auto_approved"]
    shift(-3)
    audit(6, reviewer, "XY1234")
    assert statuses(arrive()) == ["needs_review"]


@pytest.mark.parametrize("certified", [True, False])
def test_audits_that_were_waiting_during_a_retrain_still_pause(model, reviewer, certified):
    waiting = arrive(6, audit=True)
    activate_model(certified)
    scorer.score_all()
    review(waiting, reviewer, "XY1234")
    chores.monitor()
    assert approval.current_pause().model == model
    training.model_activate(model)
    assert statuses(arrive()) == ["needs_review"]


def test_retraining_after_every_audit_does_not_scatter_the_evidence(model, reviewer):
    for _ in range(6):
        waiting = arrive(audit=True)
        review(waiting, reviewer, "XY1234")
        activate_model()
    chores.monitor()
    assert approval.current_pause()


def test_each_audit_is_held_to_the_target_of_the_model_that_approved_it(model, reviewer):
    activate_model(target=0.5)
    for _ in range(6):
        audit(1, reviewer, "XY1234")
        audit(2, reviewer)
    training.model_activate(model)
    chores.monitor()
    assert not Pause.objects.exists()


def test_errors_of_a_paused_model_are_not_held_against_the_one_that_lifts_the_pause(model, reviewer):
    audit(6, reviewer, "XY1234")
    waiting = arrive(6)
    activate_model()
    review(waiting, reviewer, "XY1234")
    chores.monitor()
    assert not approval.current_pause()


@pytest.mark.parametrize("retrained", [True, False])
def test_a_payer_that_is_switched_on_again_brings_its_errors_unless_the_model_is_new(
    model, reviewer, retrained
):
    approval.switch_set("payer", "Summit", "shadow")
    audit(10, reviewer, "XY1234", payer="Summit")
    if retrained:
        activate_model()
    approval.switch_set("payer", "Summit", "on")
    chores.monitor()
    assert Pause.objects.exists() != retrained


def test_null_values_are_a_promise_of_their_own(model, reviewer):
    review(arrive(6, None, audit=True), reviewer, GOOD)
    Item.objects.update(model_approved=True)
    audit(20, reviewer)
    pause = Pause.objects.get()
    assert (pause.nulls, pause.errors, pause.audited) == (True, 6, 6)
    assert "6 null values" in str(pause)


def test_a_call_that_brings_one_gold_value_is_audited_for_its_others(model, reviewer):
    given = {"reference_number": {"value": GOOD, "gold": GOOD}, "group_number": GOOD}
    waiting = [item for item in arrive(6, audit=True, fields=given) if not item.historical]
    assert statuses(waiting) == ["needs_review"] * 6
    assert not Call.objects.exclude(fairness="").exists()
    review(waiting, reviewer, "XY1234")
    chores.monitor()
    assert approval.current_pause()


def test_a_call_that_came_all_reviewed_is_audited_for_a_field_that_is_added_later(model):
    (item,) = arrive(audit=True, fields={"reference_number": {"value": GOOD, "gold": GOOD}})
    importing.calls_amend([(item.call.external_id, {"group_number": FieldValue(value=GOOD)})])
    scorer.score_all()
    assert Item.objects.get(field="group_number").status == "needs_review"
