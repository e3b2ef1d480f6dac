import shutil
from types import SimpleNamespace

import pytest
from django.db import DatabaseError, connection

from reviewer.jobs import chores
from reviewer.models import Call
from reviewer.services.supervision import alerts
from tests.reviewer.outside import call_json

GB = 1 << 30


def fill(table):
    """Postgres itself raises its error for a full disk, as an external one would. The test rolls it back."""
    with connection.cursor() as cursor:
        cursor.execute(
            "CREATE OR REPLACE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql "
            "AS $$ BEGIN RAISE disk_full; END $$;"
            f"CREATE TRIGGER no_room BEFORE INSERT ON {table} FOR EACH ROW EXECUTE FUNCTION no_room()"
        )


@pytest.mark.parametrize(
    ("total", "free", "status", "alerted"),
    [
        (100 * GB, 5 * GB, 200, []),
        (100 * GB, GB, 200, ["low"]),
        (100 * GB, GB // 100, 503, ["full"]),
        (GB // 20, GB // 21, 200, []),
    ],
)
def test_this_hosts_disk_is_measured(form, client, monkeypatch, total, free, status, alerted):
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda place: SimpleNamespace(total=total, free=free))
        alerts.alerts_update()
        assert client.get("/healthz").status_code == status
    assert [alert.subject for alert in alerts.banners()] == alerted


def test_a_database_with_no_room_is_named_everywhere(api, client, make_user, mailoutbox):
    make_user("ada", "admin", email="ada@example.com")
    fill("reviewer_call")
    fill("reviewer_alert")
    api.raise_request_exception = False
    reply = api.send(call_json())
    assert (reply.status_code, reply["Retry-After"], Call.objects.count()) == (503, "60", 0)
    assert reply.json() == {"detail": "the server's disk is full"}
    health = client.get("/healthz")
    assert (health.status_code, health.json()["disk"]) == (503, "full")
    for _ in "12":
        with pytest.raises(DatabaseError):
            chores.monitor()
    assert [mail.subject for mail in mailoutbox] == ["Auto Review: The disk is full, or nearly"]
