import logging
import socket

import django_rq
import pytest

from reviewer.jobs import worker
from reviewer.runtime import middleware, supervisor
from reviewer.runtime.environment import SetupError
from reviewer.runtime.home import Home
from reviewer.runtime.logs import SafeFormatter
from reviewer.services.enqueuing import Job

MARKER = "patient " + "Zebulon"  # in two parts, since a traceback quotes its source lines


def fail():
    try:
        raise KeyError(MARKER)
    except KeyError as error:
        raise ValueError(MARKER) from error


def test_a_logged_exception_keeps_its_place_and_type_but_not_its_message(caplog):
    try:
        fail()
    except ValueError:
        logging.getLogger("reviewer").exception("It failed")
    text = SafeFormatter().format(caplog.records[0])
    assert all(part in text for part in ("in fail", "KeyError", "ValueError"))
    assert MARKER not in text


def test_so_does_a_failed_job(transactional_db, caplog, monkeypatch):
    monkeypatch.setattr(worker.Worker, "_install_signal_handlers", lambda self: None)
    job = django_rq.get_queue("score").enqueue(fail)
    worker.work("score", burst=True)
    stored = job.latest_result().exc_string
    assert "ValueError" in stored
    assert MARKER not in stored + caplog.text


def test_healthz_answers_any_host_and_names_what_is_down(db, client, settings, monkeypatch, tmp_path):
    assert client.get("/healthz", headers={"host": "probe.invalid"}).status_code == 200
    settings.RQ_QUEUES = {"score": {"URL": f"unix://{tmp_path}/nothing"}}
    monkeypatch.setattr(middleware, "is_migrated", lambda: False)
    response = client.get("/healthz")
    assert (response.status_code, response.json()) == (
        503,
        {"database": "not migrated", "queue": "unreachable", "disk": "ok"},
    )


def test_pages_carry_the_policy_and_static_files_need_no_collecting(db, client):
    policy = client.get("/login/")["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "unsafe" not in policy
    assert client.get("/static/reviewer/admin.css").status_code == 200


@pytest.mark.parametrize("name", ["x" * 120, "with space", "a,b", "données"])
def test_sockets_get_a_short_plain_path_of_their_own(tmp_path, name):
    one, other = Home(tmp_path / name).sockets, Home(tmp_path / f"{name}2").sockets
    assert len(bytes(one / ".s.PGSQL.5432")) < 104
    assert name not in str(one)
    assert one != other


def test_the_secret_key_is_made_once_for_each_folder(tmp_path):
    one, other = Home(tmp_path / "a"), Home(tmp_path / "b")
    assert one.secret_key() == one.secret_key() != other.secret_key()
    assert len(one.secret_key()) >= 50


def test_a_busy_port_is_named(monkeypatch):
    monkeypatch.setattr(supervisor, "GRACE_S", -1)
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SetupError, match="in use"):
        supervisor.listen(*taken.getsockname())


@pytest.mark.parametrize("path", ["reviewer.jobs.score", "reviewer.transfers.deliver"])
def test_a_job_that_an_earlier_version_queued_is_dropped_quietly(transactional_db, monkeypatch, caplog, path):
    monkeypatch.setattr(worker.Worker, "_install_signal_handlers", lambda self: None)
    queue = django_rq.get_queue("score")
    queue.enqueue(path)
    queue.enqueue(Job.SCORE.path)
    worker.work("score", burst=True)
    assert (queue.count, queue.failed_job_registry.count, caplog.messages) == (0, 0, [])
