import pytest
from django.db import OperationalError
from django.db.backends.utils import CursorWrapper


@pytest.mark.parametrize(("error", "status"), [(OperationalError, 503), (KeyError, 500)])
def test_only_a_lost_database_asks_for_a_retry(api, client, reviewer, monkeypatch, error, status):
    def fail(*args):
        raise error

    client.force_login(reviewer)
    client.raise_request_exception = api.raise_request_exception = False
    with monkeypatch.context() as patch:
        patch.setattr(CursorWrapper, "_execute", fail)
        page, reply = client.get("/review/"), api.get("/api/results")
    assert (page.status_code, reply.status_code) == (status, status)
    assert ("Retry-After" in reply) == (status == 503)
    assert reply.json()["detail"]
