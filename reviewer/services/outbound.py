"""The server's only way to call out: one request, to an address that has been checked."""

import socket
import ssl
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cache
from http.client import HTTPConnection, HTTPException, HTTPResponse
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import quote, urlsplit

CONNECT_S = 15
NAT64 = ip_network("64:ff9b::/96")
# Cloud metadata services that are not on a link-local address.
METADATA = {ip_address("fd00:ec2::254"), ip_address("100.100.100.200"), ip_address("168.63.129.16")}


class Unreachable(Exception):
    """A failure that may pass. Its message never quotes the address, which may hold a key."""


class Refused(Unreachable):
    """A request that we will not make, or a reply that we will not take."""


@contextmanager
def request(
    method: str,
    url: str,
    headers: Mapping[str, str],
    body: bytes | None = None,
    *,
    allow_private: bool,
    timeout_s: float,
    silence_s: float | None = None,
) -> Iterator[HTTPResponse]:
    """Follows no redirect. `timeout_s` covers the whole exchange, reading the reply included.

    `silence_s` gives up sooner on a server that sends nothing for so long.
    """
    expired = threading.Event()
    try:
        parts = urlsplit(url)
        secure, host = parts.scheme == "https", parts.hostname or ""
        port = parts.port or (443 if secure else 80)
        addresses = resolve(host, port)
        for address in addresses:
            check_address(address, secure=secure, allow_private=allow_private)
        # Connect to what was checked: asking for the name again could give another answer.
        with (
            _connect(addresses, port) as raw,
            _deadline(raw, timeout_s, expired),
            closing(HTTPConnection(host, port)) as link,
        ):
            raw.settimeout(silence_s or timeout_s)
            link.default_port = 443 if secure else 80
            link.sock = _tls().wrap_socket(raw, server_hostname=host) if secure else raw
            target = quote(
                (parts.path or "/") + (f"?{parts.query}" if parts.query else ""), "%/:=&?~+!$,;'@()*[]"
            )
            link.request(method, target, body, {"User-Agent": "autoreview", **headers})
            with link.getresponse() as response:
                yield response
    except (OSError, HTTPException, ValueError) as error:
        raise Unreachable("timed out" if expired.is_set() else _cause(error)) from None
    if expired.is_set():
        raise Unreachable("timed out")


def resolve(host: str, port: int) -> list[str]:
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(place[0]) for *_, place in found))


def check_address(text: str, *, secure: bool, allow_private: bool) -> None:
    address = _unwrapped(ip_address(text))
    if address.is_link_local or address.is_multicast or address.is_unspecified or address in METADATA:
        raise Refused("link-local, multicast and cloud metadata addresses are never called")
    public = address.is_global and not (isinstance(address, IPv6Address) and address.is_site_local)
    if not public and not allow_private:
        raise Refused("the address is private, and that is not allowed for this host")
    if public and not secure:
        raise Refused("plain http is only for private addresses")


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """The IPv4 address that an IPv6 one stands for, if any."""
    if isinstance(address, IPv4Address):
        return address
    if address in NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def _connect(addresses: list[str], port: int) -> socket.socket:
    *others, last = addresses[:3]
    for address in others:
        with suppress(OSError):
            return socket.create_connection((address, port), CONNECT_S / 3)
    return socket.create_connection((last, port), CONNECT_S)


@contextmanager
def _deadline(raw: socket.socket, timeout_s: float, expired: threading.Event) -> Iterator[None]:
    """A socket's own time-out starts afresh with every byte, so a dripping server could hold us for ever."""
    with raw.dup() as handle:  # TLS takes the original over

        def cut() -> None:
            expired.set()
            with suppress(OSError):
                handle.shutdown(socket.SHUT_RDWR)

        timer = threading.Timer(timeout_s, cut)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()


def _cause(error: Exception) -> str:
    match error:
        case ssl.SSLCertVerificationError():
            return f"its certificate is not trusted: {error.verify_message}"
        case ssl.SSLError():
            return "the TLS handshake failed"
        case TimeoutError():
            return "timed out"
        case OSError() if error.strerror:
            return error.strerror.lower()
    return "the address or the reply is not valid HTTP"
