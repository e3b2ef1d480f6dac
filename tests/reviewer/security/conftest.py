from types import SimpleNamespace

import pytest

from reviewer.runtime import idle
from tests.reviewer.identity_provider import provider, running_provider  # noqa: F401
from tests.reviewer.supervising.conftest import model  # noqa: F401


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock that ends logins."""

    def wait(minutes):
        now = idle.time.time() + 60 * minutes
        monkeypatch.setattr(idle, "time", SimpleNamespace(time=lambda: now))

    return wait
