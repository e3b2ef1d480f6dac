from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection
from django.utils import timezone

from reviewer.models import Decision, Item, Reason
from reviewer.services.review import reviewing
from reviewer.services.review.leases import call_lease, leases_release
from reviewer.services.review.queue import QueueFilter, item_next, item_skip
from tests.reviewer.factories import make_call, queue

pytestmark = pytest.mark.usefixtures("form")
TWO_FIELDS = {"agent_name": "Kim", "group_number": "AD0156"}


def work_through(scope):
    done = []
    while item := item_next(scope):
        reviewing.item_mark_not_given(reviewing.Sighting(item, item.version, scope.user), Reason.NOT_SAID)
        done.append(item)
    return done


def test_the_order_is_priority_then_due_time_then_arrival_and_never_the_score(reviewer):
    queue(
        make_call("first"),
        make_call("second"),
        make_call("due later", due_at="2026-02-02T00:00:00Z"),
        make_call("due sooner", due_at="2026-02-01T00:00:00Z"),
        make_call("urgent", priority=1),
    )
    Item.objects.filter(call__external_id="second").update(probability=0.01)
    order = [item.call.external_id for item in work_through(QueueFilter(reviewer))]
    assert order == ["urgent", "due sooner", "due later", "first", "second"]


def test_a_calls_fields_stay_together(reviewer, supervisor):
    name, number, other = queue(make_call("c1", TWO_FIELDS), make_call("c2"))
    assert item_next(QueueFilter(reviewer)) == name
    assert item_next(QueueFilter(supervisor)) == other
    (urgent,) = queue(make_call("c3", priority=9))
    assert work_through(QueueFilter(reviewer)) == [name, number, urgent]


def test_a_lease_runs_out(reviewer, supervisor):
    (item,) = queue(make_call())
    assert item_next(QueueFilter(reviewer)) == item
    assert item_next(QueueFilter(supervisor)) is None
    assert not call_lease(item.call_id, supervisor)
    Item.objects.update(leased_until=timezone.now())
    assert item_next(QueueFilter(supervisor)) == item
    assert item_next(QueueFilter(reviewer)) is None


@pytest.mark.parametrize("only", [{"field": "agent_name"}, {"payer": "Summit"}, {"client": "Birch"}])
def test_another_filter_leaves_the_call_in_the_first_tab_leased(reviewer, supervisor, only):
    plain, wanted = queue(make_call(), make_call("c2", {"agent_name": "Kim"}, payer="Summit", client="Birch"))
    item_next(QueueFilter(reviewer))
    assert item_next(QueueFilter(reviewer, **only)) == wanted
    assert item_next(QueueFilter(supervisor)) is None
    leases_release(reviewer, [plain.call_id])
    assert item_next(QueueFilter(supervisor)) == plain


def test_a_lease_covers_the_whole_call_whatever_the_filter(reviewer, supervisor):
    name, number = queue(make_call("c1", TWO_FIELDS))
    assert item_next(QueueFilter(reviewer, field="agent_name")) == name
    assert item_next(QueueFilter(supervisor, field="group_number")) is None
    Item.objects.filter(pk=number.pk).update(leased_to=None, leased_until=None)  # as when it is sent back
    assert item_next(QueueFilter(supervisor)) is None


def test_a_call_leased_ahead_gives_way_only_to_somebody_with_nothing_else(reviewer, supervisor, admin_user):
    first, second, third = queue(make_call(), make_call("c2"), make_call("c3"))
    assert item_next(QueueFilter(reviewer)) == first
    assert item_next(QueueFilter(reviewer), ahead=True) == second
    assert item_next(QueueFilter(supervisor)) == third
    assert item_next(QueueFilter(supervisor), ahead=True) is None
    assert item_next(QueueFilter(admin_user)) == second
    assert not call_lease(second.call_id, reviewer)


def test_a_limited_reviewer_gets_only_their_clients_calls(make_user):
    *_, theirs = queue(make_call(), make_call("c2", client=""), make_call("c3", client="Birch"))
    limited = make_user("omar", clients=["Birch"])
    assert item_next(QueueFilter(limited, client="Alder")) is None
    assert work_through(QueueFilter(limited)) == [theirs]


def test_a_skipped_field_goes_to_somebody_else(reviewer, supervisor):
    (item,) = queue(make_call())
    item_skip(item_next(QueueFilter(reviewer)), reviewer)
    leases_release(reviewer)
    assert item_next(QueueFilter(reviewer)) is None
    assert item_next(QueueFilter(supervisor)) == item


def test_reviewers_working_at_once_never_get_the_same_field(transactional_db, make_user):
    items = queue(*(make_call(f"c{n}", TWO_FIELDS) for n in range(40)))
    users = [make_user(f"user{n}") for n in range(8)]
    start = Barrier(len(users))

    def shift(user):
        start.wait()
        try:
            return work_through(QueueFilter(user))  # a field given out twice would raise Stale
        finally:
            connection.close()

    with ThreadPoolExecutor(len(users)) as pool:
        shifts = list(pool.map(shift, users))
    assert sorted(item.pk for done in shifts for item in done) == [item.pk for item in items]
    assert Decision.objects.count() == len(items)
