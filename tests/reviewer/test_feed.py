import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import transaction

from reviewer.models import Call, Delivery, Item, Webhook
from reviewer.services.decisions import items_send_back
from reviewer.services.delivery.feed import feed_read
from tests.reviewer.data.helpers import in_thread
from tests.reviewer.factories import make_call, queue, store
from tests.reviewer.outside import settle


def test_each_settling_change_and_reopening_appears_once_as_it_was(api, reviewer):
    store(make_call("history", {"group_number": {"value": "A1", "gold": "A1"}}))
    [item] = queue(make_call())
    for value in ("AD0156", "AD0156", "8D0156"):
        settle(item, reviewer, value)
    items_send_back(Item.objects.filter(pk=item.pk), user=reviewer)
    settle(Item.objects.get(pk=item.pk), reviewer, None, reason="call_back")

    seen, cursor = [], ""
    while (page := api.get("/api/results", {"after": cursor, "limit": 3}).json())["results"]:
        seen, cursor = seen + page["results"], page["next"]
    assert page["next"] == cursor
    assert [(one["call"], one["status"], one["value"], one["reason"]) for one in seen] == [
        ("c1", "approved", "AD0156", None),
        ("c1", "corrected", "8D0156", None),
        ("c1", "needs_review", None, None),
        ("c1", "not_given", None, "call_back"),
    ]
    assert api.get("/api/results").json()["results"] == seen


@pytest.mark.parametrize("query", ["after=x", "after=-1", "after=" + "9" * 30, "limit=0"])
def test_a_bad_cursor_is_named(api, query):
    response = api.get(f"/api/results?{query}")
    assert (response.status_code, response.json()["detail"][:5]) == (422, query[:5])


def test_erasing_the_latest_call_leaves_a_cursor_good(form, reviewer):
    first, second = queue(make_call("a"), make_call("b"))
    settle(first, reviewer)
    _, cursor = feed_read(0, 10)
    Call.objects.filter(external_id="a").delete()
    settle(second, reviewer)
    assert [result["call"] for result in feed_read(cursor, 10)[0]] == ["b"]


def test_a_slow_transaction_is_not_skipped(transactional_db, form, reviewer):
    slow, quick = queue(make_call("slow"), make_call("quick"))
    written, may_commit = threading.Event(), threading.Event()

    @in_thread
    @transaction.atomic
    def dawdle():
        settle(slow, reviewer)
        written.set()
        may_commit.wait(10)

    with ThreadPoolExecutor() as pool:
        pool.submit(dawdle)
        assert written.wait(10)
        settle(quick, reviewer)
        before, cursor = feed_read(0, 10)
        may_commit.set()
    assert [result["call"] for result in before + feed_read(cursor, 10)[0]] == ["quick", "slow"]


def test_concurrent_readers_see_every_committed_row_once_and_in_the_same_order(
    transactional_db, form, reviewer
):
    items = queue(*(make_call(f"c{number}") for number in range(80)))
    finished = threading.Event()

    @in_thread
    def write(own):
        for item in own:
            for value in ("AD0156", "8D0156", "LOST"):
                with transaction.atomic():
                    settle(item, reviewer, value)
                    time.sleep(random.Random(item.pk).random() / 100)
                    transaction.set_rollback(value == "LOST")

    @in_thread
    def read(limit):
        seen, cursor = [], 0
        while True:
            last_round = finished.is_set()
            results, cursor = feed_read(cursor, limit)
            seen += [(result["call"], result["version"]) for result in results]
            if last_round and not results:
                return seen

    with ThreadPoolExecutor(10) as pool:
        readers = [pool.submit(read, limit) for limit in (3, 100)]
        try:
            list(pool.map(write, [items[start::8] for start in range(8)]))
        finally:
            finished.set()
    first, second = (reader.result() for reader in readers)
    assert first == second
    by_call = sorted(first, key=lambda row: int(row[0][1:]))
    assert by_call == [(f"c{number}", version) for number in range(80) for version in (1, 2)]


def test_the_feed_and_the_call_give_the_same_result_in_any_time_zone(api, reviewer, settings):
    settings.TIME_ZONE = "Asia/Kolkata"
    [item] = queue(make_call(metadata={"claim": 10**30, "notes": ["é", 0.1, None]}))
    settle(item, reviewer)
    assert api.get("/api/calls/c1").json()["results"] == api.get("/api/results").json()["results"]


def test_a_second_person_who_confirms_a_result_is_in_the_feed_and_a_repeat_is_not(api, reviewer, supervisor):
    Webhook.objects.create(name="crm", url="https://receiver.invalid/")
    (item,) = queue(make_call())
    for user in (reviewer, supervisor):
        settle(item, user)
        assert api.get("/api/results").json()["results"][-1:] == api.get("/api/calls/c1").json()["results"]
    settle(item, supervisor)
    results = api.get("/api/results").json()["results"]
    assert [one["decided_by"] for one in results] == [reviewer.username, supervisor.username]
    events = Delivery.objects.order_by("pk").values_list("event", flat=True)
    assert list(events) == ["call.settled", "result.changed"]
