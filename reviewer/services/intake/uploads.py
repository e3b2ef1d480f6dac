"""Files from the upload page: a preview of what they would store, or the real thing."""

import re
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import IO, cast

from django.core.files.uploadedfile import UploadedFile

from autoreview.formats.records import Options, Problem, Remark
from reviewer import engine
from reviewer.models import User
from reviewer.services.intake import batches
from reviewer.services.intake.chosen_recordings import ChosenRecordings

MAX_DECOMPRESSED_BYTES = 256 << 20
SHOWN_CALLS = 10
SHOWN_CHARS = 1 << 20  # a call that is shown stays in memory
SHOWN_REMARKS = 20
MAX_PROBLEMS = 1_000
TOO_MANY_PROBLEMS = "There were too many problems, so the rest was not read."
SHEET_UNREAD = "Calls would lack that sheet's values, so nothing is imported. Mend it, or leave it out."
_SHEET = re.compile(r"\.(csv|tsv|txt|xlsx?)(\.gz)?(, sheet .*)?$", re.IGNORECASE)


@dataclass
class Report:
    summary: batches.Summary = field(default_factory=batches.Summary)
    samples: list[batches.Stored] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    recordings: int = 0
    stopped: str = ""  # why the rest was not read

    def note(self, remark: Remark) -> None:
        shown = self.problems if isinstance(remark, Problem) else self.warnings
        if len(shown) < SHOWN_REMARKS:
            shown.append(str(remark))

    @property
    def call_count(self) -> int:
        return self.summary.results.total()

    @property
    def has_room(self) -> bool:
        return len(self.samples) < SHOWN_CALLS and sum(one.entry.size for one in self.samples) < SHOWN_CHARS

    @property
    def changes(self) -> int:
        return self.call_count - self.summary.results["unchanged"]


def files_import(
    files: Sequence[UploadedFile],
    options: Options,
    *,
    fair: bool,
    dry_run: bool,
    user: User | None = None,
) -> Report:
    """A dry run does all the same work and rolls it back, so a preview shows conflicts too."""
    sounds = ChosenRecordings(files)
    sources = [_source(file) for file in sounds.others]
    records = engine.read_sources(sources, replace(options, most_bytes=MAX_DECOMPRESSED_BYTES))
    report, names = Report(), [name for name, _ in sources]
    for step in batches.records_store(records, fair=fair, dry_run=dry_run, user=user):
        if remark := report.summary.count(step):
            report.note(remark)
        elif isinstance(step, batches.Stored):
            sounds.offer(step)
            if report.has_room:
                report.samples.append(step)
        if _spoils_others(step, names):  # sheets are read first, so nothing is stored yet
            report.stopped = SHEET_UNREAD
        elif report.summary.problems >= MAX_PROBLEMS:
            report.stopped = TOO_MANY_PROBLEMS
        if report.stopped:
            return report
    report.recordings, remarks = sounds.store(dry_run=dry_run, user=user)
    for remark in remarks:
        report.summary.count(remark)
        report.note(remark)
    report.warnings += report.summary.warnings()
    return report


def _source(file: UploadedFile) -> engine.Source:
    return file.name or "upload", lambda: nullcontext(cast(IO[bytes], file))


def _spoils_others(step: batches.Stored | Remark, names: Sequence[str]) -> bool:
    """A sheet could not be read, and other files may hold the calls whose values it gives."""
    if not isinstance(step, Problem) or step.call is not None or not _SHEET.search(step.source):
        return False
    return len(names) > 1 or names[0].lower().endswith(".zip")
