"""From `import_calls` to every field decided, with the real `serve` and a certified model.

A field is decided once it is auto-approved or waits for a person with its suggestions.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from autoreview.schema.calls import Call
from benchmarks import _app
from benchmarks._corpora import BENEFITS, load, varied

PAPER_CALLS, TARGET_S, TARGET_MB = 9_456, 60, 1024
POLL_S = 0.25


def write_as_new(path: Path, calls: Iterable[Call], prefix: str) -> None:
    with path.open("w", encoding="utf-8") as file:
        for call in calls:
            gold = {"fields": {name: {"gold"} for name in call.fields}, "audio": True}
            new = call.model_copy(update={"id": f"{prefix}-{call.id}"})
            print(new.model_dump_json(exclude_unset=True, exclude=gold), file=file)  # type: ignore[arg-type]


def time_run(label: str, path: Path, count: int) -> None:
    """Each run has a `serve` of its own, so that it finds nothing cached and no model loaded."""
    from reviewer.models import Call, Item, Status
    from reviewer.services.scoring.claims import calls_unscored

    before = Call.objects.latest("pk").pk
    with _app.serving() as served:
        workers, peak, imported_s = served.children("worker score"), 0, 0.0
        started = time.perf_counter()
        with subprocess.Popen(
            [*_app.COMMAND, "import_calls", path], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as importer:
            while not imported_s or calls_unscored().exists():
                time.sleep(POLL_S)
                peak = max(peak, *(worker.memory_info().rss for worker in workers))
                if not imported_s and importer.poll() is not None:
                    imported_s = time.perf_counter() - started
        seconds = time.perf_counter() - started
    items = Item.objects.filter(call_id__gt=before)
    judged, approved = (
        items.filter(probability__isnull=False).count(),
        items.filter(status=Status.AUTO_APPROVED).count(),
    )
    if importer.returncode or Call.objects.filter(pk__gt=before).count() != count or judged != items.count():
        raise SystemExit("Not every call was imported and judged by the model.")
    reached = count / seconds >= PAPER_CALLS / TARGET_S and peak >> 20 <= TARGET_MB
    print(
        f"| {label} | {judged:,} | {imported_s:.1f} | {seconds:.1f} | {count / seconds:.0f} | {peak >> 20} | "
        f"{approved / judged:.0%} | {'yes' if reached else 'NO'} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench pipeline", description=__doc__)
    parser.add_argument("--calls", type=int, nargs="+", default=[PAPER_CALLS, 100_000])
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the installation in a new folder")
    options = parser.parse_args()
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists")
    sample = load(BENEFITS, "train") + load(BENEFITS, "dev")
    with _app.installation(options.keep), tempfile.TemporaryDirectory() as scratch:
        _app.train_on_sample()
        print(
            f"{_app.machine()}. Target: {PAPER_CALLS / TARGET_S:.0f} calls a second, {TARGET_MB} MB a worker."
        )
        print(
            "| Calls | Fields | Imported, s | Decided, s | Calls a second | Worker, MB | Approved | Reached |"
        )
        print("|---|--:|--:|--:|--:|--:|--:|---|")
        path = Path(scratch) / "calls.jsonl"
        for run, count in enumerate([len(sample), *options.calls]):
            write_as_new(path, varied(sample, count), f"run{run}")
            time_run(f"{count:,}" if run else f"{count:,}, none repeated", path, count)


if __name__ == "__main__":
    main()
