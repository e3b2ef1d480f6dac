from datetime import timedelta
from pathlib import Path

from django.db.models import F

from reviewer.jobs import chores
from reviewer.models import Alert, Installation, ModelVersion
from reviewer.services.supervision import alerts
from tests.reviewer.supervising.helpers import DOUBTFUL, arrive, review

REWORDED = [{"speaker": "bot", "text": "Which group is it?"}, {"speaker": "human", "text": "A D 0156"}]


def open_alerts():
    alerts.alerts_update()
    return list(Alert.objects.filter(resolved_at=None).values_list("kind", "subject"))


def test_steady_calls_raise_nothing(model):
    for _ in range(3):
        arrive(80), arrive(20, DOUBTFUL)
        assert open_alerts() == []


def test_a_trigger_that_stops_matching_is_reported_until_it_matches_again(model):
    arrive(30, turns=REWORDED)
    assert open_alerts() == [("trigger", "group_number")]
    arrive(100)
    assert open_alerts() == [("trigger", "group_number")]  # it lingers, so that it cannot flap
    Alert.objects.update(raised_at=F("raised_at") - timedelta(hours=2))
    assert open_alerts() == []


def test_so_is_one_in_calls_that_come_without_fields(model):
    arrive(100, fields={})
    assert open_alerts() == []
    arrive(100, fields={}, turns=REWORDED)
    assert open_alerts() == [("trigger", "group_number")]


def test_a_jump_in_the_flag_rate_is_reported_once_and_can_be_dismissed(model, admin_client):
    arrive(20, DOUBTFUL), arrive(180), arrive(50), arrive(50, DOUBTFUL)
    assert open_alerts() == open_alerts() == [("flag_rate", "")]
    assert "flagged 50% of recent values, up from 10%" in admin_client.get("/admin/").text

    admin_client.post(f"/alerts/{Alert.objects.get().pk}/dismiss/")
    assert open_alerts() == [("flag_rate", "")]
    assert "flagged 50%" not in admin_client.get("/admin/").text


def test_reviewers_see_no_banner_and_supervisors_dismiss_none(model, client, reviewer, supervisor):
    alert = Alert.objects.create(kind="flag_rate", message="Up it went.")
    client.force_login(reviewer)
    assert "Up it went" not in client.get("/review/").text
    client.force_login(supervisor)
    assert "Up it went" in client.get("/review/").text
    assert client.post(f"/alerts/{alert.pk}/dismiss/").status_code == 403


def test_a_failed_retrain_is_reported(model):
    failed = ModelVersion.objects.create(state="failed", precision=0.99, finished_at=model.finished_at)
    assert open_alerts() == [("retrain", str(failed.pk))]


def test_retraining_runs_by_itself_after_enough_new_labels(model, reviewer):
    def queued():
        chores.monitor()
        return ModelVersion.objects.filter(state="queued").count()

    items = arrive(5, DOUBTFUL)
    review(items[:2], reviewer)
    assert queued() == 0  # until it is asked for
    Installation.objects.update(retrain_after_labels=3)
    assert queued() == 0
    review(items[2:3], reviewer)
    assert queued() == queued() == 1

    ModelVersion.objects.filter(state="queued").update(state="failed")
    assert queued() == 0  # a failure waits for more labels


def test_the_manual_lists_every_kind_of_alert():
    manual = (Path(__file__).parents[3] / "docs/supervising.md").read_text(encoding="utf-8")
    assert [label for label in Alert.Kind.labels if f"| {label} |" not in manual] == []
