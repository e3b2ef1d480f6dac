import os
import signal
import stat
import subprocess
import sys

SERVE = ("serve", "--web-processes", "1")
COUNT_USERS = ("shell", "--no-imports", "-c", "from reviewer.models import User; print(User.objects.count())")


def test_serve_restarts_what_dies_and_ctrl_c_leaves_nothing(operator):
    operator.start(*SERVE)
    assert operator.run("create_user", "ada", "--role", "admin").returncode == 0
    assert operator.healthy()  # that command was not the last one out

    for words in ("worker score", "child web", "valkey-server", "postgres"):
        dead = set(operator.wait_until(lambda words=words: operator.processes(words)))
        operator.kill(words)
        operator.wait_until(lambda words=words, dead=dead: set(operator.processes(words)) - dead)
        operator.wait_until(operator.healthy)

    os.killpg(operator.process.pid, signal.SIGINT)
    assert operator.process.wait(30) == 0
    assert operator.processes() == []
    assert not any(entry.stat().st_mode & 0o077 for entry in operator.home.iterdir())
    assert not operator.home.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH)


def test_data_survives_kill_9_of_serve_and_of_everything(operator):
    assert operator.run("create_user", "ada", "--role", "admin").returncode == 0
    assert operator.processes() == []

    operator.start(*SERVE)
    port = operator.url.rpartition(":")[2]
    operator.kill()
    operator.start(*SERVE, port=port)
    assert operator.run(*COUNT_USERS).stdout == "1\n"

    operator.process.kill()
    operator.wait_until(lambda: not operator.processes())


def test_help_and_settings_start_and_write_nothing(operator):
    assert "--port" in operator.run("demo", "--help").stdout
    subprocess.run([sys.executable, "-c", "import reviewer.settings"], env=operator.environment, check=True)
    assert not operator.home.exists()


def test_an_unreachable_database_is_named_without_a_traceback(operator):
    operator.environment["DATABASE_URL"] = f"postgres://user:secret@/db?host={operator.home}/nothing"
    done = operator.run("create_user", "ada", "--role", "admin")
    assert (done.returncode, "check DATABASE_URL" in done.stderr) == (1, True)
    assert "Traceback" not in done.stderr
    assert "secret" not in done.stderr
    assert not (operator.home / "postgres").exists()
