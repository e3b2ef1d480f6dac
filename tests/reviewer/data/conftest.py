import pytest

from reviewer.runtime import storage


@pytest.fixture(autouse=True)
def _own_recordings(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "recordings"


@pytest.fixture
def bucket(s3, settings, monkeypatch):
    """Recordings go to the S3 server on loopback."""
    monkeypatch.setattr("botocore.retries.standard.ExponentialBackoff.delay_amount", lambda *_: 0)
    for name, value in s3.environment.items():
        monkeypatch.setenv(name, value)
    settings.STORAGES = {**settings.STORAGES, "default": storage.from_environment(settings.HOME)}
    return s3


@pytest.fixture
def alone(monkeypatch):
    """For restoring in this process, where earlier tests' threads may still hold connections."""
    monkeypatch.setattr("reviewer.runtime.dumps.others_connected", lambda: False)
