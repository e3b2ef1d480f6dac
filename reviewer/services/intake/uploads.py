"""Files from the upload page: a preview of what they would store, or the real thing."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial

from django.core.files.uploadedfile import UploadedFile

from autoreview.formats.records import Options, Problem
from reviewer import engine
from reviewer.models import User
from reviewer.services.intake import batches

MAX_DECOMPRESSED_BYTES = 256 << 20
SHOWN_CALLS = 10
SHOWN_CHARS = 1 << 20  # a call that is shown stays in memory
SHOWN_REMARKS = 20
MAX_PROBLEMS = 1_000


@dataclass
class Report:
    summary: batches.Summary = field(default_factory=batches.Summary)
    samples: list[batches.Stored] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    gave_up: bool = False

    @property
    def has_room(self) -> bool:
        return len(self.samples) < SHOWN_CALLS and sum(one.entry.size for one in self.samples) < SHOWN_CHARS

    @property
    def changes(self) -> int:
        return self.summary.results["created"] + self.summary.results["updated"]


def files_import(
    files: Sequence[UploadedFile],
    options: Options,
    *,
    fair: bool,
    dry_run: bool,
    user: User | None = None,
) -> Report:
    """A dry run does all the same work and rolls it back, so a preview shows conflicts too."""
    sources: list[engine.Source] = [(file.name or "upload", partial(nullcontext, file)) for file in files]  # type: ignore[misc]
    records = engine.read_sources(sources, replace(options, most_bytes=MAX_DECOMPRESSED_BYTES))
    report = Report()
    for step in batches.records_store(records, fair=fair, dry_run=dry_run, user=user):
        if remark := report.summary.count(step):
            shown = report.problems if isinstance(remark, Problem) else report.warnings
            if len(shown) < SHOWN_REMARKS:
                shown.append(str(remark))
        elif isinstance(step, batches.Stored) and report.has_room:
            report.samples.append(step)
        if report.summary.problems >= MAX_PROBLEMS:
            report.gave_up = True
            break
    report.warnings += report.summary.warnings()
    return report
