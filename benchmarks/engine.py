"""Times `autoreview check` and `train` as a user runs them, small and large, on one core."""

import gzip
import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from autoreview.calls import Call
from benchmarks._corpora import BENEFITS, load

LARGE = 10_000
COMMAND = Path(sys.executable).with_name("autoreview")


def varied(calls: list[Call], count: int) -> Iterator[Call]:
    """The sample calls over and over, each round with other digits, so that no cache knows the codes."""
    rng = random.Random(0)
    for number in range(count):
        if number % len(calls) == 0:
            digits = str.maketrans("123456789", "".join(rng.sample("123456789", 9)))
        call = calls[number % len(calls)].model_copy(deep=True, update={"id": f"call-{number}"})
        for alternative in (a for turn in call.turns for a in turn.alternatives or ()):
            if not re.search(r"\$|\b20\d\d\b", alternative.text):
                alternative.text = alternative.text.translate(digits)
                for word in alternative.words or ():
                    word.word = word.word.translate(digits)
        for name in ("group_number", "reference_number"):
            field = call.fields[name]
            if field.gold and " " not in field.gold:
                field.value, field.gold = (
                    field.value and field.value.translate(digits),
                    field.gold.translate(digits),
                )
        yield call


def timed(label: str, fields: int, *arguments: object) -> None:
    start = time.perf_counter()
    process = subprocess.Popen([COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{label} failed")
    wall_s, cpu_s = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    peak_mb = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(
        f"| {label} | {fields:,} | {wall_s:.1f} | {cpu_s:.1f} | {cpu_s / fields * 1000:.2f} | "
        f"{peak_mb:.0f} |",
        flush=True,
    )


def main() -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    earlier, later = load(BENEFITS, "train"), load(BENEFITS, "dev")
    form = ("--fields", BENEFITS / "fields.toml")
    print("| Command | Fields | Wall, s | CPU, s | CPU, ms a field | Peak, MB |\n|---|--:|--:|--:|--:|--:|")
    with TemporaryDirectory() as folder:
        model, large, one = (Path(folder, name) for name in ("model.json", "large.jsonl.gz", "one.jsonl"))
        one.write_text(later[0].model_dump_json(exclude_unset=True))
        large_fields = 0
        with gzip.open(large, "wt", compresslevel=1) as file:
            for call in varied(earlier + later, LARGE):
                print(call.model_dump_json(exclude_unset=True), file=file)
                large_fields += len(call.fields)
        counts = [sum(len(call.fields) for call in calls) for calls in (earlier, later)]
        timed(
            f"`train`, {len(earlier):,} calls",
            counts[0],
            "train",
            BENEFITS / "train.jsonl.gz",
            *form,
            "--out",
            model,
        )
        timed("`check`, 1 call", len(later[0].fields), "check", one, "--model", model)
        timed(f"`check`, {len(later)} calls", counts[1], "check", BENEFITS / "dev.jsonl.gz", "--model", model)
        timed(f"`check`, {LARGE:,} calls", large_fields, "check", large, "--model", model)
        timed(f"`train`, {LARGE:,} calls", large_fields, "train", large, *form, "--out", model)
    print(f"Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
