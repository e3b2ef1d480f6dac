from datetime import timedelta

import pytest
from django.core import mail
from django.db.models import F
from django.utils import timezone
from django.utils.html import strip_tags

from reviewer.jobs import chores
from reviewer.models import Alert, Call, DueTime, Installation, Item, User
from reviewer.services import clock
from reviewer.services.intake import importing
from reviewer.templatetags.dashboard import duration, hours
from tests.reviewer.desk import started
from tests.reviewer.factories import make_call, queue, store
from tests.reviewer.supervising.helpers import DOUBTFUL, age, arrive, review

HOUR = timedelta(hours=1)
ADD = "/admin/reviewer/duetime/add/"


def allowed():
    """By call, the hours from its arrival until its values are due."""
    rows = Item.objects.values_list("call__external_id", F("due_at") - F("arrived_at"))
    return {name: left and round(left / HOUR, 1) for name, left in rows}


def text_of(page):
    return " ".join(strip_tags(page.text).split())


def test_a_call_without_a_due_time_takes_its_clients(form, client, reviewer):
    DueTime.objects.bulk_create([DueTime(client="Alder", hours=4), DueTime(client="", hours=48)])
    calls = [
        make_call("other", client="Birch"),
        make_call("own", due_at=timezone.now() + 9 * HOUR),
        make_call("usual"),
    ]
    queue(*calls)
    assert allowed() == {"other": 48, "own": 9, "usual": 4}
    assert {outcome.result for outcome in importing.calls_import(calls)} == {"unchanged"}
    client.force_login(reviewer)
    heading = started(client)["sheet"]["call"]
    assert (heading["id"], heading["due"].split()) == ("usual", ["Due", "3", "hours", "from", "now"])


def test_it_follows_the_call_through_its_changes(form):
    DueTime.objects.create(client="Alder", hours=4)
    for call, hours_left in [
        (make_call(client=""), None),
        (make_call(), 4),
        (make_call(fields={"agent_name": "Ann"}), 4),
        (make_call(due_at=timezone.now() + HOUR), 1),
        (make_call(due_at=None, revision=2), 4),
        (make_call(client="Birch", revision=3), None),
    ]:
        store(call)
        assert (allowed(), Item.objects.values("due_at").distinct().count()) == ({"c1": hours_left}, 1)


def test_an_admins_change_reaches_the_calls_that_wait(form, admin_client):
    queue(
        make_call("waiting"),
        make_call("own", due_at=timezone.now() + HOUR),
        make_call("other", client="Birch"),
    )
    admin_client.post(ADD, {"client": "Alder", "hours": "2.5"})
    assert allowed() == {"waiting": 2.5, "own": 1, "other": None}
    assert "already exists" in admin_client.post(ADD, {"client": "Alder", "hours": "3"}).text
    admin_client.post(f"/admin/reviewer/duetime/{DueTime.objects.get().pk}/delete/", {"post": "yes"})
    assert allowed() == {"waiting": None, "own": 1, "other": None}
    assert (
        "No call so far is for" in admin_client.post(ADD, {"client": "alder", "hours": 1}, follow=True).text
    )
    for bad in ("0", "-1", "nan", "1e9", ""):
        assert "errorlist" in admin_client.post(ADD, {"client": "Birch", "hours": bad}).text


def test_overdue_and_soon_due_values_are_those_still_open(model, reviewer, alder_boss):
    now = timezone.now()
    for left in (-3, -1, 1, 5):
        arrive(1, DOUBTFUL, due_at=now + left * HOUR)
    arrive(1, due_at=now - 9 * HOUR), arrive(1, DOUBTFUL, due_at=now - 9 * HOUR, client="Birch")
    store(make_call("unscored", due_at=now - HOUR))
    age(40)
    assert "Overdue now 3 1 due in the next 4 h Up to 3 hours late" in text_of(alder_boss.get("/dashboard/"))


def test_overdue_work_raises_an_alert_and_at_most_one_email_an_hour(model, admin_user):
    def open_alerts():
        chores.monitor()
        return list(Alert.objects.filter(resolved_at=None).values_list("kind", flat=True))

    User.objects.update(email="ada@example.org")
    arrive(1, DOUBTFUL, due_at=timezone.now() + HOUR)
    assert open_alerts() == []
    late = arrive(2, DOUBTFUL, due_at=timezone.now())
    assert (open_alerts(), "2 values were still open" in mail.outbox[0].body) == (["overdue"], True)
    review(late, admin_user)
    assert open_alerts() == []
    arrive(1, DOUBTFUL, due_at=timezone.now())
    assert (open_alerts(), len(mail.outbox)) == (["overdue"], 1)
    Alert.objects.update(emailed_at=F("emailed_at") - HOUR)
    assert (open_alerts(), len(mail.outbox)) == (["overdue"], 2)


def test_time_from_arrival_to_settled(model, reviewer, boss):
    with clock.replaying(timedelta(0)):
        arrive(6), arrive(5, DOUBTFUL)
    age(2)
    Item.objects.filter(source="model").update(decided_at=F("arrived_at") + timedelta(seconds=5))
    waiting = list(Item.objects.queued())
    for items, delay in [(waiting[:3], HOUR / 3), (waiting[3:4], 5 * HOUR)]:
        with clock.replaying(delay):
            review(items, reviewer)
    page = boss.get("/dashboard/")
    expected = (
        "36 min The mean of 10 values; 1.5 h for the 4 that people settled. Half within 10 s, 95% within 8 h."
    )
    assert expected in text_of(page)
    assert [int(count) for _, (count,) in page.context["plots"][3].rows] == [6, 0, 3, 0, 1, 0, 0]


def test_reviewer_hours_for_the_queue_and_a_usual_day(model, reviewer, boss):
    arrive(40, DOUBTFUL)
    assert "Estimated once somebody has used the review screen" in boss.get("/dashboard/").text
    for count in (10, 4):
        age(1)
        review(arrive(count, DOUBTFUL), reviewer, duration_s=100), arrive(7)
    age(1)
    arrive(2, DOUBTFUL)
    Installation.objects.update(second_review_rate=0.2)
    assert "1.4 h For the queue. A usual day needs 20 min, for 10 values" in text_of(boss.get("/dashboard/"))
    assert "for 10 values of the period's 56" in text_of(boss.get("/dashboard/"))
    day = Call.objects.earliest("arrived_at").arrived_at.date()  # on which nobody reviewed
    assert "1.4 h For the queue. A usual day needs 1.3 h" in text_of(
        boss.get("/dashboard/", {"start": day, "end": day})
    )


@pytest.mark.parametrize(
    ("seconds", "elapsed", "worked"),
    [
        (None, "–", "–"),
        (0, "0 s", "0 s"),
        (90, "1.5 min", "1.5 min"),
        (86_400, "24 h", "24.0 h"),
        (4e6, "46.3 days", "1,111.1 h"),
    ],
)
def test_times_in_words(seconds, elapsed, worked):
    assert (duration(seconds), hours(seconds)) == (elapsed, worked)
