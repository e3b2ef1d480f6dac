"""The jobs of the `deliver` queue: sending webhooks and copying recordings. Postgres holds their work."""

import time
from collections.abc import Callable

import django_rq

from reviewer import jobs

QUEUE = "deliver"
TURN_S = 2  # then a job goes to the back of the queue, so that neither kind starves the other


def request_deliveries() -> None:
    jobs.enqueue(QUEUE, deliver)


def request_copies() -> None:
    jobs.enqueue(QUEUE, copy_recordings)


def deliver() -> None:
    from reviewer.services.webhooks import deliveries_send

    _take_turn(deliveries_send, request_deliveries)


def copy_recordings() -> None:
    from reviewer.services.recordings import copy_next

    _take_turn(copy_next, request_copies)


def _take_turn(step: Callable[[], int], request_more: Callable[[], None]) -> None:
    jobs.reconnect()
    until = time.monotonic() + TURN_S
    while step():
        if time.monotonic() > until:
            request_more()
            return


def sweep() -> None:
    """Start the retries that have come due, and whatever a lost queue had held."""
    from reviewer.models import RecordingCopy
    from reviewer.services import retrying, webhooks

    waiting = {job.func_name for job in django_rq.get_queue(QUEUE).get_jobs(length=20)}
    if f"{__name__}.deliver" not in waiting and webhooks.webhooks_due().exists():
        request_deliveries()
    if f"{__name__}.copy_recordings" not in waiting and retrying.due(RecordingCopy.objects.all()).exists():
        request_copies()
