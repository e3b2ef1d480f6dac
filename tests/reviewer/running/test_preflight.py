import pytest

from reviewer.runtime.environment import Preferences, SetupError
from reviewer.runtime.home import Home


def read_all(home):
    return home.addresses.model_dump() | Preferences().model_dump()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "postgres://app:hunter2/x@db.example/calls"),
        ("DATABASE_URL", "postgres://app:12/hunter2@db.example/calls"),
        ("DATABASE_URL", "postgres://app:12#hunter2@db.example/calls"),
        ("DATABASE_URL", "postgres://app:hunter2@db.example"),
        ("DATABASE_URL", "db.example/calls"),
        ("DATABASE_URL", "sqlite:///calls.db"),
        ("REDIS_URL", "queue.example:6379"),
        ("REDIS_URL", "redis://:hunter2?@queue.example"),
        ("AUTOREVIEW_SMTP_URL", "mail.example"),
        ("AUTOREVIEW_URL", "review.example.org"),
        ("AUTOREVIEW_URL", "HTTPS://review.example.org"),  # it would leave the TLS rules off
        ("AUTOREVIEW_URL", "https://example.org/review"),
        ("AUTOREVIEW_TIME_ZONE", "America"),
    ],
)
def test_a_mistaken_variable_is_named_and_not_quoted(monkeypatch, tmp_path, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(SetupError, match=f"^{name}") as caught:
        read_all(Home(tmp_path))
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "postgresql://app:p%40ss%2F@[::1]:5433/calls?sslmode=verify-full"),
        ("DATABASE_URL", "postgres:///calls?host=/run/postgresql"),
        ("DATABASE_URL", "postgres://%2Frun%2Fpostgresql/calls"),
        ("REDIS_URL", "rediss://:secret@queue.example:6380/2"),
        ("REDIS_URL", "unix:///run/valkey.sock"),
        ("AUTOREVIEW_SMTP_URL", "smtps://ada@example.org:secret@mail.example"),
        ("AUTOREVIEW_URL", "https://review.example.org:8443/"),
        ("AUTOREVIEW_TIME_ZONE", "America/Denver"),
    ],
)
def test_the_usual_forms_are_accepted(monkeypatch, tmp_path, name, value):
    monkeypatch.setenv(name, value)
    assert value.rstrip("/") in read_all(Home(tmp_path)).values()


def test_commands_check_the_variables_first(operator):
    operator.environment["DATABASE_URL"] = "sqlite:///calls.db"
    assert operator.run("serve").stderr.startswith("DATABASE_URL must look like")
