import gc
import os
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, Self

from django.core.management.base import BaseCommand, CommandError
from rich.console import Console
from rich.progress import Progress

from autoreview.formats.records import OPTION_HELP, Entry, Options, Problem, Record
from autoreview.schema.errors import InputError
from autoreview.schema.forms import load_forms
from reviewer import engine
from reviewer.models import Call, Installation
from reviewer.runtime import storage
from reviewer.services.intake import batches, fields, importing, recordings

LOG_EVERY_S = 5


class Command(BaseCommand):
    help = (
        "Store calls, vendors' transcripts and spreadsheets, and have them scored. "
        "Importing the same calls again changes nothing."
    )
    requires_system_checks = []  # they would load every page's code

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="or a folder, or a zip")
        parser.add_argument(
            "--fields",
            type=Path,
            action="append",
            metavar="FILE",
            help="field definitions to load first, one file a form",
        )
        parser.add_argument(
            "--replace-fields", action="store_true", help="let those files change the stored definitions"
        )
        parser.add_argument(
            "--fair",
            action="store_true",
            help="these calls were not picked for looking right or wrong, so they may certify a model",
        )
        parser.add_argument("--bot", metavar="SPEAKER", help=OPTION_HELP["bot"])
        parser.add_argument("--gold", action="store_true", help=OPTION_HELP["gold"])
        parser.add_argument("--name-ids", action="store_true", help=OPTION_HELP["name_ids"])

    def handle(self, *args: Any, **options: Any) -> None:
        if options["fields"]:
            self._load_fields(options["fields"], options["replace_fields"])
        reading = Options(Installation.load().forms(), options["bot"], options["gold"], options["name_ids"])
        summary = batches.Summary()
        with _Meter(engine.files_in(options["files"]), self.stderr.write) as meter:
            records = _collecting_rarely(engine.read_sources(meter.sources(), reading, engine.read_packed))
            for step in batches.records_store(records, fair=options["fair"]):
                if remark := summary.count(step):
                    meter.say(str(remark) if isinstance(remark, Problem) else f"Warning: {remark}")
                elif isinstance(step, batches.Stored) and step.outcome.call:
                    if fault := _attach(step.outcome.call, step.entry):
                        meter.say(
                            f"Warning: call {step.outcome.id} is stored without its recording: {fault}."
                        )
                    meter.advance()
        for warning in summary.warnings():
            self.stderr.write(warning)
        self.stdout.write(f"Calls: {summary}.")
        if summary.problems:
            raise CommandError(f"{summary.problems:,} could not be stored.")

    def _load_fields(self, paths: list[Path], replace: bool) -> None:
        try:
            loaded = fields.fields_load(load_forms(paths), replace=replace)
        except fields.Differs as error:
            raise CommandError(f"{error} Add --replace-fields to overwrite them.") from None
        except InputError as error:
            raise CommandError(error) from None
        self.stdout.write(loaded)


def _collecting_rarely(records: Iterator[Record]) -> Iterator[Record]:
    """Calls are many small objects, and scanning them for cycles can take half of an import's time.

    So collect only now and then, which is enough to keep memory level.
    """
    usual = gc.get_threshold()
    gc.set_threshold(1_000_000)
    gc.freeze()  # the modules, which every collection would scan again
    try:
        for count, record in enumerate(records, 1):
            yield record
            if count % (2 * importing.BATCH_SIZE) == 0:
                gc.collect()
    finally:
        gc.unfreeze()
        gc.set_threshold(*usual)


def _attach(call: Call, entry: Entry) -> str | None:
    """Store the recording that lies beside the file, if the call names one. Returns why it could not be."""
    audio = entry.call.audio
    if not audio or "://" in audio or call.recording:
        return None
    folder = Path(entry.source).resolve().parent
    try:
        path = (folder / audio.replace("\\", "/")).resolve()
        if not (path.is_relative_to(folder) and path.is_file()):
            return f"it is not in {folder}"
        with path.open("rb") as content:
            recordings.recording_store(call, content)
    except storage.Unavailable as error:  # every later recording would fail too
        raise CommandError(f"Stopped: {error.strerror}. Run this again; nothing is stored twice.") from None
    except OSError as error:
        return error.strerror
    except InputError as error:
        return str(error)
    return None


class _Meter:
    """Shows progress: a bar on a terminal, and elsewhere a line every few seconds."""

    def __init__(self, paths: list[Path], write: Callable[[str], object]) -> None:
        self.paths, self.write = paths, write
        self.total = sum(path.stat().st_size for path in paths if os.path.isfile(path))
        self.bar = Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
        self.task = self.bar.add_task("Reading", total=self.total)
        self.count, self.logged_at = 0, time.monotonic()

    def __enter__(self) -> Self:
        if not self.bar.disable:
            self.bar.start()
        return self

    def __exit__(self, *error: object) -> None:
        if not self.bar.disable:
            self.bar.stop()

    def sources(self) -> list[engine.Source]:
        return [(str(path), partial(self._open, path)) for path in self.paths]

    @contextmanager
    def _open(self, path: Path) -> Iterator[IO[bytes]]:
        with path.open("rb") as file:
            yield self.bar.wrap_file(file, self.total, task_id=self.task)

    def advance(self) -> None:
        self.count += 1
        if self.count % 100:
            return
        self.bar.update(self.task, description=f"{self.count:,} calls")
        if self.bar.disable and time.monotonic() - self.logged_at > LOG_EVERY_S:
            self.write(f"{self.count:,} calls so far; {self.bar.tasks[0].percentage:.0f}% of the input read")
            self.logged_at = time.monotonic()

    def say(self, line: str) -> None:
        if self.bar.disable:
            self.write(line)
        else:
            self.bar.console.out(line, highlight=False)
