"""Rolling back undoes a mistaken target, for the retrains to come as well."""

import pytest

from reviewer import engine
from reviewer.models import Installation, ModelVersion
from reviewer.services.scoring import auto_retrain, training
from tests.reviewer.supervising.helpers import DOUBTFUL, arrive, review


@pytest.fixture
def lax(model, reviewer):
    """A queued retrain, at a target that was typed by mistake."""
    review(arrive(value=DOUBTFUL), reviewer)
    return training.retrain_request(precision=0.9)


def test_the_next_automatic_retrain_has_the_target_of_the_model_rolled_back_to(
    model, lax, reviewer, admin_client
):
    training.retrain_run(lax.pk)
    assert ModelVersion.current() == lax
    page = admin_client.post(f"/admin/reviewer/modelversion/{model.pk}/activate/", follow=True).text
    assert "precision target is 99%" in page
    Installation.objects.update(retrain_after_labels=1)
    review(arrive(value=DOUBTFUL), reviewer)
    auto_retrain.retrain_if_due()
    assert ModelVersion.objects.get(state="queued").precision == 0.99


def test_a_retrain_that_is_queued_takes_that_target_too(model, lax):
    training.model_activate(model)
    training.retrain_run(lax.pk)
    assert ModelVersion.current().certificate.target == 0.99


def test_a_retrain_that_is_running_with_the_mistaken_target_is_abandoned(model, lax, monkeypatch):
    train = engine.train

    def roll_back_meanwhile(*args, **options):
        training.model_activate(model)
        return train(*args, **options)

    monkeypatch.setattr(engine, "train", roll_back_meanwhile)
    training.retrain_run(lax.pk)
    lax.refresh_from_db()
    assert (ModelVersion.current(), lax.state) == (model, "failed")
    assert "abandoned" in lax.error


def test_a_retrain_that_ends_leaves_a_target_that_was_set_meanwhile(lax):
    Installation.objects.update(precision=0.995)
    training.retrain_run(lax.pk)
    assert (ModelVersion.current(), Installation.load().precision) == (lax, 0.995)
