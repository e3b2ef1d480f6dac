"""No way of reopening a value puts it in the queue without a definition, and none loses it."""

import json

import pytest

from reviewer.models import Decision, Delivery, Field, Item, Status, Webhook
from reviewer.services.intake import fields
from reviewer.services.scoring import scorer
from tests.reviewer.factories import FORM, make_call, queue
from tests.reviewer.outside import settle
from tests.reviewer.supervising.helpers import DOUBTFUL, arrive


@pytest.fixture
def delete(admin_client):
    def delete(name="group_number"):
        url = f"/admin/reviewer/field/{Field.objects.get(name=name).pk}/delete/"
        return admin_client.get(url).text, admin_client.post(url, {"post": "yes"}, follow=True).text

    return delete


def test_deleting_says_how_many_values_it_affects_before_and_after(model, delete):
    arrive(2), arrive(value=DOUBTFUL)
    for page in delete():
        assert "1 waiting value will be" in page
        assert "2 settled values cannot" in page


def test_a_value_sent_back_is_withdrawn_and_waits_for_its_definition(model, boss, delete, api):
    (item,) = arrive()
    delete()
    page = boss.post("/approval/send-back/", {"since": "2020-01-01T00:00"}, follow=True).text
    assert "withdrawn until it is defined again: 1" in page
    assert (boss.get("/review/").status_code, Item.objects.get().status) == (200, Status.UNDEFINED)
    assert [one["status"] for one in api.get("/api/results").json()["results"]] == [
        "auto_approved",
        "needs_review",
    ]
    fields.fields_define(FORM)
    scorer.score_all()
    assert list(Item.objects.queued()) == [item]


def test_nor_does_undo_queue_one(form, boss, supervisor, delete):
    settle(queue(make_call())[0], supervisor)
    delete()
    reply = boss.post("/review/undo/", {"decision": Decision.objects.get().pk}, follow=True)
    assert (reply.status_code, Item.objects.get().status) == (200, Status.UNDEFINED)


def test_a_call_that_waited_only_for_that_field_is_announced(form, supervisor, delete):
    Webhook.objects.create(name="crm", url="https://crm.invalid/")
    both = {"group_number": "AD0156", "agent_name": "Jane T"}
    group, *_ = queue(make_call("complete", both), make_call("waiting", both))
    settle(group, supervisor)
    delete("agent_name")
    data = json.loads(Delivery.objects.get(event="call.settled").body)["data"]
    assert (data["id"], [one["value"] for one in data["results"]]) == ("complete", ["AD0156"])
