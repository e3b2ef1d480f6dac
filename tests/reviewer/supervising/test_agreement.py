import random
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from reviewer.jobs import chores
from reviewer.models import Alert, Item, SecondReview, Tally
from reviewer.services.dashboard import tallies
from reviewer.services.dashboard.figures import Figures
from reviewer.services.retention import erasure
from reviewer.services.review import second_answers
from reviewer.services.supervision.work_alerts import is_careless
from tests.reviewer.supervising.helpers import DOUBTFUL, GOOD, arrive, review, review_twice


@pytest.fixture
def kim(model, make_user):
    return make_user("kim")


def figures():
    return Figures(None, timezone.localdate() - timedelta(days=9), timezone.localdate())


def named():
    chores.monitor()
    return list(Alert.objects.filter(kind="reviewer", resolved_at=None).values_list("subject", flat=True))


def test_an_undo_that_restores_a_colleagues_decision_is_not_a_decision(reviewer, kim, boss):
    review_twice(arrive(1, DOUBTFUL), (reviewer, DOUBTFUL), (kim, GOOD))
    second_answers.second_review_undo(SecondReview.objects.get(), kim)
    assert [(name, counts.decisions) for name, counts in figures().reviewers] == [("rita", 1)]
    listed = boss.get("/dashboard/rows/", {"figure": "decisions"}).context["page"]
    assert [decision.user for decision in listed] == [reviewer]


def test_agreement_is_counted_for_both_reviewers_and_for_the_field(reviewer, kim, boss):
    review_twice(arrive(6, DOUBTFUL), (reviewer, GOOD), (kim, GOOD))
    review_twice(arrive(2, DOUBTFUL), (reviewer, DOUBTFUL), (kim, GOOD))
    review_twice(arrive(fields={"reference_number": DOUBTFUL}), (reviewer, GOOD), (kim, DOUBTFUL))
    found = figures()
    assert (found.total.compared, found.total.agreed) == (9, 6)
    assert [(name, c.agreed, c.compared) for name, c in found.fields_compared] == [
        ("group_number", 6, 8),
        ("reference_number", 0, 1),
    ]
    assert [(name, c.compared, c.let_through, c.changed_by_other) for name, c in found.reviewers] == [
        ("rita", 9, 2, 8),
        ("kim", 9, 1, 7),
    ]
    assert boss.get("/dashboard/").text.count("29.9% to 92.5%") == 3
    report = boss.get("/dashboard/report/").text
    assert ("34.9% to 96.8%" in report, "kim" in report) == (True, False)


def test_the_alert_names_who_approves_on_either_side_until_a_ruling_clears_them(
    reviewer, kim, supervisor, boss
):
    disputed = review_twice(arrive(2, DOUBTFUL), (reviewer, DOUBTFUL), (kim, GOOD))
    assert named() == []
    disputed += review_twice(arrive(1, DOUBTFUL), (kim, GOOD), (reviewer, DOUBTFUL))
    assert named() == ["rita"]
    assert "rita approved 3 of the 3 values" in boss.get("/review/").text
    review(disputed[:2], supervisor, GOOD)
    assert named() == ["rita"]
    review(disputed[2:], supervisor, DOUBTFUL)
    assert named() == []


def test_confirming_a_null_is_approving_and_old_reviews_age_out(reviewer, kim):
    review_twice(arrive(3, None), (reviewer, None), (kim, GOOD))
    assert named() == ["rita"]
    SecondReview.objects.update(changed_at=F("changed_at") - timedelta(days=31))
    assert named() == []


@pytest.mark.parametrize(("share", "least", "most"), [(0.03, 0, 0.01), (0.5, 0.99, 1)])
def test_a_careful_reviewer_is_seldom_named_however_often_we_look(share, least, most):
    chance, limit = (
        random.Random(1),
        {n: next(k for k in range(n + 2) if k > n or is_careless(k, n)) for n in range(41)},
    )

    def is_named():
        let_through = 0
        return any((let_through := let_through + (chance.random() < share)) >= limit[n] for n in range(1, 41))

    assert least <= sum(is_named() for _ in range(2000)) / 2000 <= most


def test_an_undo_and_an_erasure_reach_the_counts_of_an_earlier_day(reviewer, kim, monkeypatch):
    monkeypatch.setattr(tallies, "SLACK", timedelta(0))
    undone, erased = review_twice(arrive(2, DOUBTFUL), (reviewer, GOOD), (kim, GOOD))
    assert figures().total.compared == 2
    second_answers.second_review_undo(SecondReview.objects.get(item=undone), kim)
    assert figures().total.compared == 1
    erasure.call_erase(erased.call)
    assert not Tally.objects.filter(compared__gt=0).exists()


def test_an_audit_under_dispute_counts_again_as_the_supervisor_rules(reviewer, kim, supervisor):
    disputed = review_twice(arrive(audit=True), (reviewer, GOOD), (kim, "XY1234"))
    assert figures().total.audited == 0
    review(disputed, supervisor, "XY1234")
    assert (figures().total.audited, figures().total.audit_errors) == (1, 1)


def test_a_supervisor_sends_back_what_one_reviewer_approved_for_their_own_clients(reviewer, kim, alder_boss):
    approved = arrive(2, DOUBTFUL)
    review([*approved, *arrive(1, DOUBTFUL, client="Birch")], reviewer)
    review(arrive(1, DOUBTFUL), reviewer, GOOD)
    review(arrive(1, DOUBTFUL), kim)
    url = "/dashboard/rows/?figure=decisions&by=reviewer&key=rita"
    assert "Send back 2 values" in alder_boss.get(url).text
    alder_boss.post("/dashboard/rows/?figure=decisions")
    for count in (2, 0):
        assert f"{count} values sent back" in alder_boss.post(url, follow=True).text
    assert list(Item.objects.queued().order_by("pk")) == approved
