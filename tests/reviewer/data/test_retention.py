"""The retention period."""

from datetime import timedelta

import pytest
from django.db import IntegrityError
from django.utils import timezone

from reviewer.models import Access, Call, Delivery, Installation, Item, Token, Webhook
from reviewer.services import clock
from reviewer.services.accounts.tokens import token_create
from reviewer.services.intake import importing
from reviewer.services.retention import erasure, expiry
from reviewer.services.supervision import alerts
from tests.reviewer.data.helpers import GOLD
from tests.reviewer.factories import make_call, queue, store
from tests.reviewer.outside import ApiClient, settle

pytestmark = pytest.mark.usefixtures("form")
SETTINGS = "/admin/reviewer/installation/1/change/"


def aged(days, items):
    arrived_at = timezone.now() - timedelta(days)
    Call.objects.filter(items__in=items).update(arrived_at=arrived_at)
    Item.objects.filter(pk__in=[item.pk for item in items]).update(arrived_at=arrived_at)
    return list(Item.objects.filter(pk__in=[item.pk for item in items]).order_by("pk"))


def survivors(days):
    Installation.objects.update(retention_days=days)
    expiry.retention_apply()
    return sorted(Call.objects.values_list("external_id", flat=True))


def save(client, days, **more):
    given = {
        "locale": "en-US",
        "precision": 99,
        "audit_rate": 5,
        "second_review_rate": 2,
        "retention_days": days,
        **more,
    }
    return client.post(SETTINGS, given).text, Installation.load().retention_days


def test_nothing_expires_until_a_period_is_set():
    aged(9000, store(make_call("old", GOLD)))
    assert (expiry.retention_apply(), Call.objects.count()) == (0, 1)


def test_old_calls_go_in_batches_are_logged_and_cannot_come_back(monkeypatch):
    monkeypatch.setattr(erasure, "BATCH_SIZE", 2)
    aged(30.01, store(*(make_call(f"old{n}", GOLD) for n in range(4))))
    aged(29.99, store(make_call("young", GOLD)))
    store(make_call("imported today", GOLD, started_at="2020-01-01T00:00:00Z"))
    assert survivors(30) == ["imported today", "young"]
    assert list(Access.objects.filter(kind="erase").values_list("via", "count")) == [("retention", 2)] * 2
    assert importing.calls_import([make_call("old0", GOLD)])[0].result == "erased"


def test_unfinished_work_is_kept_and_the_admins_are_told(reviewer):
    Webhook.objects.create(name="crm", url="https://receiver.invalid/", active=False)
    aged(40, store(make_call("unscored")) + queue(make_call("unreviewed")))
    delivered = {"delivered": "done", "undelivered": "waiting", "refused": "failed"}
    *early, late = aged(40, queue(*map(make_call, [*delivered, "settled today"])))
    with clock.replaying(timedelta(days=1)):
        for item in early:
            settle(item, reviewer)
    settle(late, reviewer)
    Call.objects.exclude(external_id="unscored").update(scan=0)
    for id, state in {**delivered, "settled today": "done"}.items():
        Delivery.objects.filter(call__external_id=id).update(state=state)
    assert survivors(30) == ["refused", "settled today", "undelivered", "unreviewed", "unscored"]
    alerts.alerts_update()
    assert (alerts.banners().filter(kind="retention").count(), expiry.calls_overdue(30).count()) == (1, 4)


@pytest.mark.parametrize("release", ["catches up", "is revoked", "may no longer read"])
def test_a_result_is_kept_until_each_follower_of_the_feed_has_it(reviewer, release):
    quick, slow, curious = (ApiClient(token_create(name)[1]) for name in ("quick", "slow", "curious"))
    slow.get("/api/results?after=0")
    with clock.replaying(timedelta(days=1)):
        for item in aged(40, queue(make_call("first"), make_call("second"))):
            settle(item, reviewer)
    Call.objects.update(scan=0)
    assert survivors(30) == ["first", "second"]

    def page(reader, after=""):
        return reader.get(f"/api/results?after={after}&limit=1").json()["next"]

    page(curious), page(quick, page(quick, page(quick)))
    last = page(slow, page(slow, 0))  # it may never have got this page
    assert survivors(30) == ["second"]
    alerts.alerts_update()
    assert "The token “slow” has yet to read" in alerts.banners().get(kind="retention").message
    if release == "catches up":
        page(slow, last)
    else:
        change = {"revoked_at": timezone.now()} if release == "is revoked" else {"scopes": ["ingest"]}
        Token.objects.filter(name="slow").update(**change)
    assert survivors(30) == []


def test_a_call_reopened_at_the_last_moment_is_kept(monkeypatch):
    aged(40, store(make_call("old", GOLD)))
    erase = erasure.calls_erase

    def late(*args, **options):
        Item.objects.update(status="needs_review")
        return erase(*args, **options)

    monkeypatch.setattr(erasure, "calls_erase", late)
    assert survivors(30) == ["old"]


def test_a_new_or_shorter_period_must_be_confirmed_with_its_cost(admin_client):
    aged(40, store(make_call("a", GOLD), make_call("b", GOLD)) + queue(make_call("waiting")))
    page, days = save(admin_client, 36)
    assert ("This erases 2 calls now" in page, "1 more will go" in page, days) == (True, True, None)
    assert save(admin_client, 30, confirm_retention=36)[1] is None
    assert save(admin_client, 36, confirm_retention=36)[1] == 36
    assert [save(admin_client, days)[1] for days in (36, 365, 364, "")] == [36, 365, 365, None]


@pytest.mark.parametrize("days", [0, 6, -1, 10**6, "1.5"])
def test_a_slip_is_refused_even_if_confirmed(admin_client, days):
    page, stored = save(admin_client, days, confirm_retention=days)
    assert ("errorlist" in page, stored) == (True, None)


def test_the_database_refuses_a_brief_period_too():
    with pytest.raises(IntegrityError):
        Installation.objects.update(retention_days=1)
