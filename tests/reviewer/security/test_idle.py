import time
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone

from reviewer.runtime import idle
from reviewer.runtime.environment import Preferences, SetupError
from reviewer.services.accounts import users

HTMX = {"HX-Request": "true"}


@pytest.mark.parametrize("url", ["/calls/", "/admin/"])
def test_a_login_lasts_while_it_is_used_and_ends_when_it_is_not(form, admin_client, wait, url):
    for _ in range(2):
        wait(14)
        assert admin_client.get(url).status_code == 200
    wait(15.1)
    assert admin_client.get(url).url == f"/login/?next={url}"
    assert not Session.objects.exists()


@pytest.mark.parametrize(
    ("method", "url", "headers", "extends"),
    [
        ("post", "/review/next/", HTMX, False),
        ("get", "/admin/reviewer/modelversion/1/progress/", HTMX, False),
        ("get", "/admin/", {"Sec-Fetch-Mode": "navigate"}, False),  # reloaded by a finished retrain
        ("post", "/review/hold/", HTMX, False),
        ("get", "/calls/1/recording/", {}, False),
        ("get", "/login/state/", HTMX, False),
        ("get", "/login/", {}, False),
        ("post", "/login/state/", HTMX, True),
        ("post", "/review/unskip/", HTMX, True),
        ("get", "/admin/", {"Sec-Fetch-Mode": "navigate", "Sec-Fetch-User": "?1"}, True),
    ],
)
def test_only_a_persons_requests_extend_it(form, admin_client, wait, method, url, headers, extends):
    wait(10)
    getattr(admin_client, method)(url, headers=headers)
    wait(10)
    assert admin_client.get("/login/state/", headers=HTMX).status_code == (200 if extends else 401)


def test_the_session_is_written_at_most_once_a_minute(form, admin_client, wait):
    def expiry_after(minutes):
        wait(minutes)
        admin_client.get("/calls/")
        return Session.objects.get().expire_date

    first = Session.objects.get().expire_date
    assert first <= timezone.now() + timedelta(minutes=15)
    assert expiry_after(0.5) == first < expiry_after(0.6)


def test_only_expired_sessions_are_pruned(admin_client):
    Session.objects.create(session_key="old", expire_date=timezone.now())
    users.logins_prune()
    assert Session.objects.get().get_decoded()[idle.STAMP] <= time.time()


@pytest.mark.parametrize("text", ["0", "soon", "1.5", "-5", "99999"])
def test_a_bad_limit_is_named(monkeypatch, text):
    monkeypatch.setenv("AUTOREVIEW_IDLE_MINUTES", text)
    with pytest.raises(SetupError, match="AUTOREVIEW_IDLE_MINUTES must be a whole number from 3 to 1,440"):
        Preferences()
