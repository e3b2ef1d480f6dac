"""Each process gets a throw-away data folder, whose Postgres and Valkey start when a test first needs them.

Django is imported only inside fixtures, since the engine's tests run without it.
"""

import gc
import os
import shutil
import socket
import tempfile
from contextlib import nullcontext
from pathlib import Path

import pytest

from tests.loopback import loopback_only

if "DJANGO_SETTINGS_MODULE" in os.environ:
    raise pytest.UsageError("Unset DJANGO_SETTINGS_MODULE: the tests must not see a real installation.")

gc.set_threshold(50_000)  # with every library loaded, looking for cycles takes a tenth of the run

for name in list(os.environ):
    if name.startswith(("DATABASE_URL", "REDIS_URL", "AUTOREVIEW_", "AWS_")) and name != "AUTOREVIEW_BROWSER":
        del os.environ[name]
# Left to itself, boto asks the cloud's metadata address for keys, and then calls Amazon.
CLOSED_PORT = socket.socket()
CLOSED_PORT.bind(("127.0.0.1", 0))  # held, so that nothing else can listen there
os.environ |= {
    "AWS_ENDPOINT_URL": f"http://127.0.0.1:{CLOSED_PORT.getsockname()[1]}",
    "AWS_ACCESS_KEY_ID": "test-key",
    "AWS_SECRET_ACCESS_KEY": "test-secret",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "no_proxy": f"127.0.0.1,{os.environ.get('no_proxy') or os.environ.get('NO_PROXY', '')}",
}
# Under /tmp, since root's Postgres runs as another user, who may not reach $TMPDIR.
FOLDER = os.environ["AUTOREVIEW_HOME"] = tempfile.mkdtemp(prefix="autoreview-test-", dir="/tmp")
# Slow as a whole: they drive browsers and servers, train models, or search and simulate at length.
SLOW = [
    Path(__file__).parent / name
    for name in (
        "autoreview/extras/evaluation",
        "autoreview/extras/language_models/test_cascade.py",
        "autoreview/link/test_free_talk.py",
        "autoreview/spoken/test_spoken_properties.py",
        "autoreview/test_cli.py",
        "autoreview/test_fuzz.py",
        "autoreview/test_limits.py",
        "autoreview/training/test_listening_and_correcting.py",
        "autoreview/training/test_training.py",
        "autoreview/verify/test_certification.py",
        "autoreview/verify/test_drift.py",
        "browser",
        "reviewer/running",
        "reviewer/supervising/test_drift.py",
        "reviewer/test_fuzz.py",
    )
]


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes():
    """A worker must start Django itself, on a folder of its own."""
    os.environ.pop("DJANGO_SETTINGS_MODULE", None)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("downloads") or any(map(item.path.is_relative_to, SLOW)):
            item.add_marker("slow")


def pytest_unconfigure():
    CLOSED_PORT.close()
    shutil.rmtree(FOLDER, ignore_errors=True)


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """pytest-django asks for this just before it creates the test database."""
    from django.conf import settings

    from reviewer.runtime import servers

    with servers.running(settings.HOME):
        with servers.Postgres(settings.HOME).connect() as connection:
            connection.execute("ALTER SYSTEM SET fsync = off")
            connection.execute("SELECT pg_reload_conf()")
        yield


@pytest.fixture(scope="session", autouse=True)
def _block_database(django_db_blocker):
    """pytest-django does this itself only if Django starts before the tests are collected."""
    with django_db_blocker.block() if django_db_blocker else nullcontext():
        yield


@pytest.fixture(autouse=True)
def _stay_on_loopback(request):
    if request.node.get_closest_marker("downloads"):
        yield
        return
    with loopback_only() as refused:
        yield
    assert not refused


@pytest.fixture(autouse=True)
def _empty_queues(request):
    """A test that uses the database starts with no jobs waiting."""
    uses_database = {"db", "transactional_db", "live_server"} & set(request.fixturenames)
    if uses_database or request.node.get_closest_marker("django_db"):
        import redis
        from django.conf import settings

        request.getfixturevalue("django_db_setup")
        with redis.Redis.from_url(settings.REDIS_URL) as connection:
            connection.flushall()


def pytest_make_parametrize_id(val, argname):
    """Archives hold the time, and every process must give a test the same id."""
    return argname if isinstance(val, bytes) else None
