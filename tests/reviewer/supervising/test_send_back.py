from datetime import timedelta

import pytest
from django.utils import timezone

from reviewer.models import Decision, Item
from reviewer.services.scoring import scorer
from tests.reviewer.supervising.helpers import DOUBTFUL, activate_model, arrive, review

URL = "/approval/send-back/"


@pytest.fixture
def since():
    return {"since": f"{timezone.localtime() - timedelta(hours=1):%Y-%m-%dT%H:%M}"}


def waiting():
    return list(Item.objects.queued().order_by("pk"))


def test_only_values_auto_approved_since_then_go_back(model, boss, supervisor, since):
    (old,), recent = arrive(), arrive(2)
    Item.objects.filter(pk=old.pk).update(decided_at=timezone.now() - timedelta(hours=2))
    review(arrive(value=DOUBTFUL), supervisor)

    assert "2 values would go back" in boss.get(f"{URL}count/", since).text
    assert "2 values sent back" in boss.post(URL, since, follow=True).text
    assert waiting() == recent
    assert Decision.objects.filter(action="send_back", user=supervisor).count() == 2
    assert "0 values sent back" in boss.post(URL, since, follow=True).text


def test_no_later_model_approves_them_again(model, boss, since):
    items = arrive()
    boss.post(URL, since)
    activate_model()
    scorer.score_all()
    assert waiting() == items


def test_it_can_be_narrowed(model, boss, since):
    _, wanted = arrive(), arrive(payer="Summit")
    boss.post(URL, since | {"payer": "Summit"})
    assert waiting() == wanted


def test_a_limited_supervisor_reaches_only_their_clients(model, alder_boss, since):
    own, _ = arrive(), arrive(client="Birch")
    alder_boss.post(URL, since)
    assert waiting() == own


@pytest.mark.parametrize("data", [{}, {"since": "yesterday"}])
def test_without_a_time_nothing_goes_back(model, boss, data):
    arrive()
    assert "Auto-approved since: " in boss.post(URL, data, follow=True).text
    assert not waiting()


@pytest.mark.parametrize(
    ("scope", "said"), [("field", "No field is named"), ("payer", "spelling"), ("client", "spelling")]
)
def test_an_unknown_name_is_pointed_out(model, boss, since, scope, said):
    arrive()
    assert said in boss.post(URL, since | {scope: "Group number"}, follow=True).text
    assert not waiting()
