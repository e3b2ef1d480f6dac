from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import connection
from filelock import FileLock, Timeout
from rich.console import Console
from rich.progress import Progress

from autoreview.schema.errors import InputError
from reviewer.models import ModelVersion
from reviewer.runtime import supervisor
from reviewer.services import demo

FILLED = "filled\n"


class Command(BaseCommand):
    help = "Run the whole app on loopback, with synthetic sample calls and a model trained on them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *args: Any, port: int, **options: Any) -> None:
        if not settings.DEMO:
            raise CommandError("Start it as `autoreview-web demo`, which gives it a data folder of its own.")
        try:
            lock = FileLock(settings.HOME.path / "demo.lock", mode=0o600).acquire(blocking=False)
        except Timeout:
            raise CommandError(f"The demo in {settings.HOME.path} is already running.") from None
        with lock:
            supervisor.listen("127.0.0.1", port).close()  # a busy port is reported before the long part
            if settings.HOME.demo_marker.read_text() != FILLED:
                self._fill()
                settings.HOME.demo_marker.write_text(FILLED)
            passwords = demo.demo_logins()
            listener = supervisor.listen("127.0.0.1", port)
            self._announce(supervisor.address(listener), passwords)
            connection.close()
            supervisor.supervise(settings.HOME, supervisor.whole_app(listener, 2, [*settings.RQ_QUEUES]))

    def _fill(self) -> None:
        console = Console(stderr=True)
        with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
            task, stages = progress.add_task(""), set()

            def report(stage: str, share: float) -> None:
                if stage not in stages:
                    stages.add(stage)
                    console.print(f"{stage}…")
                progress.update(task, completed=100 * share)

            try:
                demo.demo_fill(report)
            except InputError as error:
                raise CommandError(str(error)) from None

    def _announce(self, url: str, passwords: dict[str, str]) -> None:
        version = ModelVersion.current()
        lines = [
            version.certificate.summary() if version and version.certificate else "",
            f"The calls are synthetic. They are kept in {settings.HOME.path}; delete it to start afresh.",
            "",
            *(f"  username: {name:<10}  password: {password}" for name, password in passwords.items()),
            "",
            f"The demo is ready at {url}/ (Ctrl-C stops it)",
        ]
        self.stdout.write("\n" + "\n".join(lines))
        self.stdout.flush()
