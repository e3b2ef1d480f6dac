"""A person at the review screen, as the server sees one."""

import random
import re
import time
from dataclasses import dataclass
from http.client import HTTPConnection
from urllib.parse import urlencode

from django.conf import settings

HIDDEN_INPUT = re.compile(r'<input type="hidden" name="(item|version)" value="(\d+)"')
CSRF_TOKEN = "b" * 32


@dataclass
class Person:
    """Somebody logged in, on a connection of their own."""

    port: int
    session: str

    def __post_init__(self) -> None:
        self.connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        self.page = ""

    @classmethod
    def log_in(cls, name: str, port: int) -> "Person":
        from django.test import Client

        from reviewer.models import User

        client = Client()
        client.force_login(User.objects.get(username=name))
        return cls(port, client.cookies[settings.SESSION_COOKIE_NAME].value)

    def request(self, path: str, data: dict[str, str] | None = None) -> float:
        """Returns the milliseconds until the whole answer was read."""
        headers = {"Cookie": f"{settings.SESSION_COOKIE_NAME}={self.session}; csrftoken={CSRF_TOKEN}"}
        if data is not None:
            headers |= {"HX-Request": "true", "X-CSRFToken": CSRF_TOKEN}
            headers["Content-Type"] = "application/x-www-form-urlencoded"
        self.connection.close()  # the server drops idle connections, so each request pays for a new one
        started = time.perf_counter()
        self.connection.request("GET" if data is None else "POST", path, urlencode(data or {}), headers)
        response = self.connection.getresponse()
        self.page = response.read().decode()
        if (
            response.status == 302
            and path.startswith("/admin/")
            and "login" not in response.headers["Location"]
        ):
            self.request(response.headers["Location"])  # a list of one row leads straight to it
        elif response.status != 200:
            raise RuntimeError(f"{path} answered {response.status}")
        return 1000 * (time.perf_counter() - started)

    def open_queue(self, **filters: str) -> "Person":
        self.filters = filters
        self.request(f"/review/?{urlencode(filters)}")
        return self

    def review(self, count: int, pause_s: float = 0) -> list[float]:
        """Correct `count` fields, which is the costliest decision. Fails if somebody else had one of them."""
        times: list[float] = []
        while len(times) < count and self.shown:
            time.sleep(random.uniform(0, 2 * pause_s))
            times.append(self.correct("B42"))
        return times

    def correct(self, value: str) -> float:
        """Correct the field on the screen. Raises unless the answer says that it was saved."""
        data = {**self.shown, **self.filters, "value": value, "insist": "1"}
        time_ms = self.request("/review/settle/", data)
        if f"corrected to {value}." not in self.page:
            raise RuntimeError("A decision was not saved")
        return time_ms

    @property
    def shown(self) -> dict[str, str]:
        """The item on the screen and its version; empty if the queue is."""
        return dict(HIDDEN_INPUT.findall(self.page))
