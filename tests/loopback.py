"""Keeps the tests' own process from looking up or calling any address but loopback."""

import sys
from contextlib import contextmanager, suppress
from ipaddress import ip_address

_watches = []


def _is_local(host):
    host = host.decode() if isinstance(host, bytes) else host
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host in (None, "localhost")


def _audit(event, arguments):
    if not _watches or not event.startswith("socket."):
        return
    if event in ("socket.connect", "socket.sendto", "socket.sendmsg") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if not _is_local(host):
        _watches[-1].append(host)
        raise PermissionError(f"Tests may reach only loopback, and not {host}")


@contextmanager
def loopback_only():
    """Yields the hosts that were refused, since the code under test may swallow the error."""
    _watches.append([])
    try:
        yield _watches[-1]
    finally:
        _watches.pop()


sys.addaudithook(_audit)
