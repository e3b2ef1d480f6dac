import json
import time
from datetime import timedelta

import django_rq
import pytest
import standardwebhooks
from django.db import transaction
from django.utils import timezone
from django.utils.http import http_date

from reviewer.jobs import chores, tasks
from reviewer.models import Alert, Call, Delivery, Item, Webhook
from reviewer.services import outbound, retrying
from reviewer.services.decisions import items_send_back
from reviewer.services.delivery import webhooks
from reviewer.services.supervision import alerts
from tests.reviewer.factories import make_call, queue, store
from tests.reviewer.outside import settle


@pytest.fixture
def hook(form, serve):
    def hook(*replies, **more):
        server = serve(*replies)
        server.webhook = Webhook.objects.create(
            **{"name": "crm", "url": f"{server.url}/in", "allow_private": True, **more}
        )
        return server

    return hook


@pytest.fixture
def settle_a_call(reviewer):
    return lambda *args, **more: settle(queue(make_call(*args, **more))[0], reviewer)


def let_time_pass():
    Delivery.objects.update(due_at=timezone.now())
    Webhook.objects.update(resting_until=timezone.now())


def replay(admin_client):
    chosen = {"action": "replay", "_selected_action": [delivery.pk for delivery in Delivery.objects.all()]}
    page = admin_client.post("/admin/reviewer/delivery/", chosen, follow=True)
    tasks.deliver()
    return page.text


def edit(admin_client, webhook, **changes):
    given = {"name": "crm", "url": webhook.url, "allow_private": True, "active": True, **changes}
    page = admin_client.post(f"/admin/reviewer/webhook/{webhook.pk}/change/", given, follow=True)
    tasks.deliver()
    return page.text


def alerted():
    alerts.alerts_update()
    return [alert.kind for alert in alerts.banners()]


def test_a_call_is_announced_once_fully_settled_and_then_each_change(hook, reviewer):
    server = hook()
    store(make_call("history", {"group_number": {"value": "A1", "gold": "A1"}}))
    group, name = queue(make_call(fields={"group_number": "AD0156", "agent_name": "Zoë", "mood": "x"}))[:2]
    steps = [
        lambda: settle(group, reviewer),
        lambda: settle(name, reviewer, "Zoë"),
        lambda: settle(group, reviewer, "8D0156"),
        lambda: items_send_back(Item.objects.filter(pk=name.pk), user=reviewer),
        lambda: settle(Item.objects.get(pk=name.pk), reviewer, "Zoe"),
    ]
    for step in steps:
        step()
        tasks.deliver()
    verifier = standardwebhooks.Webhook(server.webhook.secret)
    messages = [verifier.verify(request.body, dict(request.headers)) for request in server.requests]
    assert [(one["type"], [result["value"] for result in one["data"]["results"]]) for one in messages] == [
        ("call.settled", ["AD0156", "Zoë"]),
        ("result.changed", ["8D0156"]),
        ("result.reopened", [None]),
        ("call.settled", ["8D0156", "Zoe"]),
    ]
    assert len({request.headers["webhook-id"] for request in server.requests}) == 4


def test_a_decision_that_is_rolled_back_sends_nothing(hook, settle_a_call):
    hook()
    with transaction.atomic():
        settle_a_call()
        assert Delivery.objects.exists()
        transaction.set_rollback(True)
    assert not Delivery.objects.exists()


def test_a_webhook_can_be_limited_to_clients(hook, settle_a_call):
    server = hook(clients=["Birch"])
    settle_a_call("a", client="Alder")
    settle_a_call("b", client="Birch")
    tasks.deliver()
    assert [json.loads(request.body)["data"]["id"] for request in server.requests] == ["b"]


def test_failures_back_off_then_give_up_and_can_be_replayed(hook, settle_a_call, admin_client):
    attempts = len(webhooks.DELAYS_S) + 1
    server = hook(*[(500, {}, b"AD0156")] * attempts)
    settle_a_call()
    for delay_s in webhooks.DELAYS_S:
        assert [webhooks.deliveries_send() for _ in "12"] == [1, 0]
        assert delay_s - 2 < (Delivery.objects.get().due_at - timezone.now()).total_seconds() <= delay_s * 1.2
        let_time_pass()
    tasks.deliver()
    delivery = Delivery.objects.get()
    assert (delivery.state, delivery.log.count()) == ("failed", attempts)

    page = admin_client.get(f"/admin/reviewer/delivery/{delivery.pk}/change/").text
    assert "HTTP 500" in page
    assert "AD0156" not in page
    assert alerted() == [Alert.Kind.UNDELIVERED]
    server.replies.append((500, {}, b""))
    replay(admin_client)
    assert Delivery.objects.get().due_at < timezone.now() + timedelta(seconds=10)  # a new back-off
    let_time_pass()
    tasks.deliver()
    assert Delivery.objects.values_list("state", "attempts").get() == ("done", attempts + 2)
    assert alerted() == []
    assert len({(request.headers["webhook-id"], request.body) for request in server.requests}) == 1


def test_a_redirect_is_not_followed(hook, serve, settle_a_call):
    elsewhere = serve()
    hook((307, {"Location": elsewhere.url}, b""))
    settle_a_call()
    tasks.deliver()
    assert (elsewhere.requests, Delivery.objects.get().outcome) == ([], "HTTP 307")


