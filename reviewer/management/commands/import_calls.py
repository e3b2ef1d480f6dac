from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from reviewer import engine
from reviewer.models import Call, Installation
from reviewer.services import fields, importing


class Command(BaseCommand):
    help = "Store calls and have them scored. Importing the same calls again changes nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        parser.add_argument("--fields", type=Path, metavar="FILE", help="field definitions to load first")
        parser.add_argument(
            "--replace-fields", action="store_true", help="let that file change the stored definitions"
        )
        parser.add_argument(
            "--fair",
            action="store_true",
            help="these calls were not picked for looking right or wrong, so they may certify a model",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["fields"]:
            self._load_fields(options["fields"], options["replace_fields"])
        self.counts: Counter[str] = Counter()
        self.undefined: Counter[str] = Counter()
        for path in options["files"]:
            self._import(path, options["fair"])
        for name, count in self.undefined.items():
            self.stderr.write(f"No definition for {name}: kept in {count:,} calls, but not reviewed.")
        problems = self.counts.pop("problems", 0)
        summary = ", ".join(f"{count:,} {result}" for result, count in self.counts.items())
        self.stdout.write(f"Calls: {summary or 'none stored'}.")
        if problems:
            raise CommandError(f"{problems:,} could not be stored.")

    def _load_fields(self, path: Path, replace: bool) -> None:
        try:
            self.stdout.write(str(fields.fields_load(engine.load_form(path), replace=replace)))
        except fields.Differs as error:
            raise CommandError(f"{error} Add --replace-fields to overwrite them.") from None
        except engine.InputError as error:
            raise CommandError(error) from None

    def _import(self, path: Path, fair: bool) -> None:
        calls = self._read(path)
        while batch := list(islice(calls, importing.BATCH_SIZE)):
            for call, outcome in zip(batch, importing.calls_import(batch, fair=fair), strict=True):
                if outcome.call is None:
                    self._complain(f"{path}: call {call.id}: {outcome.problem}")
                    continue
                self.counts[outcome.result] += 1
                self.undefined.update(outcome.undefined)
                if call.audio and not outcome.call.audio_url and not outcome.call.recording:
                    self._attach(outcome.call, path.resolve().parent, call.audio)

    def _read(self, path: Path) -> Iterator[engine.Call]:
        for record in engine.read_calls(path, Installation.load().form()):
            if isinstance(record, engine.Call):
                yield record
            else:
                self._complain(str(record))

    def _attach(self, call: Call, folder: Path, audio: str) -> None:
        path = (folder / audio).resolve()
        if not (path.is_relative_to(folder) and path.is_file()):
            self.stderr.write(f"Call {call}: its recording is not in {folder}, so it is stored without one.")
            return
        with path.open("rb") as content:
            importing.recording_attach(call, content, path.name)

    def _complain(self, problem: str) -> None:
        self.counts["problems"] += 1
        self.stderr.write(problem)
