"""A person at the review screen, as the server sees one."""

import json
import random
import re
import time
from dataclasses import dataclass
from http.client import HTTPConnection
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.conf import settings

START = re.compile(r'id="start".*?>(.*?)</script>')
CSRF_TOKEN = "b" * 32

Json = dict[str, Any]


class Shift(NamedTuple):
    decisions_ms: list[float]
    calls_ms: list[float]  # to fetch each next call, which the page does ahead of time


@dataclass
class Person:
    """Somebody logged in, on a connection of their own."""

    port: int
    session: str

    def __post_init__(self) -> None:
        self.connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        self.page = ""
        self.sheet: Json | None = None

    @classmethod
    def log_in(cls, name: str, port: int) -> "Person":
        from django.test import Client

        from reviewer.models import User

        client = Client()
        client.force_login(User.objects.get(username=name))
        return cls(port, client.cookies[settings.SESSION_COOKIE_NAME].value)

    def request(self, path: str, data: Json | None = None) -> float:
        """Returns the milliseconds until the whole answer was read."""
        headers = {"Cookie": f"{settings.SESSION_COOKIE_NAME}={self.session}; csrftoken={CSRF_TOKEN}"}
        if data is not None:
            headers |= {"HX-Request": "true", "X-CSRFToken": CSRF_TOKEN}
            headers["Content-Type"] = "application/x-www-form-urlencoded"
        self.connection.close()  # the server drops idle connections, so each request pays for a new one
        started = time.perf_counter()
        self.connection.request(
            "GET" if data is None else "POST", path, urlencode(data or {}, doseq=True), headers
        )
        response = self.connection.getresponse()
        self.page = response.read().decode()
        if (
            response.status == 302
            and path.startswith("/admin/")
            and "login" not in response.headers["Location"]
        ):
            self.request(response.headers["Location"])  # a list of one row leads straight to it
        elif response.status not in (200, 422):
            raise RuntimeError(f"{path} answered {response.status}: {self.page[:300]}")
        return 1000 * (time.perf_counter() - started)

    def open_queue(self, **filters: str) -> "Person":
        self.filters = filters
        self.request(f"/review/?{urlencode(filters)}")
        self.sheet = json.loads(START.findall(self.page)[0])["sheet"]
        return self

    def review(self, count: int, pause_s: float = 0) -> "Shift":
        """Correct `count` values, which is the costliest decision. Fails if somebody else had one of them."""
        shift = Shift([], [])
        while len(shift.decisions_ms) < count and self.sheet and self.shown:
            time.sleep(random.uniform(0, 2 * pause_s))
            shift.decisions_ms.append(self.correct("B42"))
            if not self.shown:
                shift.calls_ms.append(self._turn(self.sheet["call"]["pk"]))
        return shift

    def correct(self, value: str) -> float:
        """Correct the value on the screen, insisting. Raises unless the answer says that it was saved."""
        shown = self.shown
        if not (self.sheet and shown):
            raise RuntimeError("There is nothing to correct")
        data = {**self.filters, "item": shown["item"], "version": shown["state"]["version"], "value": value}
        data |= {"stamp": self.sheet["stamp"], "insist": ["misfit"]}
        path = "/review/second/settle/" if self.sheet["is_second"] else "/review/settle/"
        time_ms = self.request(path, data)
        if "problem" in (answer := json.loads(self.page)):
            time_ms += self.request(path, data | {"insist": answer["insist"]})
            answer = json.loads(self.page)
        if not any(
            f"{saved} {value}." in answer["notice"]["text"] for saved in ("corrected to", "saved, as")
        ):
            raise RuntimeError("A decision was not saved")
        shown["state"] = answer.get("state")
        self.sheet = answer.get("sheet") or self.sheet | {"stamp": answer.get("stamp", self.sheet["stamp"])}
        return time_ms

    @property
    def shown(self) -> Json | None:
        """The value on the screen, if any of the call is left."""
        field = self.filters.get("field")
        waiting = (
            (each for each in self.sheet["values"] if each["state"]["status"] == "open") if self.sheet else ()
        )
        return next((each for each in waiting if field in (None, each["field_id"])), None)

    def _turn(self, done: int) -> float:
        """To the next call, with the page's requests. Returns the milliseconds that fetching it took."""
        time_ms = self.request("/review/next/", {**self.filters, "ahead": 1, "besides": done})
        self.sheet = json.loads(self.page)["sheet"]
        taken = {"call": self.sheet["call"]["pk"], "stamp": self.sheet["stamp"]} if self.sheet else {}
        if self.sheet and self.sheet["is_second"]:
            taken["second"] = taken["call"]
        self.request("/review/hold/", {"leave": done, **taken})
        return time_ms
