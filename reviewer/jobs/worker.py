"""The RQ worker. It runs jobs in its own process, so the model stays loaded between batches."""

from typing import Any

import django_rq
from django.db import close_old_connections
from rq import Queue, SimpleWorker
from rq.job import Job

from reviewer.runtime.logs import safe_traceback

FAILURE_TTL_S = 7 * 24 * 3600


class Worker(SimpleWorker):
    """Logs and stores a failed job's traceback without the exception's message."""

    max_connection_wait_time = 5
    _traceback = ""

    def subscribe(self) -> None:
        """We send workers no remote commands, and the thread that listens can delay an exit by a minute."""

    def execute_job(self, job: Job, queue: Queue) -> None:
        if not _is_known(job):
            job.delete()  # another version queued it; the sweep finds its work in Postgres
            return
        close_old_connections()  # Postgres may have restarted since the last job
        job.failure_ttl = FAILURE_TTL_S
        super().execute_job(job, queue)

    def handle_exception(self, job: Job, *exc_info: Any) -> None:
        self._traceback = safe_traceback(exc_info[1])
        self.log.error("Job %s on queue %s failed\n%s", job.id, job.origin, self._traceback)

    def handle_job_failure(self, job: Job, queue: Queue, *args: Any, **kwargs: Any) -> None:
        super().handle_job_failure(job, queue, *args, **{**kwargs, "exc_string": self._traceback})


def _is_known(job: Job) -> bool:
    try:
        return callable(job.func)
    except (ImportError, AttributeError, ValueError):
        return False


def work(name: str, burst: bool = False) -> None:
    """Serve one queue. A trainer leaves after each job, to give its memory back, and is started afresh."""
    queue = django_rq.get_queue(name)
    worker = Worker([queue], connection=queue.connection)
    worker.work(burst=burst, logging_level="WARNING", max_jobs=1 if name == "train" else None)
