from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import connection

from reviewer.runtime import supervisor


class Command(BaseCommand):
    help = "Run workers without the web server. On another host, set DATABASE_URL and REDIS_URL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "queues",
            nargs="*",
            metavar="QUEUE",
            help="score (the default), train or deliver; each mention starts one process",
        )

    def handle(self, *args: Any, queues: list[str], **options: Any) -> None:
        if unknown := set(queues) - settings.RQ_QUEUES.keys():
            raise CommandError(
                f"No queue is named {min(unknown)}. Choose from {', '.join(settings.RQ_QUEUES)}."
            )
        if settings.HOME.external_url("DATABASE_URL") and not settings.HOME.external_url("REDIS_URL"):
            self.stderr.write(
                "REDIS_URL is not set, so only commands that share this data folder send it jobs."
            )
        queues = queues or ["score"]
        self.stdout.write(f"Working on: {', '.join(queues)}")
        self.stdout.flush()
        connection.close()
        supervisor.supervise(settings.HOME, supervisor.workers(queues))
