"""An OpenAI-compatible server on loopback, whose replies a test decides."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from autoreview.extras.language_models.llm.client import Client
from autoreview.extras.language_models.llm.settings import Settings

TOKENS = 100  # charged for each reply


@dataclass
class Raw:
    """An HTTP response in place of a completion."""

    status: int
    body: str = "{}"


class FakeLLM(ThreadingHTTPServer):
    """`reply(data, request)` gets the question's data, and returns a dict (sent as JSON), text or `Raw`."""

    def __init__(self, reply):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply, self.requests, self.keys = reply, [], set()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.environment = {
            "AUTOREVIEW_LLM_URL": self.url,
            "AUTOREVIEW_LLM_MODEL": "fake",
            "AUTOREVIEW_LLM_RETRIES": "0",
        }

    def client(self, store=None, **settings):
        return Client(Settings(**{"url": self.url, "model": "fake", "retries": 0, **settings}), store)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.keys.add(self.headers["Authorization"])
        reply = self.server.reply(json.loads(request["messages"][-1]["content"]), request)
        if not isinstance(reply, Raw):
            message = {"role": "assistant", "content": reply if isinstance(reply, str) else json.dumps(reply)}
            reply = Raw(
                200, json.dumps({"choices": [{"message": message}], "usage": {"total_tokens": TOKENS}})
            )
        with suppress(ConnectionError):  # the client may have given up
            self.send_response(reply.status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(reply.body.encode())))
            self.send_header("Retry-After-Ms", "10")
            self.end_headers()
            self.wfile.write(reply.body.encode())

    def log_message(self, *args):
        pass


@contextmanager
def fake_llm(reply):
    with FakeLLM(reply) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
