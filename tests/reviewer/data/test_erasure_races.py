"""Erasure in the middle of other work."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from reviewer.jobs import tasks
from reviewer.models import (
    Call,
    DecisionText,
    Delivery,
    DeliveryAttempt,
    ErasedCall,
    FeedEntry,
    Item,
    Status,
    Webhook,
)
from reviewer.services.accounts.tokens import token_create
from reviewer.services.dashboard import tallies
from reviewer.services.delivery import feed, webhooks
from reviewer.services.intake import importing
from reviewer.services.retention import erasure
from reviewer.services.review import queue, reviewing, undoing
from reviewer.services.scoring import scorer
from tests.reviewer.data.helpers import erase, in_thread
from tests.reviewer.factories import make_call, store
from tests.reviewer.factories import queue as enqueue
from tests.reviewer.outside import ApiClient, settle

pytestmark = pytest.mark.usefixtures("form")


def test_a_call_erased_while_it_is_scored_holds_up_no_other(monkeypatch):
    store(make_call("gone"), make_call("bare", {}), make_call("kept"))
    check = scorer._check

    def interrupted(*args):
        erase("gone")
        erase("bare")
        return check(*args)

    monkeypatch.setattr(scorer, "_check", interrupted)
    scorer.score_all()
    assert list(Item.objects.values_list("call__external_id", "status")) == [("kept", Status.NEEDS_REVIEW)]


def test_a_decision_on_a_call_just_erased_is_not_saved(form, reviewer):
    (item,) = enqueue(make_call())
    settle(item, reviewer)
    erase("c1")
    with pytest.raises(reviewing.Stale):
        reviewing.item_settle(reviewing.Sighting(item, item.version, reviewer), "8D0156", form)
    assert (DecisionText.objects.count(), FeedEntry.objects.count()) == (0, 0)


def test_a_call_erased_while_it_is_delivered_holds_up_no_other(serve, reviewer, monkeypatch):
    Webhook.objects.create(name="crm", url=serve().url, allow_private=True)
    for item in enqueue(make_call("gone"), make_call("kept")):
        settle(item, reviewer)
    record = webhooks._record
    monkeypatch.setattr(webhooks, "_record", lambda *args: (erase("gone"), record(*args)))
    webhooks.deliveries_send()
    assert DeliveryAttempt.objects.get().delivery == Delivery.objects.get(state="done")


def test_erasure_gives_way_to_whoever_locks_in_the_other_order(transactional_db, monkeypatch):
    (item,) = enqueue(make_call())
    gave_way, attempt = threading.Event(), erasure._erase

    def watched(*args):
        try:
            return attempt(*args)
        finally:
            gave_way.set()

    monkeypatch.setattr(erasure, "_erase", watched)
    with ThreadPoolExecutor() as pool, transaction.atomic():
        Item.objects.update(touched=True)
        erasing = pool.submit(in_thread(erase), "c1")
        assert gave_way.wait(30)
        assert Call.objects.lock() == [item.call]
    assert erasing.result()
    assert not Item.objects.exists()


def test_a_call_that_stays_locked_is_reported_and_left_whole(transactional_db, admin_client, monkeypatch):
    (item,) = enqueue(make_call())
    monkeypatch.setattr(erasure, "PATIENCE_S", 0)
    holder = connection.copy()
    holder.cursor().execute("BEGIN; SELECT FROM reviewer_item FOR UPDATE")
    response = ApiClient(token_create("privacy", ["erase"])[1]).delete("/api/calls/c1")
    page = admin_client.post(f"/calls/{item.call_id}/erase/", follow=True).text
    holder.close()
    assert (response.status_code, "it was not erased" in page) == (503, True)
    assert (Item.objects.get().call.transcript.turns != [], ErasedCall.objects.count()) == (True, 0)


def test_everything_at_once_breaks_nothing_and_revives_nothing(transactional_db, form, serve, make_user):
    Webhook.objects.create(name="crm", url=serve().url, allow_private=True)
    calls = [make_call(f"c{n}", {"group_number": "AD0156", "reference_number": "A1"}) for n in range(20)]
    doomed = [call.id for call in random.Random(0).sample(calls, 14)]
    enqueue(*calls)
    finished = threading.Event()

    def review(user):
        if item := queue.item_next(queue.QueueFilter(user)):
            try:
                decision = reviewing.item_settle(reviewing.Sighting(item, item.version, user), "8D0156", form)
            except reviewing.Stale:
                return
            if decision.pk % 2:
                undoing.decision_undo(decision.pk, user)

    @in_thread
    def repeat(work):
        work()
        while not finished.wait(0.02):
            work()

    rita, rolf = make_user("rita"), make_user("rolf")
    works = [
        *(lambda: review(rita), lambda: review(rolf), lambda: importing.calls_import(calls[::3])),
        *(lambda: (scorer.calls_rescan(), scorer.score_batch()), lambda: feed.feed_read(0, 100)),
        *(tasks.deliver, tallies.tallies_refresh),
    ]
    with ThreadPoolExecutor(len(works) + 2) as pool:
        others = [pool.submit(repeat, work) for work in works]
        try:
            assert all(pool.map(in_thread(lambda ids: all(map(erase, ids))), [doomed[::2], doomed[1::2]]))
        finally:
            finished.set()
    assert [other.result() for other in others] == [None] * len(works)
    assert set(Call.objects.values_list("external_id", flat=True)) == {call.id for call in calls} - set(
        doomed
    )
    assert (Item.objects.count(), ErasedCall.objects.count()) == (12, 14)
