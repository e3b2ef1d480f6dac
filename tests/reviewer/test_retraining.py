"""Scoring and retraining with the real engine."""

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from autoreview.schema.errors import InputError
from reviewer import engine
from reviewer.jobs import chores
from reviewer.models import Call, Installation, Item, ModelFile, ModelVersion, Status
from reviewer.services.decisions import Change, items_change
from reviewer.services.scoring import claims, scorer, training
from tests.reviewer.factories import FORM, make_call, store

pytestmark = pytest.mark.usefixtures("form")
CORRECTED = {"group_number": {"value": "8D0156", "gold": "AD0156"}}


@pytest.fixture
def history(form):
    return store(make_call("old", CORRECTED), fair=True)


def retrain():
    call_command("retrain", "--wait")
    return ModelVersion.current()


def test_with_no_model_everything_goes_to_review_with_suggestions():
    store(make_call(fields={"group_number": "AD0157"}), make_call("bare", {}))
    scorer.score_all()
    assert list(Item.objects.order_by("pk").values_list("field", "live_value", "status", "suggestion")) == [
        ("group_number", "AD0157", "needs_review", "AD0156"),
        ("group_number", None, "needs_review", "AD0156"),
    ]


def test_a_call_that_crashes_the_search_for_its_fields_goes_to_review_with_all_of_them(monkeypatch):
    monkeypatch.setattr(engine, "asked_fields", lambda call, form: 1 / 0)
    store(make_call("bare", {}), make_call())
    scorer.score_all()
    waiting = Item.objects.queued().order_by("pk").values_list("call__external_id", "field")
    assert list(waiting) == [("c1", "group_number"), *(("bare", name) for name in FORM.fields)]
    assert not claims.calls_unscored().exists()


def test_with_no_worker_waiting_trains_rescans_and_says_that_nothing_is_certified(history, capsys):
    (waiting,) = store(make_call())
    call_command("retrain", "--wait", "--precision", "0.98")
    version = ModelVersion.current()
    assert "Nothing is certified at 98% precision" in capsys.readouterr().out
    assert (version.label_count, version.file.trained_on) == (1, [history[0].call_id])
    assert Installation.load().precision == 0.98
    waiting.refresh_from_db()
    assert (waiting.status, waiting.model) == (Status.NEEDS_REVIEW, version)


def test_the_engine_gets_only_peoples_values_and_is_told_which_calls_are_fair(history, monkeypatch, capsys):
    (approved,) = store(make_call("approved"))
    items_change([Change(approved, Status.AUTO_APPROVED, "AD0156")], source="model")
    store(make_call("picked", CORRECTED))
    seen, train = {}, engine.train

    def spy(calls, form, **options):
        seen.update(options, calls=list(calls))
        return train(seen["calls"], form, **options)

    monkeypatch.setattr(engine, "train", spy)
    retrain()
    labelled = [(call.id, call.fields["group_number"].reviewed) for call in seen["calls"]]
    assert labelled == [("old", True), ("approved", False), ("picked", True)]
    assert seen["fair"] == {"old", "approved"}
    assert "without --fair" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "cause"), [([], "nothing to learn"), (["--precision", "99"], "such as 0.99")]
)
def test_a_retrain_that_cannot_work_is_refused_at_once(arguments, cause):
    with pytest.raises(CommandError, match=cause):
        call_command("retrain", *arguments)
    assert not ModelVersion.objects.exists()


def test_asking_twice_queues_one_retrain_which_runs_once(history):
    version = training.retrain_request()
    assert training.retrain_request() == version
    assert [training.retrain_run(version.pk) for _ in range(2)] == [True, False]


def test_a_retrain_that_crashes_leaves_the_active_model_and_quotes_no_value(history, monkeypatch):
    active = retrain()
    monkeypatch.setattr(engine, "train", lambda *args, **options: int("AD0156"))
    with pytest.raises(CommandError, match="ValueError") as failure:
        retrain()
    assert "AD0156" not in str(failure.value)
    assert ModelVersion.current() == active


def test_the_sweep_fails_a_retrain_only_once_its_process_is_gone():
    version = ModelVersion.objects.create(precision=0.99, state="training")
    trainer = connection.copy()
    trainer.cursor().execute("SELECT pg_advisory_lock(%s, %s)", training.TRAINING_LOCK)
    chores.sweep_scoring()
    assert ModelVersion.objects.get().state == "training"
    trainer.cursor().execute("SELECT pg_advisory_unlock_all()")  # what Postgres does when it dies
    trainer.close()
    chores.sweep_scoring()
    assert ModelVersion.objects.get().state == "failed"
    with pytest.raises(InputError):
        training.model_activate(version)


def test_a_model_that_cannot_be_opened_approves_nothing_and_stops_nothing(history):
    retrain()
    ModelFile.objects.update(content='{"format_version": 999}')
    scorer._model.cache_clear()
    (item,) = store(make_call())
    scorer.score_all()
    item.refresh_from_db()
    assert (item.status, item.suggestion) == (Status.NEEDS_REVIEW, "AD0156")
    assert Call.objects.get(pk=item.call_id).attempts == 0
