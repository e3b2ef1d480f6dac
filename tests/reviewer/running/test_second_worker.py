"""A worker joins with only its settings: its own data folder, and every shared part reached over TCP."""

import json
import signal
import socket
from urllib.parse import quote

import psycopg
import pytest
import redis
from django.conf import settings

from reviewer.runtime import servers
from reviewer.runtime.home import Home
from tests.reviewer.outside import WAV, call_json
from tests.reviewer.running.visitor import Visitor

PASSWORD = "p@ss/w:rd #?%41 é"
LATIN = "ENCODING 'LATIN1' LOCALE_PROVIDER libc LOCALE 'C' TEMPLATE template0"
FIELDS = '[fields.group_number]\nkind = "code"\ntriggers = ["group number"]\n'


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Postgres(servers.Postgres):
    """Also on TCP, where it asks for a password."""

    def __init__(self, home):
        super().__init__(home)
        self.port = free_port()

    def connect(self, database="postgres"):
        place = {"host": str(self.home.sockets), "port": self.port}
        return psycopg.connect(**place, user=servers.DATABASE, dbname=database, autocommit=True)

    def prepare(self):
        command = super().prepare()
        rules = "local all all trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
        (self.home.postgres / "pg_hba.conf").write_text(rules)
        return [*command, "--listen_addresses=127.0.0.1", f"--port={self.port}", "--fsync=off"]


class Valkey(servers.Valkey):
    def __init__(self, home):
        super().__init__(home)
        self.port = free_port()

    def prepare(self):
        return [*super().prepare(), "--bind", "127.0.0.1", "--port", str(self.port)]


@pytest.fixture
def shared(make_operator, s3):
    """The settings that every host gets. The database's owner is no superuser."""
    home = Home(make_operator().home)
    home.create()
    postgres, valkey = Postgres(home), Valkey(home)
    postgres.start()
    valkey.start()
    with postgres.connect() as connection:
        connection.execute(f"CREATE ROLE app LOGIN PASSWORD '{PASSWORD}'")
        connection.execute("CREATE DATABASE calls OWNER app")
        connection.execute(f"CREATE DATABASE latin OWNER app {LATIN}")
    with redis.Redis(unix_socket_path=str(valkey.socket)) as client:
        client.config_set("requirepass", PASSWORD)
    secret = quote(PASSWORD, safe="")
    yield s3.environment | {
        "DATABASE_URL": f"postgres://app:{secret}@127.0.0.1:{postgres.port}/calls",
        "REDIS_URL": f"redis://:{secret}@127.0.0.1:{valkey.port}/3",
    }
    valkey.stop()
    postgres.stop()


def test_it_trains_scores_and_stores_a_recording_that_the_web_server_plays(
    shared, make_operator, s3, serve, tmp_path
):
    first, second, vendor = make_operator(), make_operator(), serve()
    first.environment |= shared
    second.environment |= shared
    first.start("serve", "--web-processes", "1", "--score-workers", "1")
    first.wait_until(lambda: len(first.processes("child worker")) == len(settings.RQ_QUEUES))
    first.process.send_signal(signal.SIGSTOP)  # so that it starts no others: all work is the second's
    first.kill("child worker")
    second.launch("worker", "score", "train", "deliver")

    def send(call):
        (tmp_path / "call.json").write_text(json.dumps(call))
        done = first.run("import_calls", tmp_path / "call.json", "--fields", tmp_path / "fields.toml")
        assert done.returncode == 0, done.stderr

    def wait_for(query):
        with psycopg.connect(shared["DATABASE_URL"], autocommit=True) as database:
            return second.wait_until(lambda: database.execute(query).fetchone())

    (tmp_path / "fields.toml").write_text(FIELDS)
    send(call_json("old", {"group_number": {"value": "8D0156", "gold": "AD0156"}}))
    assert "queued for training" in first.run("retrain").stdout
    (model,) = wait_for("SELECT id FROM reviewer_modelversion WHERE active")

    listing = f"RecordingHost.objects.create(host='{vendor.host}', allow_private=True)"
    assert first.run("shell", "-c", listing).returncode == 0
    send(call_json("new", {"group_number": "8D0156"}, audio=f"{vendor.url}/a.wav"))
    scored = wait_for("SELECT model_id, suggestion FROM reviewer_item WHERE status = 'needs_review'")
    assert scored == (model, "AD0156")

    call, name = wait_for("SELECT id, recording FROM reviewer_call WHERE recording != ''")
    password = first.run("create_user", "rita", "--role", "reviewer").stdout.split()[-1]
    assert Visitor(first.url, "rita", password).fetch(f"/calls/{call}/recording/") == WAV
    assert s3.contents() == {f"calls/{name}": WAV}
    assert not first.processes("child worker")
    for host in (first, second):
        assert not [*(host.home / "recordings").iterdir(), *host.home.glob("postgres*")]


def test_a_worker_with_mistaken_settings_says_which(shared, operator):
    server = shared["DATABASE_URL"].removesuffix("calls")
    mistakes = [
        ("AUTOREVIEW_S3_URL", "", "Set AUTOREVIEW_S3_URL"),  # nobody could play what it stored
        ("REDIS_URL", shared["REDIS_URL"].replace("//:", "//:x"), "check REDIS_URL"),
        ("DATABASE_URL", f"{server}postgres", "Make it the database's owner"),
        ("DATABASE_URL", f"{server}latin", "Create it as UTF8"),
    ]
    for name, value, advice in mistakes:
        operator.environment |= shared | {name: value}
        refused = operator.run("worker", "deliver")
        assert (refused.returncode, advice in refused.stderr) == (1, True), refused.stderr
        assert "Traceback" not in refused.stderr
