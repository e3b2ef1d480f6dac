"""How scoring and the listening worker hand a call to each other, with a stand-in for the speech model."""

from dataclasses import replace
from datetime import timedelta
from io import BytesIO

import pytest
from django.urls import reverse
from django.utils import timezone

from autoreview.extras.listening.listener import Listener
from autoreview.schema.errors import InputError
from autoreview.schema.hearings import hearings_of
from autoreview.schema.verdicts import Suggestion
from reviewer.jobs import chores, tasks
from reviewer.models import Call, Hearing, Item, ModelVersion
from reviewer.services.intake import recordings
from reviewer.services.retention import erasure
from reviewer.services.scoring import listening, scorer, training
from tests.reviewer.factories import make_call, store
from tests.reviewer.supervising.helpers import DOUBTFUL, GOOD, Judge, review
from tests.sounds import recording, tone

SPOKEN = "a d zero one five six"


class Hearer(Judge):
    """Once a call is heard, it approves whatever is live, unless something else was heard."""

    sure = 0.999

    def judge(self, call, name, form):
        verdict = replace(super().judge(call, name, form), worth_hearing=name == "group_number")
        if not (turns := hearings_of(call).turns) or not verdict.worth_hearing:
            return verdict
        decision, heard = "approve" if turns[1][0][0] == SPOKEN else "flag", turns[1][0][0]
        return replace(verdict, decision=decision, probability=self.sure, suggestions=(Suggestion(heard, 1),))


@pytest.fixture(autouse=True)
def heard(model, monkeypatch):
    """What the speech model will hear."""
    texts = [(SPOKEN, 0.0)]
    monkeypatch.setattr(scorer, "_model", lambda version: Hearer())
    monkeypatch.setattr(Listener, "prepare", lambda self: None)
    monkeypatch.setattr(Listener, "texts", lambda self, clip, transcript: texts)
    ModelVersion.objects.update(listener="ears")
    return texts


def send(value=GOOD, end=1, **more):
    call = make_call(fields={"group_number": value, "effective_date": "2026-01-01"}, **more)
    call.turns[1].start, call.turns[1].end = 0, end
    store(call)


def attach(content=None):
    recordings.recording_store(Call.objects.get(), content or recording(tone(500, 2)))


def status(field="group_number"):
    scorer.score_all()
    return Item.objects.get(field=field).status


def test_a_code_waits_to_be_heard_and_nothing_else_does():
    send()
    attach()
    assert (status(), status("effective_date")) == ("pending", "auto_approved")
    tasks.listen()
    assert status() == "auto_approved"


def test_a_confident_mishearing_goes_to_review_with_what_was_heard(heard):
    heard[0] = ("a b zero one five six", 0.0)
    send(audio="beside.wav")
    assert status() == "pending"  # its recording is announced
    attach()
    assert status() == "pending"
    tasks.listen()
    assert (status(), Item.objects.get(field="group_number").suggestion) == ("needs_review", heard[0][0])


def test_an_unsure_value_is_in_the_queue_until_it_is_heard():
    send(DOUBTFUL)
    attach()
    assert status() == "needs_review"
    tasks.listen()
    assert status() == "auto_approved"


def test_a_reviewer_who_gets_there_first_is_not_overruled(reviewer):
    send(DOUBTFUL)
    attach()
    status()
    review(Item.objects.filter(field="group_number"), reviewer, "XY1234")
    tasks.listen()
    assert status() == "corrected"


def test_a_call_without_a_recording_is_scored_at_once():
    send()
    assert (status(), Hearing.objects.count()) == ("auto_approved", 0)


@pytest.mark.parametrize(("sure", "outcome"), [(0.999, "auto_approved"), (0.95, "needs_review")])
def test_a_late_recording_settles_only_what_is_as_sure_as_the_target(monkeypatch, sure, outcome):
    monkeypatch.setattr(Hearer, "sure", sure)
    send(DOUBTFUL)
    assert status() == "needs_review"
    attach()
    status()
    tasks.listen()
    assert (status(), Item.objects.get(field="group_number").probability) == (outcome, sure)


def test_a_broken_recording_costs_only_its_own_evidence():
    send()
    attach(BytesIO(b"RIFF....WAVE and no more"))
    status()
    tasks.listen()
    assert (status(), Hearing.objects.get().state) == ("auto_approved", "failed")


def test_a_speech_model_that_cannot_be_opened_holds_nothing_up_and_is_tried_again(monkeypatch):
    def refuse(self):
        raise InputError("no download")

    monkeypatch.setattr(Listener, "prepare", refuse)
    send()
    attach()
    status()
    tasks.listen()
    assert (status(), Hearing.objects.get().state) == ("auto_approved", "waiting")


@pytest.mark.parametrize("comes", [True, False])
def test_nothing_waits_long_for_a_worker_or_a_recording_that_never_comes(comes):
    send(audio="beside.wav")
    if comes:
        attach()
    chores.sweep_listening()
    assert status() == "pending"
    Hearing.objects.update(created_at=timezone.now() - timedelta(minutes=2))
    chores.sweep_listening()
    assert status() == "auto_approved"


def test_a_revision_with_other_times_is_heard_again(heard):
    send()
    attach()
    status()
    tasks.listen()
    heard[0] = ("something else", 0.0)
    send(end=2, revision=2)
    assert status() == "pending"
    tasks.listen()
    assert status() == "needs_review"


def test_a_call_that_is_erased_while_it_is_heard_leaves_no_words(monkeypatch, heard):
    def erase(self, clip, transcript):
        erasure.calls_erase(Call.objects.all())
        return heard

    monkeypatch.setattr(Listener, "texts", erase)
    send()
    attach()
    status()
    assert (listening.hear_next(), Call.objects.count(), Hearing.objects.count()) == (True, 0, 0)


def test_the_calls_page_says_why_it_waits_or_was_not_heard(boss):
    send()
    attach(BytesIO(recording(tone(500, 2)).read(12) + b"junk" * 500))
    status()
    path = f"/calls/{Call.objects.get().pk}/"
    assert "waiting to hear the recording" in boss.get(path).text
    tasks.listen()
    assert "could not hear this call: the recording is damaged" in boss.get(path).text


def test_admins_are_told_for_as_long_as_the_speech_model_cannot_be_opened(boss, monkeypatch):
    def is_told():
        status()
        tasks.listen()
        chores.monitor()
        return "Recordings are not being heard" in boss.get("/approval/").text

    def refuse(self):
        raise InputError("It is damaged.")

    send()
    attach()
    with monkeypatch.context() as patch:
        patch.setattr(Listener, "prepare", refuse)
        assert is_told()
    Hearing.objects.update(due_at=timezone.now())
    assert not is_told()


def test_the_retrain_form_has_each_reviewed_recording_heard_once(admin_client):
    send({"value": GOOD, "gold": GOOD})
    attach()
    for _ in range(2):
        page = admin_client.post(reverse("admin:reviewer_modelversion_retrain"), {"extras": "audio"}).url
        shares = {}
        training.retrain_run(ModelVersion.objects.get(state="queued").pk, shares.__setitem__)
        assert shares["Listening to the recordings"] < shares["Reading the calls"]
    hearing = Hearing.objects.get()
    assert (hearing.attempts, hearing.found.turns) == (1, {1: [(SPOKEN, 0.0)]})
    assert "It does not listen: too few" in admin_client.get(page).text
