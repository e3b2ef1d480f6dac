"""How fast calls get in: files through `import_calls`, and requests to a running `serve`.

Everything runs as the real commands, on a throw-away data folder. An import's time includes its start-up.
Its peak is that of its largest process.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from benchmarks import _ingest_files as files
from benchmarks._app import Served, installation, machine, run, serving
from benchmarks._ingest_files import Json, new_calls

CALLS_A_SECOND, POST_MS = 1000, 25  # the targets, the second at the 95th percentile
Writer = Callable[[Path, Iterable[Json]], None]

# Ways with the same id prefix meet the same calls again.
WAYS: list[tuple[str, str, str, Writer]] = [
    ("JSON Lines", "lines", "calls.jsonl", files.write_lines),
    ("  the same again", "lines", "calls.jsonl", files.write_lines),
    ("JSON Lines, gzipped", "gzip", "calls.jsonl.gz", files.write_lines),
    ("JSON array", "array", "calls.json", files.write_array),
    (
        "Retell reports",
        "retell",
        "r.jsonl",
        lambda path, calls: files.write_lines(path, map(files.as_retell, calls)),
    ),
    (
        "Deepgram words",
        "words",
        "d.jsonl",
        lambda path, calls: files.write_lines(path, map(files.as_deepgram, calls)),
    ),
    ("CSV of turns", "turns", "turns.csv", files.write_turns),
    ("CSV of values, for stored calls", "turns", "values.csv", files.write_values),
    ("Excel of values, for stored calls", "words", "values.xlsx", files.write_values),
]


def time_files(folder: Path, small: int, large: int, only: str) -> None:
    print(f"\n{'import_calls':<36}{f'{small:,} calls':>16}{f'{large:,} calls':>16}{'calls/s':>9}")
    for name, prefix, filename, write in WAYS:
        if only and name != only:
            continue
        line = f"{name:<36}"
        for count in (small, large):
            write(folder / filename, new_calls(f"{prefix}{count}", count))
            seconds, megabytes = run("import_calls", folder / filename)
            line += f"{seconds:>7.1f} s{megabytes:>4.0f} MB"
            (folder / filename).unlink()
        rate = large / seconds
        print(
            f"{line}{rate:>9,.0f}  {'reaches' if rate >= CALLS_A_SECOND else 'BELOW'} {CALLS_A_SECOND:,}",
            flush=True,
        )


def post(served: Served, token: str, path: str, content: Json | list[Json]) -> float:
    """Milliseconds from opening a connection to the end of the reply."""
    body = json.dumps(content).encode()
    started = time.perf_counter()
    status, reply = served.request("POST", path, body, {"Authorization": f"Bearer {token}"})
    if status > 201 or b'"created"' not in reply:
        sys.exit(f"{path} answered {status}: {reply[:500]!r}")
    return 1000 * (time.perf_counter() - started)


def time_requests(title: str, token: str, count: int, pause_s: float) -> None:
    print(f"\n{title:<52}{'median':>9}{'p95':>7}  ms")
    lists = (list(new_calls(f"{title} list {number}", 100)) for number in range(10))
    ways: list[tuple[str, str, Iterable[Json | list[Json]], int]] = [
        ("", "/api/calls", new_calls(f"{title} warm", 50), 0),
        ("POST one call", "/api/calls", new_calls(f"{title} one", count), POST_MS),
        (
            "POST one Retell report",
            "/api/retell",
            map(files.as_retell, new_calls(f"{title} r", count)),
            POST_MS,
        ),
        ("POST a list of 100", "/api/calls", lists, 0),
    ]
    with serving() as served:
        for name, path, bodies, target_ms in ways:
            times = []
            for body in bodies:
                times.append(post(served, token, path, body))
                time.sleep(pause_s)
            p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
            verdict = f"{'within' if p95 <= target_ms else 'OVER'} {target_ms}" if target_ms else ""
            if name:
                print(f"{name:<52}{statistics.median(times):>9.1f}{p95:>7.1f}  {verdict}", flush=True)
    print(machine())


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench ingest", description=__doc__)
    parser.add_argument("--small", type=int, default=100)
    parser.add_argument("--large", type=int, default=20_000)
    parser.add_argument("--requests", type=int, default=300)
    parser.add_argument("--pause", type=float, default=0.05, help="seconds between requests")
    names = [name for name, *_ in WAYS if "again" not in name and "stored" not in name]
    parser.add_argument("--only", choices=names, default="", help="time this import, and no requests")
    options = parser.parse_args()
    with installation(), tempfile.TemporaryDirectory() as scratch:
        from reviewer.services.accounts.tokens import token_create

        _, token = token_create("benchmark")
        files.write_lines(first := Path(scratch) / "first.jsonl", new_calls("first", 1))
        run("import_calls", first, "--fields", files.SAMPLE / "fields.toml")
        print(machine())
        if not options.only:
            time_requests("A new installation", token, options.requests, options.pause)
        time_files(Path(scratch), options.small, options.large, options.only)
        if not options.only:
            time_requests("While the workers score all those", token, options.requests, options.pause)


if __name__ == "__main__":
    main()
