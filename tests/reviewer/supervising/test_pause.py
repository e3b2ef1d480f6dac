from datetime import UTC, datetime, timedelta

from django.utils import timezone

from autoreview.schema.forms import Form
from reviewer import engine
from reviewer.jobs import chores
from reviewer.models import Alert, Call, Pause
from reviewer.services.intake import fields
from reviewer.services.promise import approval
from reviewer.services.scoring import training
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
