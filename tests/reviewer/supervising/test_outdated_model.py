"""An upgrade that changes the engine's policy: the active model only suggests, and the app retrains."""

import pytest

from reviewer import engine
from reviewer.jobs import chores
from reviewer.models import Access, Alert, Call, ModelVersion
from reviewer.services.scoring import training
from tests.reviewer.factories import make_call, store


@pytest.fixture
def outdated(form):
    store(make_call("history", {"group_number": {"value": "AD0156", "gold": "AD0156"}}))
    return ModelVersion.objects.create(precision=0.99, state="ready", active=True, certified=True, policy=0)


def states():
    return list(ModelVersion.objects.order_by("pk").values_list("state", flat=True))


def test_the_app_retrains_once_and_says_so_until_that_is_done(outdated, admin_client):
    for _ in range(2):
        chores.monitor()
    assert states() == ["ready", "queued"]
    assert "The app retrains by itself" in admin_client.get("/dashboard/").text
    assert Access.objects.get(via="automatic").detail.endswith(f"model {outdated.pk} is outdated")

    training.retrain_run(ModelVersion.objects.get(state="queued").pk)
    chores.monitor()
    assert (states(), ModelVersion.current().outdated) == (["ready", "ready"], False)
    assert not Alert.objects.filter(resolved_at=None).exists()

    training.model_activate(outdated)
    chores.monitor()
    assert states() == ["ready", "ready", "queued"]


def test_a_failed_retrain_is_reported_and_not_repeated(outdated, monkeypatch):
    monkeypatch.setattr(engine, "train", lambda *args, **options: 1 / 0)
    chores.monitor()
    training.retrain_run(ModelVersion.objects.get(state="queued").pk)
    chores.monitor()
    assert states() == ["ready", "failed"]
    assert set(Alert.objects.values_list("kind", flat=True)) == {"outdated", "retrain"}


def test_nothing_is_tried_without_gold_values(outdated):
    Call.objects.all().delete()
    chores.monitor()
    assert states() == ["ready"]


def test_calls_that_arrive_meanwhile_may_certify_the_next_model(outdated):
    (item,) = store(make_call("new"))
    assert item.call.fairness == "no_approvals"
