"""`backup` on a running installation, and `restore` into another."""

import gzip
import json
import re
import signal
import subprocess
from contextlib import contextmanager

import psycopg
import pytest

from reviewer.runtime import servers
from reviewer.runtime.home import Home
from tests.fixtures import installation
from tests.fixtures.make import FOLDER
from tests.reviewer.running.visitor import Visitor

SERVE = ("serve", "--web-processes", "1")
FLOOR = "SELECT version_floor FROM reviewer_installation"
# Those that the clock keeps up, the log that records the restore, and logins, which are left out.
MOVING = (
    r"reviewer_(tally|tallymark|alert|looserecording|recordingplace|access)"
    r"|django_session|reviewer_feedentry_id_seq"
)


@contextmanager
def database(operator):
    home = Home(operator.home)
    with servers.running(home), servers.Postgres(home).connect(servers.DATABASE) as connection:
        yield connection


def everything(operator):
    """The tables, triggers, sequences and rows, as pg_dump describes them, and the recordings."""
    command = [
        servers.program("pg_dump"),
        "-h",
        Home(operator.home).sockets,
        "-U",
        "autoreview",
        "autoreview",
    ]
    dump = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    # Postgres moves the casts in an index's condition when it reads one back.
    dump = re.sub(r"(?m)^CREATE .*ARRAY\[.*", lambda line: re.sub(r"::text(\[\])?|[()]", "", line[0]), dump)
    moving = re.compile(rf"COPY public\.({MOVING}) |setval\('public\.({MOVING})(_id_seq)?'|\\(un)?restrict")
    parts = [sorted(part.splitlines()) for part in dump.split("\n\n") if not moving.search(part)]
    recordings = {path.name: path.read_bytes() for path in operator.home.glob("recordings/*/*/*")}
    return parts, recordings


def succeed(operator, *arguments):
    done = operator.run(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_everything_comes_back_and_works(make_operator):
    first, second = make_operator(), make_operator()
    backup, calls = first.log.with_name("backup.zip"), first.log.with_name("calls.jsonl")
    succeed(first, "restore", FOLDER / "backup.zip")
    succeed(first, "retrain", "--wait")  # its model is outdated, and `serve` would do this meanwhile
    first.start(*SERVE)
    assert "1 recording to" in succeed(first, "backup", backup)
    assert "Stop `serve`" in first.run("restore", backup, "--replace").stderr
    second.environment["DATABASE_URL"] = f"postgres://autoreview@/autoreview?host={Home(first.home).sockets}"
    assert "on every host" in second.run("restore", backup, "--replace").stderr
    del second.environment["DATABASE_URL"]
    with database(first) as connection:
        original, floor = everything(first), connection.execute(FLOOR).fetchone()
        log = connection.execute("SELECT * FROM reviewer_access ORDER BY id").fetchall()
    first.process.send_signal(signal.SIGINT)

    succeed(second, "restore", backup)
    with database(second) as connection:
        # A restore raises the floor of results' versions, and changes nothing else.
        assert connection.execute(FLOOR).fetchone() > floor
        connection.execute("UPDATE reviewer_installation SET version_floor = %s", floor)
        assert everything(second) == original
        assert connection.execute("SELECT * FROM reviewer_access ORDER BY id").fetchall()[:-1] == log
        for statement in ("DELETE FROM reviewer_decision", "UPDATE reviewer_access SET via = ''"):
            with pytest.raises(psycopg.errors.RestrictViolation):
                connection.execute(statement)

        second.start(*SERVE)
        visitor = Visitor(second.url, installation.ADMIN, installation.PASSWORD)
        (pk,) = connection.execute("SELECT id FROM reviewer_call WHERE recording <> ''").fetchone()
        assert [visitor.fetch(f"/calls/{pk}/recording/")] == list(original[1].values())
        sample = map(json.loads, gzip.decompress((FOLDER / "calls.jsonl.gz").read_bytes()).splitlines())
        live = [
            call | {"id": f"new-{call['id']}", "fields": {n: f["value"] for n, f in call["fields"].items()}}
            for call in sample
        ]
        calls.write_text(json.dumps([call | {"audio": None} for call in live]))
        succeed(second, "import_calls", calls)
        scored = (
            "SELECT FROM reviewer_item item JOIN reviewer_call call ON call.id = item.call_id "
            "WHERE model_id IS NOT NULL AND suggestion IS NOT NULL AND starts_with(external_id, 'new-')"
        )
        second.wait_until(lambda: connection.execute(scored).rowcount)
