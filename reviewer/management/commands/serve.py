import os
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import connection

from reviewer.models import User
from reviewer.runtime import preflight, supervisor
from reviewer.services.retention import recording_place


class Command(BaseCommand):
    help = "Run the database, the queue, the web server and the workers, until interrupted."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument(
            "--host", default="127.0.0.1", help="the address to listen on (default: loopback)"
        )
        parser.add_argument(
            "--recordings-here",
            action="store_true",
            help="keep recordings in this folder or bucket from now on, though it lacks earlier ones",
        )
        for option in ("--web-processes", "--score-workers"):
            parser.add_argument(
                option,
                type=int,
                choices=range(1, 33),
                default=min(os.cpu_count() or 1, 4),
                metavar="N",
                help="(default: one a core, up to four)",
            )

    def handle(
        self, *args: Any, host: str, port: int, web_processes: int, score_workers: int, **options: Any
    ) -> None:
        preflight.check_queue(settings.HOME)
        try:
            recording_place.place_adopt(insist=options["recordings_here"])
        except recording_place.Elsewhere as error:
            raise CommandError(
                f"Not started: {error.strerror}. To move the recordings, stop the app on every host and "
                "copy them here. If they are lost, or a trial is now the real installation, "
                "add --recordings-here."
            ) from None
        except OSError as error:
            raise CommandError(f"Not started: {error.strerror}.") from None
        listener = supervisor.listen(host, port)
        self.stdout.write(f"Auto Review is at {settings.PUBLIC_URL or supervisor.address(listener)}/")
        self.stdout.write(f"Data folder: {settings.HOME.path}")
        if not User.objects.exists():
            self.stdout.write("Nobody can log in yet. Run: autoreview-web create_user NAME --role admin")
        if host not in ("127.0.0.1", "localhost", "::1") and not settings.PUBLIC_URL:
            self.stdout.write("Only requests for localhost are answered until AUTOREVIEW_URL is set.")
        self.stdout.flush()
        connection.close()
        queues = [*settings.RQ_QUEUES, *["score"] * (score_workers - 1)]
        supervisor.supervise(settings.HOME, supervisor.whole_app(listener, web_processes, queues))