def test_gone_turns_the_webhook_off_and_its_deliveries_wait(hook, settle_a_call, admin_client):
    server = hook((410, {}, b""))
    for call_id in "ab":
        settle_a_call(call_id)
        tasks.deliver()
    page = replay(admin_client)
    assert ("Held until you turn on crm: 2." in page, "To be sent again" in page) == (True, False)
    assert (len(server.requests), alerted()) == (1, [Alert.Kind.WEBHOOK_OFF])
    assert "Off: it answered 410" in admin_client.get("/admin/reviewer/webhook/").text
    edit(admin_client, server.webhook)
    assert list(Delivery.objects.values_list("state", flat=True)) == ["done", "done"]
    edit(admin_client, server.webhook, active="")
    assert alerted() == []


@pytest.mark.parametrize(
    ("asked", "rest_s"),
    [
        (lambda: "120", 120),
        (lambda: http_date(time.time() + 600), 600),
        (lambda: http_date(time.time() + 10**6), 3600),
        (lambda: "9" * 400, 3600),
        (lambda: http_date(0), webhooks.REST_S),
        (lambda: "soon", webhooks.REST_S),
    ],
)
def test_retry_after_is_read_as_seconds_or_as_a_date(asked, rest_s):
    assert webhooks._rest_s(asked()) == pytest.approx(rest_s, rel=0.1)


@pytest.mark.parametrize("remedy", ["replay", "new address"])
def test_a_rest_is_shown_and_an_admin_can_end_it(hook, settle_a_call, admin_client, remedy):
    server = hook((503, {"Retry-After": http_date(time.time() + 3000)}, b""))
    settle_a_call()
    tasks.deliver()
    Delivery.objects.update(due_at=timezone.now())
    assert "Resting until" in edit(admin_client, server.webhook, name="renamed")
    assert len(server.requests) == 1
    page = replay(admin_client) if remedy == "replay" else edit(admin_client, server.webhook, url=server.url)
    assert (Delivery.objects.get().state, "Resting until" in page) == ("done", False)


def test_a_silent_receiver_has_all_its_time_to_answer(hook, settle_a_call, monkeypatch):
    def slow(handler):
        time.sleep(0.5)
        handler.send_response(204)
        handler.end_headers()

    monkeypatch.setattr(outbound, "CONNECT_S", 0.25)
    hook(slow)
    settle_a_call()
    tasks.deliver()
    assert Delivery.objects.get().outcome == "HTTP 204"


def test_clients_are_ticked_or_else_typed_as_new(hook, admin_client):
    webhook = hook(clients=["Cedar"]).webhook
    store(make_call(client="Alder Clinic"))
    assert "Calls spell it “Alder Clinic”" in edit(admin_client, webhook, new_clients="alder clinic")
    for given, stored in [
        ({"clients": ["Alder Clinic", "Cedar"]}, ["Alder Clinic", "Cedar"]),
        ({"new_clients": "Birch"}, ["Birch"]),
        ({}, []),
    ]:
        edit(admin_client, webhook, **given)
        assert Webhook.objects.get().clients == stored


def test_an_overloaded_receiver_rests_while_others_are_served(hook, settle_a_call):
    busy, well = hook((429, {"Retry-After": "120"}, b"")), hook()
    for call_id in "ab":
        settle_a_call(call_id)
        tasks.deliver()
    assert (len(busy.requests), len(well.requests)) == (1, 2)
    assert Webhook.objects.get(pk=busy.webhook.pk).resting_until > timezone.now() + timedelta(seconds=110)


def test_a_private_address_needs_permission(hook, settle_a_call):
    server = hook(allow_private=False)
    settle_a_call()
    tasks.deliver()
    assert server.requests == []
    assert "private" in Delivery.objects.get().outcome


def test_the_sweep_finds_what_a_dead_worker_had_claimed(
    hook, settle_a_call, django_capture_on_commit_callbacks
):
    server = hook()
    settle_a_call()
    retrying.claim(Delivery.objects.all(), 1, lease_s=60)
    assert webhooks.deliveries_send() == 0
    let_time_pass()
    for _ in "12":
        with django_capture_on_commit_callbacks(execute=True):
            chores.sweep_deliveries()
    [job] = django_rq.get_queue("deliver").jobs
    job.func(*job.args)
    assert (len(server.requests), Delivery.objects.get().attempts) == (1, 2)


def test_deliveries_go_with_their_call_or_their_webhook(hook, settle_a_call, admin_client):
    server = hook()
    for call_id in "ab":
        settle_a_call(call_id)
    tasks.deliver()
    Call.objects.filter(external_id="a").delete()
    assert Delivery.objects.count() == 1
    admin_client.post(f"/admin/reviewer/webhook/{server.webhook.pk}/delete/", {"post": "yes"})
    assert not Delivery.objects.exists()


@pytest.mark.parametrize(
    ("url", "private", "saved"),
    [
        ("https://crm.example/in", "", True),
        ("http://crm/in", "on", True),
        ("http://crm.example/in", "", False),
        ("ftp://crm.example", "on", False),
        ("https://me:pw@crm.example", "", False),
        ("https://crm.example:x", "", False),
    ],
)
def test_the_admin_site_checks_the_address(admin_client, url, private, saved):
    admin_client.post("/admin/reviewer/webhook/add/", {"name": "crm", "url": url, "allow_private": private})
    assert Webhook.objects.filter(secret__startswith="whsec_").exists() == saved
