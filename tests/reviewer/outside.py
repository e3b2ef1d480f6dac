"""Stand-ins for other systems: a client of the API, and servers on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from django.test import Client

from reviewer.models import Source, Status
from reviewer.services.accounts.tokens import token_create
from reviewer.services.decisions import Change, items_change
from tests.reviewer.factories import make_call

WAV = b"RIFF\x24\0\0\0WAVEfmt " + bytes(100)


def call_json(*args, **kwargs):
    return make_call(*args, **kwargs).model_dump(mode="json", exclude_unset=True)


def settle(item, user, value="AD0156", **more):
    status = Status.APPROVED if value == item.live_value else Status.CORRECTED if value else Status.NOT_GIVEN
    items_change([Change(item, status, value, **more)], source=Source.PERSON, user=user)


class ApiClient(Client):
    def __init__(self, secret=None):
        super().__init__(
            enforce_csrf_checks=True, headers={"Authorization": f"Bearer {secret}"} if secret else {}
        )

    def send(self, content, path="/api/calls", content_type="application/json", **more):
        body = content if isinstance(content, bytes | str) else json.dumps(content)
        return self.generic("POST", path, body, content_type, **more)


@pytest.fixture
def api(form):
    return ApiClient(token_create("bot")[1])


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
        reply = self.server.replies.pop(0) if self.server.replies else (200, {}, WAV)
        if callable(reply):
            return reply(self)
        status, headers, content = reply
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *args):
        pass


@pytest.fixture
def serve():
    """Starts a server that gives its replies in turn, then 200s, and keeps the requests."""
    servers = []

    def serve(*replies, tls=None):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.replies, server.requests = list(replies), []
        server.host = f"127.0.0.1:{server.server_port}"
        server.url = f"{'https' if tls else 'http'}://{server.host}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        servers.append(server)
        return server

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()
