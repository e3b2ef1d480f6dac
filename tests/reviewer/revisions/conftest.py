import pytest

from tests.reviewer.supervising.helpers import install_judge


@pytest.fixture
def judge(form, monkeypatch):
    return install_judge(monkeypatch)
