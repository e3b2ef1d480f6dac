"""Calls unlike those that certified go to people, until their audits prove the target."""

from itertools import count

import pytest

from autoreview.schema.profiles import talk_of
from reviewer.jobs import chores
from reviewer.models import Access, Alert, Item, Pause, Probation
from reviewer.services.promise import approval, probation
from reviewer.services.scoring import training
from tests.reviewer.factories import make_call
from tests.reviewer.supervising.helpers import (
    DOUBTFUL,
    GOOD,
    Judge,
    activate_model,
    arrive,
    covering,
    review,
    statuses,
)

TARGET, PROOF = 0.7, 10  # so many flawless calls prove it
_talks = count()


def certify(*bots, proven=True, target=TARGET):
    return activate_model(target=target, coverage=covering(*bots, proven=proven))


def calls(bot, number=1, client="Alder", said=None, **more):
    metadata = {"bot_version": bot, "client": client}
    talks = [said or f"It is {next(_talks)}" for _ in range(number)]
    return [item for talk in talks for item in arrive(metadata=metadata, said=talk, **more)]


def is_approved(bot):
    chores.monitor()
    return statuses(calls(bot)) == ["auto_approved"]


@pytest.fixture(autouse=True)
def first(model):
    return certify("1")


def test_a_new_bot_is_audited_until_it_proves_the_target_and_needs_no_retrain(reviewer, boss):
    held = calls("2", PROOF)
    assert {(item.status, item.call.audit, item.call.fairness) for item in held} == {
        ("needs_review", True, "probation")
    }
    assert is_approved("1")
    assert "bot_version “2”" in boss.get("/dashboard/").text

    review(held[:-1], reviewer)
    assert "at least 1 more call to review" in boss.get("/approval/").text
    assert not is_approved("2")
    review(held[-1:], reviewer)
    assert is_approved("2")
    assert not is_approved("3")
    assert Alert.objects.get().resolved_at
    assert "0 wrong among 10 values" in Access.objects.get(via="automatic").detail


def test_a_bad_bot_stays_on_probation_and_pauses_nothing(reviewer, boss):
    review(calls("2", 15), reviewer, "XY1234")
    assert (is_approved("2"), is_approved("1"), Pause.objects.exists()) == (False, True, False)
    assert "Below the target" in boss.get("/approval/").text


def test_once_it_has_passed_its_errors_pause_approval(reviewer):
    review(calls("2", PROOF), reviewer)
    assert is_approved("2")
    review(calls("2", 20, audit=True), reviewer, "XY1234")
    chores.monitor()
    assert approval.current_pause()


def test_reviewing_only_the_easy_ones_proves_nothing(reviewer):
    hard = calls("2", 3)
    review(calls("2", PROOF), reviewer)
    assert not is_approved("2")
    review(hard, reviewer)
    assert is_approved("2")


def test_repeated_talk_flagged_values_and_talk_that_trained_prove_nothing(reviewer, monkeypatch):
    review(calls("2", PROOF, said="The same again"), reviewer)
    review(calls("2", PROOF, value=DOUBTFUL), reviewer)
    monkeypatch.setattr(Judge, "trained_on", {talk_of(make_call(said="Known by heart"))})
    review(calls("2", said="known, by heart."), reviewer)
    assert [standing.reviewed for standing in probation.standings()] == [1]


def test_the_evidence_and_the_proof_last_through_retrains_but_not_to_another_target(reviewer):
    review(calls("2", PROOF - 1), reviewer)
    certify("1")
    review(calls("2"), reviewer)
    assert is_approved("2")
    certify("1")
    assert is_approved("2")
    certify("1", target=0.99)
    assert not is_approved("2")


def test_a_pause_voids_the_proof(reviewer):
    review(calls("2", PROOF), reviewer)
    assert is_approved("2")
    review(calls("1", 20, audit=True), reviewer, "XY1234")
    chores.monitor()
    certify("1")
    assert (is_approved("1"), is_approved("2")) == (True, False)


def test_a_retrain_ends_it_only_if_those_calls_prove_the_target_alone(first):
    calls("2")
    certify("1", "2", proven=False)
    assert (is_approved("1"), is_approved("2")) == (True, False)
    certify("1", "2")
    assert is_approved("2")
    training.model_activate(first)
    assert not is_approved("2")


def test_a_call_that_arrived_before_the_certificate_is_held_as_well():
    activate_model(certified=False)
    (waiting,) = calls("2", value=DOUBTFUL)
    Item.objects.update(certified=False, live_value=GOOD)
    certify("1")
    assert is_approved("1")
    waiting.refresh_from_db()
    assert (waiting.status, waiting.probation) == ("needs_review", Probation.objects.get())


def test_a_limited_supervisor_sees_only_their_clients_probations_and_no_counts(alder_boss):
    calls("ours", 3)
    calls("theirs", 3, client="Birch")
    chores.monitor()
    page = alder_boss.get("/approval/").text
    assert ("“ours”" in page, "“theirs”" in page, "Reviewed" in page) == (True, False, False)
