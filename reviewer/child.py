"""The supervised processes: `web FD PROCESSES`, `worker QUEUE` and `clock`."""

import gc
import logging
import logging.config
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

import django
from django.conf import settings
from django.db import close_old_connections
from gunicorn.app.base import BaseApplication

from reviewer.runtime import servers
from reviewer.runtime.supervisor import GRACE_S

logger = logging.getLogger(__name__)

THREADS = 8
CLOCK_S = 10
SLOWEST_CLOCK_S = 120
BACKGROUND_QUEUES = ("score", "train", "listen")  # they yield the cores to people and requests


class WebServer(BaseApplication):
    def __init__(self, listener: str, processes: str) -> None:
        self.options = {
            "bind": f"fd://{listener}",
            "workers": int(processes),
            "worker_class": "gthread",
            "threads": THREADS,
            "graceful_timeout": GRACE_S - 2,
            "control_socket_disable": True,
            # Through our formatter, and no access log: addresses hold call ids and searched values.
            "logconfig_dict": {**settings.LOGGING, "loggers": {"gunicorn": {"level": "ERROR"}}},
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        from reviewer.wsgi import application

        for module in (settings.ROOT_URLCONF, "scipy.special"):  # now, so that no request waits for them
            import_module(module)
        return application


def run_web(listener: str, processes: str) -> None:
    WebServer(listener, processes).run()


def run_worker(queue: str) -> None:
    if queue in BACKGROUND_QUEUES:
        os.nice(10)
    if queue == "train":
        gc.set_threshold(50_000)  # it keeps most of what it makes
    django.setup()
    from reviewer.jobs.worker import work

    work(queue)


def run_clock() -> None:
    """Each chore has a thread, so that a slow mail server or a long recount holds up no other."""
    django.setup()
    from reviewer.jobs.chores import CHORES

    for chore in CHORES:
        threading.Thread(target=_repeat, args=[chore], daemon=True).start()
    threading.Event().wait()


def _repeat(chore: Callable[[], object]) -> None:
    while True:
        started = time.monotonic()
        try:
            close_old_connections()
            chore()
        except Exception:
            logger.exception("%s failed", chore.__name__)
        # On a large installation, a slow chore runs less often and leaves the database to the people.
        time.sleep(min(max(CLOCK_S, 10 * (time.monotonic() - started)), SLOWEST_CLOCK_S))


def _end_with_the_supervisor() -> None:
    """Standard input closes when the supervisor asks us to stop, or dies."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(GRACE_S)
    os.killpg(0, signal.SIGKILL)


def main(role: str, *arguments: str) -> None:
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(0))
    threading.Thread(target=_end_with_the_supervisor, daemon=True).start()
    logging.config.dictConfig(settings.LOGGING)
    roles: dict[str, Any] = {"web": run_web, "worker": run_worker, "clock": run_clock}
    try:
        with servers.running(settings.HOME):  # so that they are stopped even if the supervisor is killed
            roles[role](*arguments)
    except Exception:
        logger.exception("%s failed", role)
        sys.exit(1)


if __name__ == "__main__":
    main(*sys.argv[1:])
