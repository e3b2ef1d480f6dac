"""Plants a marker in a call, makes everything fail on it, and looks for it wherever errors end up."""

import json
import os
import zlib
from base64 import b64decode
from contextlib import suppress
from urllib.error import HTTPError
from urllib.request import Request

import pytest
import redis

from reviewer.runtime import servers
from reviewer.runtime.home import Home
from tests.reviewer.factories import PASSWORD
from tests.reviewer.outside import WAV, call_json
from tests.reviewer.running.visitor import Visitor

MARKER = "zebulon"
PREPARE = f"""
from autoreview.schema.forms import parse_form
from reviewer.models import User, Webhook
from reviewer.services.intake import fields
from reviewer.services.accounts import tokens
fields.fields_load(parse_form(b'[fields.group_number]\\nkind = "code"\\ntriggers = ["group number"]'))
User.objects.create_user("ada", password="{PASSWORD}", role="admin")
Webhook.objects.create(name="Billing", url="RECEIVER", allow_private=True)
print(tokens.token_create("bot")[1])
"""
MISBEHAVE = """
import threading, warnings
from reviewer.models import Transcript
text = Transcript.objects.first().content
class Stubborn:
    def __del__(self, text=text): raise OSError(text)
Stubborn()
warnings.warn(text)
thread = threading.Thread(target=float, args=[text]); thread.start(); thread.join()
raise KeyError(text)
"""
# A database error that quotes the call, as a failed constraint or a bad cast would.
FAULT = """
CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    RAISE EXCEPTION '%', (SELECT max(content) FROM reviewer_transcript);
END $$
"""


class Installation:
    def __init__(self, operator, token):
        self.home, self.url, self.token = Home(operator.home), operator.url, token
        self.admin = Visitor(operator.url, "ada", PASSWORD)

    def sql(self, statement):
        with servers.Postgres(self.home).connect(servers.DATABASE) as connection:
            cursor = connection.execute(statement)
            return cursor.description and cursor.fetchall()

    def fail(self, event, table):
        self.sql(f"CREATE TRIGGER fault BEFORE {event} ON reviewer_{table} EXECUTE FUNCTION fail()")

    def send(self, path, body=None, method=None, **headers):
        body = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        headers |= {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        try:
            reply = self.admin.opener.open(Request(self.url + path, body, headers, method=method), timeout=60)
        except HTTPError as error:
            reply = error
        with reply:
            return reply.status, reply.read().decode()

    def queue_contents(self):
        """Every key and value, with those that RQ compresses opened."""
        with redis.Redis(unix_socket_path=str(servers.Valkey(self.home).socket)) as queue:
            readers = {
                b"hash": lambda key: queue.hvals(key),
                b"stream": lambda key: [part for _, entry in queue.xrange(key) for part in entry.values()],
                b"list": lambda key: queue.lrange(key, 0, -1),
                b"zset": lambda key: queue.zrange(key, 0, -1),
                b"set": lambda key: queue.smembers(key),
                b"string": lambda key: [queue.get(key) or b""],
                b"none": lambda key: [],
            }
            return str([[key, *map(inflated, readers[queue.type(key)](key))] for key in queue.scan_iter()])


def inflated(value):
    for decode in (bytes, b64decode):
        with suppress(zlib.error, ValueError):
            return zlib.decompress(decode(value))
    return value


@pytest.fixture
def careless_umask():
    usual = os.umask(0)
    yield
    os.umask(usual)


def test_no_error_gives_a_call_away_and_no_file_does(operator, serve, careless_umask):
    receiver = serve(*[(500, {}, MARKER.encode())] * 3)
    operator.start("serve", "--web-processes", "1")
    token = operator.run(
        "shell", "--no-imports", "-c", PREPARE.replace("RECEIVER", receiver.url)
    ).stdout.strip()
    app = Installation(operator, token)
    call = call_json(f"{MARKER}-1", {"group_number": MARKER}, said=MARKER, payer=MARKER, client=MARKER)
    app.sql(FAULT)

    app.fail("INSERT", "evidence")
    assert app.send("/api/calls", call)[0] == 201
    assert app.send(f"/api/calls/{MARKER}-1/recording", WAV, "PUT")[0] == 204
    operator.expect("on queue score failed|Scoring failed")

    app.fail("INSERT", "deliveryattempt")
    assert app.send(f"/api/calls/{MARKER}-1/gold", {"gold": {"group_number": f"{MARKER}2"}})[0] == 200
    operator.expect("on queue deliver failed")
    assert MARKER in receiver.requests[0].body.decode()

    app.fail("UPDATE OF stage", "modelversion")
    printed = [operator.run("retrain", "--wait").stderr]
    assert "failed" in printed[0]

    artifact = {"messages": [{"role": "user", "message": MARKER}]}
    report = {"type": "end-of-call-report", "call": {"id": f"{MARKER}-1"}, "artifact": artifact}
    assert app.send("/api/vapi", {"message": report})[0] == 200
    operator.expect("Vapi sent call 1 again")

    app.fail("INSERT", "access")
    replies = [
        app.send("/api/calls", call | {"id": "2", "turns": MARKER}),
        app.send("/api/calls", call | {"id": "2", "started_at": MARKER, "priority": MARKER}),
        app.send("/api/calls", f'{{"turns": ["{MARKER}'.encode()),
        app.send(f"/api/calls/{MARKER}-1/gold", {"gold": {"group_number": [MARKER]}}),
        app.send(f"/api/calls/{MARKER}-1"),
        app.send(f"/calls/1/?q={MARKER}"),
        app.send(f"/calls/{MARKER}/"),
        app.send(f"/review/?item={MARKER}"),
        app.send("/review/settle/", {"value": MARKER}),
        app.send("/login/", Host=f"{MARKER}.test"),
    ]
    assert [status for status, _ in replies] == [422, 422, 422, 422, 500, 500, 404, 400, 403, 400]
    operator.expect("Status 500 for /api/calls/<path:id>")

    printed += [operator.run(*words).stderr for words in (["export_results"], ["shell", "-c", MISBEHAVE])]
    assert all(kind in printed[2] for kind in ("OSError", "UserWarning", "ValueError", "KeyError"))
    assert "RaiseException [P0001]" in printed[1]

    operator.wait_until(lambda: app.sql("SELECT id FROM reviewer_alert"))
    tables = ("alert", "access", "modelversion", "deliveryattempt")
    places = {
        "replies": replies,
        "commands": printed,
        "queue": app.queue_contents(),
        "alerts and history": [app.sql(f"SELECT t::text FROM reviewer_{table} t") for table in tables],
        **{log.name: log.read_text() for log in [operator.log, *operator.home.glob("*.log")]},
    }
    assert "RaiseException" in places["queue"]
    assert {"log", "postgres.log", "valkey-server.log"} <= places.keys()
    assert [name for name, text in places.items() if MARKER in str(text).lower()] == []

    entries = [*operator.home.iterdir(), *app.home.recordings.rglob("*")]
    assert [entry for entry in entries if entry.stat().st_mode & 0o077] == []
    assert operator.home.stat().st_mode & 0o777 == (0o711 if os.geteuid() == 0 else 0o700)
