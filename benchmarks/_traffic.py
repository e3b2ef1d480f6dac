"""The systems and people around a running app. Each remembers only what the app acknowledged."""

import json
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from http.client import HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from standardwebhooks import Webhook

from benchmarks._app import Served
from benchmarks._ingest_files import Json
from benchmarks._person import Person

OUTAGE = (OSError, HTTPException, RuntimeError)
RETRY_S = 0.2


class Receiver(ThreadingHTTPServer):
    """Takes webhooks on loopback, and keeps those whose signature is right."""

    request_queue_size = 64
    secret = ""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Hook)
        self.messages: list[tuple[str, Json]] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, *args: Any) -> None:
        """A sender that is killed mid-request will send again; a message that is lost will be missed."""


class _Hook(BaseHTTPRequestHandler):
    server: Receiver

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        message = Webhook(self.server.secret).verify(body, dict(self.headers.items()))
        self.server.messages.append((self.headers["webhook-id"], message))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *args: Any) -> None:
        pass


@dataclass
class Traffic:
    served: Served
    token: str
    calls: list[str] = field(default_factory=list)
    decisions: list[tuple[int, str]] = field(default_factory=list)  # item and value
    feed: list[Json] = field(default_factory=list)
    cursor: str = ""
    retries: int = 0

    def send(self, calls: Iterable[Json], may_send: Callable[[int], bool]) -> None:
        """One at a time, each until it is acknowledged and never after."""
        for call in calls:
            while not may_send(len(self.calls)):
                time.sleep(0.01)
            self._api("POST", "/api/calls", json.dumps(call).encode())
            self.calls.append(call["id"])

    def review(self, person: Person, stop: threading.Event) -> None:
        for number in range(10**9):
            if stop.wait(RETRY_S):
                return
            with suppress(*OUTAGE):
                if shown := person.open_queue().shown:
                    person.correct(value := f"B{shown['item']}X{number}")
                    self.decisions.append((int(shown["item"]), value))

    def follow_feed(self, stop: threading.Event) -> None:
        while not stop.wait(1):
            self.catch_up()

    def catch_up(self) -> None:
        while (page := self._api("GET", f"/api/results?after={self.cursor}"))["results"]:
            self.feed += page["results"]
            self.cursor = page["next"]

    def _api(self, method: str, path: str, body: bytes | None = None) -> Json:
        for _ in range(1000):
            with suppress(OSError, HTTPException):
                headers = {"Authorization": f"Bearer {self.token}"}
                status, reply = self.served.request(method, path, body, headers)
                if status < 300:
                    return json.loads(reply)
                if status < 500:
                    raise RuntimeError(f"{path} answered {status}: {reply[:500]!r}")
            self.retries += 1
            time.sleep(RETRY_S)
        raise RuntimeError("The app did not come back")
