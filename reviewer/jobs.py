"""Background jobs. They carry ids at most and are safe to run twice, so losing the queue loses nothing."""

import faulthandler
import logging
import math
from collections.abc import Callable
from datetime import timedelta
from functools import cache

import django_rq
from django.db import close_old_connections, connection, transaction
from redis import RedisError
from rq import Queue, Worker

from reviewer.models import ModelVersion

MAX_SCORING_JOBS = 8  # each hands on to another while work remains, so this many keep every worker busy

logger = logging.getLogger(__name__)


def enqueue(queue: str, job: Callable[..., object], *ids: int) -> None:
    """Enqueue once the transaction commits. If the queue is down, the sweep makes up for it later."""

    def send() -> None:
        try:
            _queue(queue).enqueue(job, *ids)
        except RedisError:
            logger.warning("The %s queue is not answering; the work will be picked up when it is back", queue)

    transaction.on_commit(send)


@cache
def _queue(name: str) -> Queue:
    """Kept, since django-rq opens a new connection for every queue that it hands out."""
    return django_rq.get_queue(name)


def has_worker(queue: str) -> bool:
    try:
        return Worker.count(queue=django_rq.get_queue(queue)) > 0
    except RedisError:
        return False


def request_scoring(call_count: int) -> None:
    from reviewer.services.claims import BATCH_SIZE

    for _ in range(min(math.ceil(call_count / BATCH_SIZE), MAX_SCORING_JOBS)):
        enqueue("score", score)


def request_retrain(version_pk: int) -> None:
    enqueue("train", retrain, version_pk)


def score() -> None:
    from reviewer.services import claims, scoring

    reconnect()
    try:
        scored = scoring.score_batch(allow=_die_after)
    finally:
        faulthandler.cancel_dump_traceback_later()
    if scored and claims.calls_due().exists():
        enqueue("score", score)


def _die_after(term: timedelta) -> None:
    """RQ's time-out is an exception, which a loop inside C never sees. The traceback quotes no data."""
    faulthandler.dump_traceback_later(term.total_seconds(), exit=True, file=2)


def retrain(version_pk: int) -> None:
    from reviewer.services import training

    reconnect()
    training.retrain_run(version_pk)


def sweep() -> None:
    """Enqueue again whatever Postgres says is unfinished, and fail the retrains that died."""
    from reviewer.services import claims, training

    reconnect()
    training.retrains_fail_dead()
    claims.claims_free_abandoned()
    if django_rq.get_queue("score").is_empty():
        request_scoring(claims.calls_due()[: claims.BATCH_SIZE * MAX_SCORING_JOBS].count())
    if django_rq.get_queue("train").is_empty():
        for version in ModelVersion.objects.filter(state=ModelVersion.State.QUEUED):
            request_retrain(version.pk)


def reconnect() -> None:
    """A long-lived worker must notice a restarted database, as a web request does."""
    if not connection.in_atomic_block:
        close_old_connections()
