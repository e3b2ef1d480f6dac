"""Only loopback servers are ever called here; other addresses are judged without a connection."""

import ssl
import sys
import time
from contextlib import suppress

import pytest
import trustme

from autoreview.extras.language_models.llm.client import Client, Failure, Question, Shape
from autoreview.extras.language_models.llm.settings import Settings
from reviewer.services import outbound
from tests.loopback import loopback_only


def fetch(url, allow_private=True, timeout_s=5):
    with outbound.request("GET", url, {}, allow_private=allow_private, timeout_s=timeout_s) as response:
        response.read()
        return response.status


def is_allowed(address, **rules):
    with suppress(outbound.Refused):
        outbound.check_address(address, **rules)
        return True
    return False


@pytest.mark.parametrize(
    ("address", "kind"),
    [
        *[(address, "public") for address in ("93.184.215.14", "2606:2800::1", "64:ff9b::5db8:d70e")],
        *[
            (address, "private")
            for address in ("127.0.0.1", "10.0.0.1", "100.64.0.1", "::1", "fd00::1", "fec0::1")
        ],
        *[(address, "private") for address in ("::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::")],
        *[
            (address, "never")
            for address in ("169.254.0.9", "::ffff:169.254.0.9", "fe80::1", "0.0.0.0", "224.0.0.1")
        ],
        *[(str(address), "never") for address in sorted(outbound.METADATA, key=str)],
    ],
)
def test_addresses_are_judged_by_kind(address, kind):
    assert is_allowed(address, secure=True, allow_private=False) == (kind == "public")
    assert is_allowed(address, secure=True, allow_private=True) == (kind != "never")
    assert is_allowed(address, secure=False, allow_private=True) == (kind == "private")


def test_a_name_with_any_private_address_is_refused_before_connecting(monkeypatch):
    monkeypatch.setattr(outbound, "resolve", lambda host, port: ["93.184.215.14", "127.0.0.1"])
    monkeypatch.setattr(outbound, "_connect", lambda *args: pytest.fail("connected"))
    with pytest.raises(outbound.Refused):
        fetch("https://files.test/", allow_private=False)


def test_tls_goes_to_the_checked_address_and_verifies_the_name(serve, monkeypatch):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("files.test").configure_cert(tls)
    server = serve(tls=tls)
    monkeypatch.setattr(outbound, "resolve", lambda host, port: ["127.0.0.1"])
    with pytest.raises(outbound.Unreachable, match="certificate"):
        fetch(f"https://files.test:{server.server_port}/")

    trusting = ssl.create_default_context(cadata=authority.cert_pem.bytes().decode())
    monkeypatch.setattr(outbound, "_tls", lambda: trusting)
    with pytest.raises(outbound.Unreachable, match="certificate"):
        fetch(f"https://other.test:{server.server_port}/")
    assert fetch(f"https://files.test:{server.server_port}/a b?sig=x%2F") == 200
    [request] = server.requests
    assert (request.path, request.headers["Host"]) == ("/a%20b?sig=x%2F", f"files.test:{server.server_port}")


@pytest.mark.parametrize("opening", [b"HTTP/1.0 200 OK\r\nX: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_dripping_server_is_cut_off(serve, opening):
    def drip(handler):
        with suppress(OSError):
            handler.wfile.write(opening)
            for _ in range(500):
                handler.wfile.write(b"x")
                time.sleep(0.01)

    with pytest.raises(outbound.Unreachable, match="timed out"):
        fetch(serve(drip).url, timeout_s=0.1)


def test_the_llm_client_follows_no_redirect(serve):
    elsewhere = serve()
    named = serve((307, {"Location": elsewhere.url}, b""))
    client = Client(Settings(url=named.url, model="fake", retries=0), None)
    assert client.ask([Question("Judge it.", {}, "c1")], Shape) == [Failure.REFUSED]
    assert (len(named.requests), elsewhere.requests) == (1, [])


@pytest.mark.parametrize(
    ("event", "arguments"),
    [("socket.connect", (None, ("192.0.2.1", 443))), ("socket.getaddrinfo", ("files.test", 443, 0, 0, 0))],
)
def test_no_test_can_leave_loopback(event, arguments):
    """Raises the event that Python would, with no socket behind it."""
    with loopback_only() as refused, pytest.raises(PermissionError):
        sys.audit(event, *arguments)
    assert len(refused) == 1
