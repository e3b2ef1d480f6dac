from datetime import timedelta

from django.utils import timezone

from reviewer.models import Decision, Item
from reviewer.services import demo
from reviewer.services.dashboard.figures import Figures
from reviewer.services.promise import audits
from tests.reviewer.factories import make_call
from tests.reviewer.supervising.helpers import DOUBTFUL, GOOD, arrive


def test_the_demo_dates_its_decisions_on_the_days_that_it_replays(model, supervisor):
    fields = {
        "group_number": {"value": GOOD, "gold": GOOD},
        "reference_number": {"value": DOUBTFUL, "gold": GOOD},
    }
    calls = [make_call(f"past-{day}", fields) for day in range(14)]
    for _ in range(2):  # as after an interruption
        demo._replay(calls, lambda stage, share: None)

    assert Decision.objects.count() == 28
    for decision in Decision.objects.select_related("item", "call"):
        assert decision.created_at == decision.item.decided_at
        assert timedelta(0) < decision.created_at - decision.call.arrived_at < timedelta(hours=1)
    now = timezone.now()
    assert audits.approved_since(now - timedelta(hours=36), supervisor).count() == 1
    days = Figures(supervisor, now.date() - timedelta(days=30), now.date()).days
    assert sum(counts.decisions == 1 for counts in days.values()) == 14
    assert Item.objects.get(pk=arrive()[0].pk).decided_at >= now
