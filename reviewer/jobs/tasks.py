"""What the workers run. Postgres holds the work; `services.enqueuing.Job` names each task and its queue."""

import faulthandler
import time
from collections.abc import Callable
from datetime import timedelta

from django.db import close_old_connections, connection

from reviewer.services.delivery import webhooks
from reviewer.services.enqueuing import Job, enqueue
from reviewer.services.intake import recordings
from reviewer.services.scoring import claims, listening, scorer, training
from reviewer.services.supervision import measuring

TURN_S = 2  # then a job goes to the back of its queue, so that no kind starves another


def score() -> None:
    reconnect()
    try:
        scored = scorer.score_batch(allow=_die_after)
    finally:
        faulthandler.cancel_dump_traceback_later()
    if scored and claims.calls_due().exists():
        enqueue(Job.SCORE)


def measure() -> None:
    _take_turn(measuring.measure_next, Job.MEASURE)


def retrain(version_pk: int) -> None:
    reconnect()
    training.retrain_run(version_pk)


def listen() -> None:
    _take_turn(listening.hear_next, Job.LISTEN)


def deliver() -> None:
    _take_turn(webhooks.deliveries_send, Job.DELIVER)


def copy_recordings() -> None:
    _take_turn(recordings.copy_next, Job.COPY_RECORDINGS)


def reconnect() -> None:
    """A long-lived worker must notice a restarted database, as a web request does."""
    if not connection.in_atomic_block:
        close_old_connections()


def _die_after(term: timedelta) -> None:
    """RQ's time-out is an exception, which a loop inside C never sees. The traceback quotes no data."""
    faulthandler.dump_traceback_later(term.total_seconds(), exit=True, file=2)


def _take_turn(step: Callable[[], int], job: Job) -> None:
    reconnect()
    until = time.monotonic() + TURN_S
    while step():
        if time.monotonic() > until:
            enqueue(job)
            return
