"""Times `autoreview check` and `train` as a user runs them, small and large, on one core."""

import gzip
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks._corpora import BENEFITS, load, varied

LARGE = 10_000
COMMAND = Path(sys.executable).with_name("autoreview")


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
