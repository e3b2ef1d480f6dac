import pytest

from tests.reviewer.supervising.helpers import install_judge


@pytest.fixture
def model(form, monkeypatch):
    return install_judge(monkeypatch)


@pytest.fixture
def boss(client, supervisor):
    """A browser in which a supervisor is logged in."""
    client.force_login(supervisor)
    return client


@pytest.fixture
def alder_boss(client, make_user):
    """The same, for a supervisor who is limited to one client."""
    client.force_login(make_user("lee", "supervisor", clients=["Alder"]))
    return client
