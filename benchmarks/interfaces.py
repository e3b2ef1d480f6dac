"""Times every page, endpoint and command, on the demo's data and on a large installation.

The review screen's actions are in `review`, imports in `ingest`, and retraining's engine in `engine`.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path

from benchmarks import _app
from benchmarks._corpora import BENEFITS
from benchmarks._ingest_files import new_calls, write_lines
from benchmarks._person import Person

Timings = Iterator[tuple[str, float]]  # a name, and milliseconds
PAGES = (
    *("/login/", "/password/", "/review/", "/calls/", "/escalations/", "/dashboard/", "/dashboard/report/"),
    *("/recognition/", "/approval/", "/approval/send-back/count/?since=2000-01-01", "/setup/", "/import/"),
    *("/export/", "/admin/", "/api/docs", "/api/openapi.json", "/healthz"),
)


def typical(act: Callable[[], object]) -> float:
    """The median of nine tries, or of as many as fit in three seconds."""
    times: list[float] = []
    while len(times) < 9 and sum(times) < 3:
        started = time.perf_counter()
        act()
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times)


def pages(served: _app.Served) -> Timings:
    from reviewer.models import Call, Measurement, ModelVersion

    person, call = Person.log_in("admin", served.port), Call.objects.latest("pk")
    person.request("/recognition/")  # which has its calls read, so that the whole report is timed below
    while Measurement.objects.filter(state=Measurement.State.WAITING).exists():
        time.sleep(1)
    with_ids = {
        "/calls/{}/": call.pk,
        "/calls/{}/erase/": call.pk,
        "/admin/reviewer/modelversion/{}/change/": ModelVersion.objects.latest("pk").pk,
    }
    for path in [*PAGES, *with_ids]:
        yield path.format("N"), typical(partial(person.request, path.format(with_ids.get(path))))
    yield "The slowest admin list", max(typical(partial(person.request, path)) for path in _app.admin_lists())
    for name, query in [("id", call.external_id), ("value", "yes")]:
        yield f"Finding a call by {name}", typical(partial(person.request, "/calls/", {"q": query}))
    yield "Exporting everything from the browser", person.request("/export/", {"format": "csv"})


def endpoints(served: _app.Served) -> Timings:
    from reviewer.models import Token
    from reviewer.services.accounts.tokens import token_create

    headers = {"Authorization": f"Bearer {token_create('benchmark', Token.Scope.values)[1]}"}
    prefix, audio = f"api{time.time_ns()}", min((BENEFITS / "audio").iterdir()).read_bytes()

    def ask(method: str, path: str, bodies: Iterator[bytes] | None = None) -> tuple[str, float]:
        numbers = count()

        def once() -> None:
            address = path.replace("ID", f"{prefix}-{next(numbers)}")
            status, reply = served.request(method, address, next(bodies) if bodies else None, headers)
            if status >= 300:
                sys.exit(f"{method} {path} answered {status}: {reply[:500]!r}")

        return f"{method} {path}", typical(once)

    yield ask("POST", "/api/calls", iter([json.dumps(call).encode() for call in new_calls(prefix, 9)]))
    yield ask("GET", "/api/calls/ID")
    yield ask("POST", "/api/calls/ID/gold", iter(9 * [b'{"gold": {"group_number": "AD0156"}}']))
    yield ask("PUT", "/api/calls/ID/recording", iter(9 * [audio]))
    yield ask("GET", "/api/results")
    yield ask("DELETE", "/api/calls/ID")


def exports() -> Timings:
    for name in ("csv", "jsonl"):
        yield f"export_results, {name}", 1000 * _app.run("export_results", "--format", name)[0]


def commands(scratch: Path) -> Timings:
    name = f"cli{time.time_ns()}"
    write_lines(scratch / "one.jsonl", new_calls(name, 1))
    for label, *arguments in [
        ("create_user", name, "--role", "reviewer"),
        ("create_token", name),
        ("import_calls, one call", str(scratch / "one.jsonl")),
        ("erase_calls, one call", f"{name}-0"),
        ("backup", str(scratch / "backup")),
        ("retrain, with its rescan", "--wait"),
    ]:
        yield label, 1000 * _app.run(label.partition(",")[0], *arguments)[0]
    with tempfile.TemporaryDirectory(dir="/tmp") as empty:
        yield "restore, into a new folder", 1000 * _app.run("restore", scratch / "backup", home=empty)[0]


def measure(fields: int, keep: Path | None, only_exports: bool) -> Timings:
    from django.db import connection

    with _app.installation(keep), tempfile.TemporaryDirectory() as scratch:
        from benchmarks._large_installation import prepare

        prepare(fields, fields // 10)
        yield from exports()
        if only_exports:
            return
        with _app.serving() as served:
            yield from pages(served)
            yield from endpoints(served)
        connection.close()
        yield from commands(Path(scratch))


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench interfaces", description=__doc__)
    parser.add_argument("--fields", type=int, help="time only one installation, of about this size")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="build that here, or reuse what is here")
    parser.add_argument("--only-exports", action="store_true", help="of that one; they change no call")
    options = parser.parse_args()
    if (options.keep or options.only_exports) and not options.fields:
        parser.error("--keep and --only-exports need --fields")
    if options.fields:
        for name, time_ms in measure(options.fields, options.keep, options.only_exports):
            print(f"{name}\t{time_ms:,.0f}", flush=True)
        return
    command = [sys.executable, "-m", "benchmarks.interfaces", "--fields"]  # Django is set up once a process
    small, large = (subprocess.check_output([*command, size], text=True) for size in ("1000", "1000000"))
    print(f"{_app.machine()}\n| | Small, ms | Large, ms |\n|---|--:|--:|")
    for one, other in zip(small.splitlines(), large.splitlines(), strict=True):
        print("| " + " | ".join([*one.split("\t"), other.split("\t")[1]]) + " |")


if __name__ == "__main__":
    main()
