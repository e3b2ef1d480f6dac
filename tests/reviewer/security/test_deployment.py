"""The headers, the deployment checks and the data folder."""

import os
import stat
import subprocess
import sys

import pytest

from reviewer.runtime import home
from reviewer.runtime.home import Home


@pytest.mark.parametrize(
    ("url", "host", "status"),
    [
        ("/static/reviewer/logo.svg", "localhost", 200),
        ("/healthz", "localhost", 200),
        ("/nothing/", "localhost", 404),
        ("/login/", "unlisted.test", 400),
    ],
)
def test_the_policy_is_on_what_no_view_answers(db, client, url, host, status):
    response = client.get(url, headers={"host": host})
    policy = response["Content-Security-Policy"]
    assert (response.status_code, "default-src 'self'" in policy, "unsafe" in policy) == (status, True, False)


def test_check_deploy_is_clean_behind_tls(tmp_path):
    environment = {**os.environ, "AUTOREVIEW_HOME": str(tmp_path), "AUTOREVIEW_URL": "https://review.test"}
    command = [sys.executable, "-m", "reviewer.manage", "check", "--deploy", "--fail-level", "WARNING"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("System check identified no issues (0 silenced).\n", "")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture(params=[(True, 0o711), (False, 0o700)], ids=["root", "user"])
def private(request, monkeypatch):
    """The folder's mode for this kind of user, under a umask that protects nothing."""
    is_root, folder_mode = request.param
    monkeypatch.setattr(home, "is_root", lambda: is_root)
    usual = os.umask(0)
    yield folder_mode
    os.umask(usual)


def test_a_new_folder_is_private(tmp_path, private):
    folder = tmp_path / "new/home"
    Home(folder).secret_key()
    assert (mode(folder.parent), mode(folder)) == (0o755, private)
    assert {entry.name: mode(entry) for entry in folder.iterdir()} == {
        "recordings": 0o700,
        "secret-key": 0o600,
    }


@pytest.mark.parametrize("shared", [False, True])
def test_what_a_copy_has_loosened_is_closed_again_and_other_files_are_left(tmp_path, private, shared):
    folders, files = ["recordings", "postgres"], ["secret-key", "postgres.log"]
    for name in folders:
        (tmp_path / name).mkdir()
    for name in [*files, *["notes.log"] * shared]:
        (tmp_path / name).touch()
    tmp_path.chmod(0o755)
    Home(tmp_path).create()
    assert mode(tmp_path) == (0o755 if shared else private)
    expected = (
        dict.fromkeys(folders, 0o700) | dict.fromkeys(files, 0o600) | ({"notes.log": 0o666} if shared else {})
    )
    assert {entry.name: mode(entry) for entry in tmp_path.iterdir()} == expected
