"""How time and memory grow along each dimension of the input, and what it takes to refuse one past a limit.

Growth is measured as a worker meets it: in a process that has the model loaded and has checked one call.
Refusals are measured on the `autoreview` command, with its start-up.
"""

import argparse
import logging
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from autoreview.formats import Problem, read_calls
from autoreview.formats.convert import as_json
from autoreview.model import Model
from autoreview.schema.calls import Call
from autoreview.schema.forms import load_form
from autoreview.schema.reasons import Reason
from benchmarks._ingest_files import SAMPLE
from benchmarks._limit_inputs import DIMENSIONS, PAST_LIMITS, Input

T = TypeVar("T")
COMMAND = Path(sys.executable).with_name("autoreview")
_models: list[Model] = []  # for forked processes to find


def apart(function: Callable[..., T], *arguments: Any) -> T:
    """In a copy of this process, so that neither its memory nor its caches stay behind."""
    with ProcessPoolExecutor(1, get_context("fork")) as pool:
        return pool.submit(function, *arguments).result()


def megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def save(given: Input, folder: Path) -> Path:
    (folder / "fields.toml").write_text(given.fields, encoding="utf-8")
    (folder / given.name).write_bytes(given.content)
    return folder / given.name


def write_grown(row: int, size: int, folder: Path) -> Path:
    return save(DIMENSIONS[row][3](size), folder)


def write_refused(row: int, folder: Path) -> Path:
    return save(PAST_LIMITS[row][2](), folder)


def measure(path: Path, step: str) -> tuple[float, float, int]:
    """CPU seconds, peak megabytes, and the fields that were flagged for holding too much to read."""
    started, unread = time.process_time(), 0
    form = load_form(path.with_name("fields.toml"))
    calls = map(_valid, read_calls(path, form))
    if step == "convert":
        sum(map(len, map(as_json, calls)))
    else:
        model = _models[0] if step == "model" else Model.untrained(form)
        unread = sum(verdict.code == Reason.UNREAD for verdict in model.check_each(calls, form))
    return time.process_time() - started, megabytes(resource.getrusage(resource.RUSAGE_SELF)), unread


def _valid(record: Call | Problem) -> Call:
    if isinstance(record, Problem):
        raise ValueError(record)
    return record


def growth(folder: Path, only: str) -> None:
    print(
        "| Dimension | Size | Input, MB | `convert` | `check`, no model | `check` | Fields too much to read |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|")
    for row, (name, usual, most, _) in enumerate(DIMENSIONS):
        for size in (
            sorted({usual, 10 * usual, most} if usual else {most // 10, most}) if only in name else ()
        ):
            path = apart(write_grown, row, size, folder)
            results = [apart(measure, path, step) for step in ("convert", "untrained", "model")]
            cells = " | ".join(f"{1000 * cpu_s:,.0f} ms, {peak:.0f} MB" for cpu_s, peak, _ in results)
            megs = path.stat().st_size / (1 << 20)
            print(f"| {name} | {size:,} | {megs:.2f} | {cells} | {results[-1][2] or ''} |", flush=True)


def refusal(*arguments: str | Path) -> tuple[str, float, float]:
    """What a command that must fail said, its CPU seconds and its peak megabytes."""
    process = subprocess.Popen(
        [COMMAND, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    assert process.stderr
    with process.stderr:
        said = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 1 or "Traceback" in said:
        raise ValueError(f"not a clean refusal: {said[-1000:]}")
    return said, usage.ru_utime + usage.ru_stime, megabytes(usage)


def refusals(folder: Path, only: str) -> None:
    print("| Refused by `convert` | File, MB | CPU, s | Peak, MB |\n|---|--:|--:|--:|")
    for row, (name, cause, _) in enumerate(PAST_LIMITS):
        if only in name:
            path = apart(write_refused, row, folder)
            said, cpu_s, peak = refusal("convert", path, "--fields", folder / "fields.toml")
            note = "" if cause in said else f" UNEXPECTED: {said[-200:]}"
            print(
                f"| {name} | {path.stat().st_size / (1 << 20):.1f} | {cpu_s:.1f} | {peak:.0f} |{note}",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench limits", description=__doc__)
    parser.add_argument("--model", type=Path, help="one trained on the sample; by default it is trained now")
    parser.add_argument("--only", default="", help="the rows whose name holds this")
    options = parser.parse_args()
    logging.disable(logging.WARNING)  # of inputs with no bot, and columns with no field
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        refusals(folder, options.only)  # first, since a command's peak memory starts from its parent's
        model = options.model or folder / "model.json"
        if not options.model:
            training = [SAMPLE / "train.jsonl.gz", "--fields", SAMPLE / "fields.toml", "--out", model]
            subprocess.run([COMMAND, "train", *training], check=True, stdout=subprocess.DEVNULL)
        _models.append(Model.load(model))
        for step in ("untrained", "model"):
            measure(apart(write_grown, 0, 40, folder), step)
        print()
        growth(folder, options.only)
    print(f"Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
