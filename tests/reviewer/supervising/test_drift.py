"""The whole safety loop, with the real engine."""

import random

from reviewer.jobs import chores
from reviewer.models import Installation, Item, ModelVersion
from reviewer.services.intake import importing
from reviewer.services.promise import approval
from reviewer.services.scoring import scorer, training
from tests.reviewer.factories import make_call, store
from tests.reviewer.supervising.helpers import review


def test_when_the_calls_drift_approval_stops_until_later_calls_certify_a_model(form, reviewer, monkeypatch):
    rng = random.Random(1)
    monkeypatch.setattr(importing, "LOTTERY", rng)

    def work(number, misheard=0.0):
        """Score some calls and review what is left. A misheard one looks flawless, so no model can tell."""
        truth, calls = {}, []
        for _ in range(number):
            id, (heard, other, meant) = f"c{rng.random()}", (f"AB{rng.randrange(10**6):06}" for _ in range(3))
            live = other if rng.random() < 0.1 else heard
            truth[id] = meant if rng.random() < misheard else heard
            calls.append(make_call(id, {"group_number": live}, said=f"It is {' '.join(heard)}"))
        store(*calls)
        scorer.score_all()
        for item in Item.objects.queued().select_related("call"):
            review([item], reviewer, truth[item.call.external_id])
        chores.monitor()
        return Item.objects.filter(call__external_id__in=truth, status="auto_approved").count() / number

    def retrain():
        training.retrain_run(training.retrain_request(precision=0.9).pk)
        return ModelVersion.current().certified

    assert work(200) == 0
    assert retrain()
    Installation.objects.update(audit_rate=0.5)
    assert work(50) > 0.2
    assert not approval.current_pause()

    work(50, misheard=0.8)
    assert approval.current_pause()
    assert not retrain()  # the good calls from before the pause no longer count
    assert work(300) == 0

    assert retrain()
    assert not approval.current_pause()
    assert work(50) > 0.2
