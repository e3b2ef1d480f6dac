"""Receivers keep the result with the highest version, so none may go back with a restore."""

import json
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from reviewer.models import Delivery, Installation, Item, Webhook
from reviewer.services.delivery import feed, versions
from reviewer.services.delivery.results import results_of
from tests.reviewer.factories import make_call, queue
from tests.reviewer.outside import settle

pytestmark = pytest.mark.usefixtures("transactional_db", "alone", "form")


@pytest.fixture
def decide(reviewer):
    def decide(id, *values):
        for value in values:
            settle(Item.objects.get(call__external_id=id), reviewer, value)

    return decide


@pytest.fixture
def restore(tmp_path, decide):
    """After the backup, "changed" is decided twice more, and "later" arrives and is decided twice."""
    Webhook.objects.create(name="crm", url="https://receiver.invalid/")
    queue(make_call("same"), make_call("changed"))
    decide("same", "AAAA"), decide("changed", "AAAA")
    call_command("backup", tmp_path / "backup")
    queue(make_call("later"))
    decide("changed", "BBBB", "CCCC"), decide("later", "BBBB", "CCCC")
    assert shown() == {"same": 1, "changed": 3, "later": 2}
    return lambda: call_command("restore", tmp_path / "backup", "--replace", "--resume")


def shown():
    return {result["call"]: result["version"] for result in results_of(Item.objects.all())}


@pytest.mark.parametrize("clock_back", [timedelta(), timedelta(days=9000)])
def test_versions_rise_through_one_restore_after_another(restore, decide, monkeypatch, clock_back):
    monkeypatch.setattr(versions, "EPOCH", versions.EPOCH + clock_back)
    for _ in range(2):
        before, (_, cursor) = shown(), feed.feed_read(0, 100)
        restore()
        restored = shown()
        assert restored == {"same": 1, "changed": before["changed"] + 1}
        queue(make_call("later"))
        decide("changed", "DDDD"), decide("later", "DDDD")
        after = shown()
        assert (after["changed"] > restored["changed"], after["later"] > before["later"]) == (True, True)
        fed = [result["version"] for result in feed.feed_read(cursor, 100)[0] if result["value"] == "DDDD"]
        assert fed == [after["changed"], after["later"]]
        assert json.loads(Delivery.objects.latest("pk").body)["data"]["results"][0]["version"] == fed[-1]


def test_an_empty_installation_goes_past_versions_that_it_never_knew(restore, decide, monkeypatch):
    highest, now = 3, timezone.now()
    for hours in (1, 2):
        Item.objects.update(version=0, version_base=0)  # as on another machine
        Installation.objects.update(version_floor=0)
        monkeypatch.setattr(timezone, "now", lambda hours=hours: now + timedelta(hours=hours))
        restore()
        decide("changed", "DDDD")
        assert highest < shown()["changed"] < 2**31
        decide("changed", "EEEE", "FFFF")
        highest = shown()["changed"]
