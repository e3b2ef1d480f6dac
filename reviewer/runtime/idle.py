"""Ends a login that nobody is using. The server keeps the time; `idle.js` clears the screen."""

import math
import time
from typing import Any

from django.conf import settings
from django.http import HttpRequest

STAMP = "active_at"
DEADLINE = "ends_at"
RESTAMP_S = 60  # so that most requests write nothing


def stamp(request: HttpRequest, **signal: Any) -> None:
    request.session[STAMP] = time.time()


def login_limit(request: HttpRequest, minutes: int) -> None:
    """End it after this long, however much it is used."""
    request.session[DEADLINE] = time.time() + 60 * minutes


def seconds_left(request: HttpRequest) -> float:
    return request.session.get(STAMP, 0) + settings.SESSION_COOKIE_AGE - time.time()


def login_expire(request: HttpRequest) -> None:
    """The stored session expires by itself, but not under a limit that was shortened since."""
    is_idle = STAMP in request.session and seconds_left(request) <= 0
    if is_idle or request.session.get(DEADLINE, math.inf) <= time.time():
        request.session.flush()


def login_extend(request: HttpRequest) -> None:
    if seconds_left(request) < settings.SESSION_COOKIE_AGE - RESTAMP_S and _is_a_persons(request):
        stamp(request)


def _is_a_persons(request: Any) -> bool:
    """A page polls, renews leases and fetches audio with nobody there. So only forms and links count."""
    if request.resolver_match.url_name in ("review_hold", "review_next", "call_recording"):
        return False
    by_script = "Sec-Fetch-Mode" in request.headers and "Sec-Fetch-User" not in request.headers
    return request.method == "POST" or not (request.htmx or by_script)


def login_state(request: Any) -> dict[str, Any]:
    """What `idle.js` needs to know."""
    left_s = round(seconds_left(request))
    return {
        "user": request.user.pk,
        "owes_second_factor": request.user.owes_second_factor,
        "left_s": left_s,
        "fresh_s": left_s - settings.SESSION_COOKIE_AGE + RESTAMP_S,  # until activity would extend it
    }
