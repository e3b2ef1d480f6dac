"""Webhooks: written with the decision, then sent by a worker, signed as Standard Webhooks lays down."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime, timedelta

import standardwebhooks
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.http import parse_http_date_safe
from pydantic_core import to_json

from reviewer.models import OPEN, SETTLED, Access, Call, Decision, Delivery, DeliveryAttempt, Item, Webhook
from reviewer.models.bulk import insert_rows
from reviewer.models.recordings import host_of
from reviewer.services import outbound, retrying
from reviewer.services.access import access_log, via_token
from reviewer.services.delivery.results import Result, results_of, timestamp
from reviewer.services.enqueuing import Job, enqueue

Event = Delivery.Event
HOUR_S = 3600
DELAYS_S = (5, 60, 300, 1800, 2 * HOUR_S, 5 * HOUR_S, 10 * HOUR_S, 14 * HOUR_S, 20 * HOUR_S, 24 * HOUR_S)
TIMEOUT_S = 20
LEASE_S = 60
AT_ONCE = 8  # requests in flight to one webhook
REST_S = 5
OVERLOADED = (429, 502, 503, 504)
GONE = 410


def webhooks_queue(decisions: Sequence[Decision]) -> None:
    """Call it in the deciding transaction, once the items are saved, holding the calls' locks."""
    webhooks = list(Webhook.objects.all()) if decisions else []
    if not webhooks:
        return
    deliveries = [
        Delivery(webhook=webhook, call_id=decision.call_id, event=event, body=body)
        for decision, event, body in _messages(decisions)
        for webhook in webhooks
        if _covers(webhook, decision.item.client)
    ]
    insert_rows(deliveries)
    if deliveries:
        enqueue(Job.DELIVER)


def call_reassign(call: Call, former_client: str) -> None:
    """Its former client's webhooks get no more of it, and its new client's hear if it is settled."""
    webhooks = list(Webhook.objects.all())
    left = [webhook for webhook in webhooks if not _covers(webhook, call.client)]
    Delivery.objects.filter(call=call, webhook__in=left).delete()
    joined = [webhook for webhook in webhooks if webhook not in left and not _covers(webhook, former_client)]
    items = Item.objects.defined().filter(call=call)
    if joined and items.filter(historical=False).exists() and not items.filter(status__in=OPEN).exists():
        body = _body(Event.SETTLED, timezone.now(), call.external_id, results_of(items.order_by("pk")))
        insert_rows(
            [Delivery(webhook=one, call_id=call.pk, event=Event.SETTLED, body=body) for one in joined]
        )
        enqueue(Job.DELIVER)


def _covers(webhook: Webhook, client: str) -> bool:
    return not webhook.clients or client in webhook.clients


def _body(event: Event, at: datetime, call_id: str, results: list[Result]) -> str:
    data = {"id": call_id, "results": results}
    return to_json({"type": event.value, "timestamp": timestamp(at), "data": data}).decode()


def _messages(decisions: Sequence[Decision]) -> Iterator[tuple[Decision, Event, str]]:
    call_pks = {decision.call_id for decision in decisions}
    ids = dict(Call.objects.filter(pk__in=call_pks).values_list("pk", "external_id"))
    by_call: dict[str, dict[str, Result]] = defaultdict(dict)
    for result in results_of(Item.objects.filter(call__in=call_pks).order_by("pk")):
        by_call[result["call"]][result["field"]] = result

    def message(decision: Decision, event: Event, results: list[Result]) -> tuple[Decision, Event, str]:
        return decision, event, _body(event, decision.created_at, ids[decision.call_id], results)

    for decision in decisions:
        if decision.previous_status in SETTLED:
            event = Event.CHANGED if decision.status in SETTLED else Event.REOPENED
            yield message(decision, event, [by_call[ids[decision.call_id]][decision.field]])
    for decision in {one.call_id: one for one in decisions if one.previous_status not in SETTLED}.values():
        results = list(by_call[ids[decision.call_id]].values())
        if not any(result["status"] in OPEN for result in results):
            yield message(decision, Event.SETTLED, results)


def webhooks_due() -> QuerySet[Webhook]:
    waiting = retrying.due(Delivery.objects.filter(webhook=OuterRef("pk")))
    return Webhook.objects.filter(Exists(waiting), active=True, resting_until__lte=timezone.now())


