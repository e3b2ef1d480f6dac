"""Models that learned from an erased call."""

import pytest
from django.core.management import call_command

from reviewer import engine
from reviewer.models import ModelFile, ModelVersion, Status
from reviewer.services.promise import approval
from reviewer.services.scoring import scorer
from reviewer.services.supervision import alerts
from tests.reviewer.data.helpers import GOLD, erase, retrain
from tests.reviewer.factories import make_call, store

PAGE = "/admin/reviewer/modelversion/"


@pytest.fixture
def clean(form):
    """A model from before the call "gone" arrived."""
    store(make_call("kept", GOLD), fair=True)
    version = retrain()
    store(make_call("gone", GOLD), fair=True)
    return version


def states():
    files = set(ModelFile.objects.values_list("pk", flat=True))
    assert files == set(ModelVersion.objects.filter(state="ready").values_list("pk", flat=True))
    return ["active" if version.active else version.state for version in ModelVersion.objects.order_by("pk")]


def notices():
    alerts.alerts_update()
    return [alert.subject for alert in alerts.banners().filter(kind="retire")]


def test_the_next_retrain_retires_those_that_learned_from_it(clean, admin_client, capsys):
    older, active = retrain(), retrain()
    call_command("erase_calls", "gone")
    assert f"Models {older.pk}, {active.pk} learned from calls since erased" in capsys.readouterr().out
    assert (states(), notices()) == (["ready", "ready", "active"], [str(active.pk)])
    assert admin_client.get(PAGE).text.count("Holds erased calls") == 2
    retrain()
    assert (states(), notices()) == (["ready", "retired", "retired", "active"], [])
    page = admin_client.post(f"{PAGE}{active.pk}/activate/", follow=True).text
    assert "is retired and its file is deleted, so it cannot be activated" in page
    assert "Roll back to this model" not in page
    assert states()[-1] == "active"


def test_a_retrain_that_fails_retires_all_but_the_active_one(clean, monkeypatch):
    _, active = retrain(), retrain()
    erase("gone")
    monkeypatch.setattr(engine, "train", lambda *args, **options: 1 / 0)
    retrain()
    assert (states(), notices()) == (["ready", "retired", "active", "failed"], [str(active.pk)])


@pytest.mark.parametrize("once_read", [False, True])
def test_a_call_erased_during_a_retrain_makes_another_due(clean, monkeypatch, once_read):
    train = engine.train

    def interrupted(calls, *args, **options):
        calls = list(calls) if once_read else calls
        erase("gone")
        return train(calls, *args, **options)

    with monkeypatch.context() as patch:
        patch.setattr(engine, "train", interrupted)
        version = retrain()
    assert (states(), notices()) == (["ready", "active"], [str(version.pk)])
    assert "gone" not in str(version.certificate_json)
    retrain()
    assert (states(), notices()) == (["ready", "retired", "active"], [])


def test_an_admin_can_retire_one_at_once_but_no_other(clean, admin_client):
    active = retrain()
    erase("gone")
    assert "left as it is" in admin_client.post(f"{PAGE}{clean.pk}/retire/", follow=True).text
    assert "sends every value to review" in admin_client.get(f"{PAGE}{active.pk}/change/").text
    assert admin_client.get(f"{PAGE}{active.pk}/retire/").status_code == 405
    admin_client.post(f"{PAGE}{active.pk}/retire/")
    assert (states(), notices(), approval.describe_state().name) == (["ready", "retired"], [], "No model")
    (item,) = store(make_call("new"))
    scorer.score_all()
    item.refresh_from_db()
    assert (item.status, item.model) == (Status.NEEDS_REVIEW, None)
