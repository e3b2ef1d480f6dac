"""Auto-correction shares the approvals' audits, pause, switches and send back."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.html import strip_tags

from reviewer.jobs import chores
from reviewer.models import FeedEntry, Installation, Item, ModelVersion, Pause
from reviewer.services.dashboard.figures import Figures
from reviewer.services.decisions import items_send_back
from reviewer.services.promise import approval, audits
from reviewer.services.scoring import scorer
from tests.reviewer.factories import make_call, store
from tests.reviewer.supervising.helpers import DOUBTFUL, GOOD, Judge, activate_model, arrive, review, statuses


class Corrector(Judge):
    def judge(self, call, name, form):
        verdict = super().judge(call, name, form)
        return replace(verdict, decision="correct", proposal=GOOD) if verdict.decision == "flag" else verdict


@pytest.fixture(autouse=True)
def _correcting(model, monkeypatch):
    monkeypatch.setattr(scorer, "_model", lambda version: Corrector())
    Installation.objects.update(auto_correct=True)
    certificate = model.certificate_json | {"corrections": model.certificate_json["fields"]}
    ModelVersion.objects.update(certificate_json=certificate)


@pytest.mark.parametrize("live", [DOUBTFUL, None])
def test_the_proposal_is_delivered(live):
    (item,) = arrive(value=live)
    assert (item.status, item.value, item.live_value, item.source) == ("auto_corrected", GOOD, live, "model")
    assert '"auto_corrected"' in FeedEntry.objects.get().content


def test_it_is_off_by_default_and_ends_at_once():
    Installation.objects.update(auto_correct=Installation().auto_correct)
    assert statuses(arrive(value=DOUBTFUL) + arrive()) == ["needs_review", "auto_approved"]


@pytest.mark.parametrize("mode", ["shadow", "off"])
def test_a_switch_holds_it(mode):
    approval.switch_set("payer", "Harborline", mode)
    assert statuses(arrive(value=DOUBTFUL)) == ["needs_review"]


def test_audits_judge_the_correction_and_are_shown_apart(supervisor, boss):
    review(arrive(2, audit=True), supervisor)
    review(arrive(20, DOUBTFUL, audit=True), supervisor, "AD-0156")
    review(arrive(1, None, audit=True), supervisor, GOOD)
    review(arrive(1, DOUBTFUL, audit=True), supervisor)  # the bot was right after all
    arrive(3, DOUBTFUL)
    chores.monitor()

    total = Figures(supervisor, timezone.localdate(), timezone.localdate()).total
    assert (total.audited, total.audit_errors, total.audited_nulls) == (2, 0, 0)
    assert (total.auto_corrected, total.audited_corrections, total.correction_errors) == (3, 22, 1)
    assert "in 22 corrections" in strip_tags(boss.get("/dashboard/").text)
    assert not Pause.objects.exists()


def test_wrong_corrections_pause_everything(reviewer):
    review(arrive(6, DOUBTFUL, audit=True), reviewer)
    chores.monitor()
    assert statuses(arrive(value=DOUBTFUL) + arrive()) == ["needs_review"] * 2


def test_right_corrections_do_not_cover_for_wrong_approvals(reviewer):
    for _ in range(6):
        review(arrive(100, DOUBTFUL, audit=True), reviewer, GOOD)
        review(arrive(audit=True), reviewer, "XY1234")
    chores.monitor()
    assert Pause.objects.values_list("audited", "errors").get() == (6, 6)


def test_one_that_is_sent_back_stays_with_people(supervisor):
    arrive(value=DOUBTFUL)
    settled = audits.approved_since(timezone.now() - timedelta(hours=1), supervisor)
    assert items_send_back(settled, user=supervisor) == 1
    activate_model()
    scorer.score_all()
    assert Item.objects.values_list("status", "value").get() == ("needs_review", None)


def test_an_expected_value_that_comes_later_reopens_it():
    (item,) = arrive(value=DOUBTFUL)
    store(make_call(item.call.external_id, {"group_number": {"value": DOUBTFUL, "expected": DOUBTFUL}}))
    scorer.score_all()
    assert statuses(Item.objects.all()) == ["needs_review"]


def test_the_pages_say_when_the_setting_and_the_certificate_differ(model, admin_client):
    def says(text):
        pages = ("/admin/", "/approval/", f"/admin/reviewer/modelversion/{ModelVersion.current().pk}/change/")
        return {text in admin_client.get(page).text for page in pages}

    (item,) = arrive(value=DOUBTFUL)
    assert f"auto-corrected to {GOOD}" in admin_client.get(f"/calls/{item.call_id}/").text
    assert says("Auto-correction") == {False}
    Installation.objects.update(auto_correct=False)
    assert says("so nothing is corrected") == {True}
    activate_model()
    assert says("Auto-correction") == {False}
    Installation.objects.update(auto_correct=True)
    assert says("begins once a retrain has certified it") == {True}