def deliveries_send() -> int:
    """Make one round of attempts, a few for each webhook. Returns how many."""
    claimed = [delivery for webhook in webhooks_due() for delivery in _claim(webhook)]
    if claimed:
        with ThreadPoolExecutor(len(claimed)) as pool:
            replies = list(pool.map(_send, claimed))
        _record(claimed, replies)
    return len(claimed)


@transaction.atomic
def _claim(webhook: Webhook) -> list[Delivery]:
    """The access log outlives the call and the webhook. It comes first: a reply may never arrive."""
    claimed = retrying.claim(webhook.deliveries.all(), AT_ONCE, LEASE_S)
    if call_pks := {delivery.call_id for delivery in claimed}:
        detail = f"Sent to the webhook “{webhook.name}” at {host_of(webhook.url)}"
        access_log(
            Access.Kind.EXPORT, via=via_token(webhook), call_pks=call_pks, count=len(call_pks), detail=detail
        )
    return claimed


def deliveries_replay(deliveries: QuerySet[Delivery]) -> int:
    """Send them again, with the same id and body, and at once: their webhooks' rests end."""
    Webhook.objects.filter(pk__in=deliveries.values("webhook_id")).update(resting_until=timezone.now())
    count = retrying.restart(deliveries)
    enqueue(Job.DELIVER)
    return count


def webhook_resume(webhook: Webhook) -> None:
    """It has been turned on or has a new address, so what its failures taught us no longer holds."""
    now = timezone.now()
    Webhook.objects.filter(pk=webhook.pk).update(resting_until=now, gone_at=None)
    webhook.deliveries.filter(state=Delivery.State.WAITING, due_at__gt=now).update(due_at=now)
    enqueue(Job.DELIVER)


@dataclass(frozen=True)
class _Reply:
    status: int | None
    outcome: str
    duration_s: float
    rest_s: float = 0


def _send(delivery: Delivery) -> _Reply:
    webhook, now, message_id = delivery.webhook, timezone.now(), f"msg_{delivery.message_id}"
    headers = {
        "Content-Type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": standardwebhooks.Webhook(webhook.secret).sign(message_id, now, delivery.body),
    }
    started = time.monotonic()
    try:
        with outbound.request(
            "POST",
            webhook.url,
            headers,
            delivery.body.encode(),
            allow_private=webhook.allow_private,
            timeout_s=TIMEOUT_S,
        ) as response:
            status, asked = response.status, response.getheader("Retry-After", "")
    except outbound.Unreachable as error:
        duration_s = time.monotonic() - started
        # A webhook that hangs rests longer than it held the others up.
        return _Reply(None, str(error), duration_s, rest_s=REST_S + 4 * duration_s)
    rest_s = _rest_s(asked) if status in OVERLOADED else 0
    return _Reply(status, f"HTTP {status}", time.monotonic() - started, rest_s)


def _rest_s(retry_after: str) -> float:
    """The header holds a number of seconds, or a date."""
    if (asked := retry_after.strip()).isdecimal():
        return min(float(asked), HOUR_S)
    until = parse_http_date_safe(asked) or 0
    return min(max(until - time.time(), REST_S), HOUR_S)


@transaction.atomic
def _record(deliveries: Sequence[Delivery], replies: Sequence[_Reply]) -> None:
    log = []
    for delivery, reply in zip(deliveries, replies, strict=True):
        done = reply.status is not None and 200 <= reply.status < 300
        if retrying.conclude(delivery, reply.outcome, done=done, delays_s=DELAYS_S):
            duration_ms = round(reply.duration_s * 1000)
            log.append(DeliveryAttempt(delivery=delivery, outcome=reply.outcome, duration_ms=duration_ms))
    insert_rows(log)
    for delivery, reply in zip(deliveries, replies, strict=True):
        webhook = Webhook.objects.filter(
            pk=delivery.webhook_id, url=delivery.webhook.url
        )  # unless just edited
        if reply.status == GONE:
            webhook.update(active=False, gone_at=timezone.now())
        elif reply.rest_s:
            until = timezone.now() + timedelta(seconds=reply.rest_s)
            webhook.filter(resting_until__lt=until).update(resting_until=until)
