from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import connection

from reviewer.runtime import preflight, supervisor


class Command(BaseCommand):
    help = "Run workers without the web server. On another host, set DATABASE_URL and REDIS_URL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "queues",
            nargs="*",
            metavar="QUEUE",
            help="score (the default), train, listen or deliver; each mention starts one process",
        )

    def handle(self, *args: Any, queues: list[str], **options: Any) -> None:
        if unknown := set(queues) - settings.RQ_QUEUES.keys():
            raise CommandError(
                f"No queue is named {min(unknown)}. Choose from {', '.join(settings.RQ_QUEUES)}."
            )
        maybe_elsewhere = settings.HOME.addresses.database_url
        if maybe_elsewhere and "deliver" in queues and not settings.HOME.addresses.bucket_url:
            raise CommandError(
                "A deliver worker stores recordings, and the web server may not see this disk. Set "
                "AUTOREVIEW_S3_URL here and there, or leave deliver to `serve`, which runs one of its own."
            )
        if maybe_elsewhere and "listen" in queues and not settings.HOME.addresses.bucket_url:
            self.stderr.write("AUTOREVIEW_S3_URL is not set, so it hears only this data folder's recordings.")
        if maybe_elsewhere and not settings.HOME.addresses.redis_url:
            self.stderr.write(
                "REDIS_URL is not set, so only commands that share this data folder send it jobs."
            )
        preflight.check_queue(settings.HOME)
        queues = queues or ["score"]
        self.stdout.write(f"Working on: {', '.join(queues)}")
        self.stdout.flush()
        connection.close()
        supervisor.supervise(settings.HOME, supervisor.workers(queues))
