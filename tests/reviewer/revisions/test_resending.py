"""Which version of a call stands, and what its sender is told."""

import json

import pytest

from reviewer.jobs import tasks
from reviewer.models import Call, Delivery, EarlierRevision, Item, Mode, SwitchScope, Webhook
from reviewer.services.promise import approval
from tests.reviewer.revisions.revised_calls import OTHER, OTHER_SAID, group, revision, send
from tests.reviewer.supervising.helpers import GOOD

pytestmark = pytest.mark.usefixtures("form")
WHEN = "2026-06-24T10:04:00-05:00"


def post(api, *args, **more):
    reply = api.send(revision(*args, **more).model_dump(mode="json", exclude_unset=True))
    return reply.status_code, reply.json()["calls"][0]["result"] if reply.status_code < 300 else None


def test_the_highest_revision_stands_in_whatever_order_they_come(api):
    assert post(api) == (201, "created")
    assert post(api, 3, OTHER, said=OTHER_SAID, priority=5) == (200, "revised")
    for again in (post(api), post(api, 2, "ZZ1"), post(api, 3, OTHER, said=OTHER_SAID, priority=5)):
        assert again == (200, "unchanged")
    call = Call.objects.get()
    assert (call.revision, call.transcript.turns[-1].best) == (3, OTHER_SAID)
    assert (group().live_value, group().priority) == (OTHER, 5)


@pytest.mark.parametrize("number", [1, 2])
@pytest.mark.parametrize("change", [{"value": "ZZ1"}, {"said": "No"}, {"priority": 1}, {"client": "Birch"}])
def test_other_content_under_a_known_revision_is_refused(api, number, change):
    send(revision(1), revision(2))
    assert post(api, number, **change) == (409, None)


@pytest.mark.parametrize(("given", "status"), [(None, 201), (0, 422), (1.5, 422), ("two", 422), (2**31, 422)])
def test_a_revision_is_a_whole_number(api, given, status):
    assert api.send({"id": "c1", "turns": [], "revision": given}).status_code == status


def test_a_refused_request_revises_nothing(api):
    send(revision())
    calls = [revision(2, OTHER), revision(2, "ZZ1")]
    reply = api.send([call.model_dump(mode="json", exclude_unset=True) for call in calls])
    assert (reply.status_code, "earlier in this request" in reply.json()["detail"]) == (409, True)
    assert (group().live_value, EarlierRevision.objects.count()) == (GOOD, 0)


def test_blanks_can_be_filled_in_and_either_version_sent_again(api):
    bare, full = revision(client=""), revision(started_at=WHEN, due_at=WHEN)
    assert send(bare, full, bare, full) == ["created", "updated", "unchanged", "unchanged"]
    call = Call.objects.get()
    assert (call.local_start.isoformat(), group().client, group().due_at) == (WHEN, "Alder", call.due_at)
    assert send(revision(2), bare, full) == ["revised", "unchanged", "unchanged"]


def test_what_a_revision_does_not_mention_stays_but_for_its_fields():
    send(revision(due_at=WHEN))
    send(revision(2, client="", fields={}))
    assert (group().client, bool(group().due_at), group().live_value) == ("Alder", True, GOOD)
    send(revision(3, due_at=None, fields={"agent_name": "Maria", "reference_number": "77"}))
    assert group().due_at is None
    assert list(Item.objects.order_by("pk").values_list("live_value", flat=True)) == [None, "Maria", "77"]


def test_a_sheet_or_the_gold_route_speaks_of_the_current_revision_unless_it_names_one(api):
    send(revision())
    for sheet, result in [("2,Birch,KT4821", "revised"), ("1,Alder,AD0156", "unchanged")]:
        reply = api.send(f"id,revision,client,group_number\nc1,{sheet}\n", content_type="text/csv")
        assert reply.json()["calls"][0]["result"] == result
    assert api.send({"gold": {"group_number": OTHER}}, "/api/calls/c1/gold").status_code == 200
    assert (group().status, group().client, Item.objects.exclude(live_value=None).count()) == (
        "approved",
        "Birch",
        2,
    )


def test_a_call_given_to_another_client_leaves_the_first(judge, serve, client, make_user):
    alder, birch = servers = serve(), serve()
    for server, owner in zip(servers, ("Alder", "Birch"), strict=True):
        Webhook.objects.create(name=owner, url=server.url, clients=[owner], allow_private=True)
    send(revision())
    assert Delivery.objects.get().webhook.name == "Alder"
    send(revision(2, client="Birch"))
    tasks.deliver()
    messages = [json.loads(request.body) for request in birch.requests]
    assert (alder.requests, "call.settled" in {message["type"] for message in messages}) == ([], True)
    client.force_login(make_user("lee", clients=["Alder"]))
    assert client.get(f"/calls/{group().call_id}/").status_code == 404


@pytest.mark.parametrize(("mode", "status"), [(Mode.ON, "auto_approved"), (Mode.OFF, "needs_review")])
def test_a_client_that_is_filled_in_gets_its_results_under_its_own_switch(
    judge, serve, admin_user, mode, status
):
    Webhook.objects.create(name="crm", url=serve().url, clients=["Alder"], allow_private=True)
    approval.switch_set(SwitchScope.CLIENT, "Alder", mode, user=admin_user)
    send(revision(client=""))
    send(revision())
    assert group().status == status
    assert Delivery.objects.filter(event="call.settled").count() == (mode == Mode.ON)


def test_an_erased_call_takes_its_revisions_along_and_accepts_no_more(api, admin_client):
    send(revision(), revision(2, OTHER))
    admin_client.post(f"/calls/{group().call_id}/erase/")
    assert (EarlierRevision.objects.count(), post(api, 3)) == (0, (410, None))
