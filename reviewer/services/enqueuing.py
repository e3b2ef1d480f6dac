"""Asking for background work. Jobs carry ids at most and are safe to run twice, so none is ever missed."""

import logging
from enum import Enum
from functools import cache

import django_rq
from django.db import transaction
from redis import RedisError
from rq import Queue, Worker

logger = logging.getLogger(__name__)


class Job(Enum):
    """Its queue, and its function in `jobs.tasks`. That is named and not imported: it calls the services."""

    SCORE = "score", "score"
    MEASURE = "score", "measure"
    RETRAIN = "train", "retrain"
    LISTEN = "listen", "listen"
    DELIVER = "deliver", "deliver"
    COPY_RECORDINGS = "deliver", "copy_recordings"

    def __init__(self, queue: str, task: str) -> None:
        self.queue, self.path = queue, f"reviewer.jobs.tasks.{task}"


def enqueue(job: Job, *ids: int) -> None:
    """Enqueue once the transaction commits. If the queue is down, the sweep makes up for it later."""

    def send() -> None:
        try:
            _queue(job.queue).enqueue(job.path, *ids)
        except RedisError:
            logger.warning(
                "The %s queue is not answering; the work will be picked up when it is back", job.queue
            )

    transaction.on_commit(send)


def is_waiting(job: Job) -> bool:
    """Whether one is near the head of its queue."""
    return any(queued.func_name == job.path for queued in _queue(job.queue).get_jobs(length=20))


def queue_length(name: str) -> int:
    """Raises `RedisError` if the queue is down."""
    return _queue(name).count


def has_worker(job: Job) -> bool:
    try:
        return Worker.count(queue=_queue(job.queue)) > 0
    except RedisError:
        return False


@cache
def _queue(name: str) -> Queue:
    """Kept, since django-rq opens a new connection for every queue that it hands out."""
    return django_rq.get_queue(name)
