"""Keeps the web server and the workers running, and takes them all down at the end."""

import errno
import logging
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

from reviewer.runtime import servers
from reviewer.runtime.environment import SetupError
from reviewer.runtime.home import Home

logger = logging.getLogger(__name__)

GRACE_S = 5  # to finish a request or a job. Whatever is cut short, the sweep starts again.
STEADY_S = 10  # a child that dies sooner than this is restarted after a growing delay
MAX_DELAY_S = 30
TICK_S = 0.25
SERVER_CHECK_S = 2


class Child:
    """One process of `reviewer.child`, in a process group of its own."""

    def __init__(self, *arguments: str, pass_fds: Sequence[int] = ()) -> None:
        self.arguments, self.pass_fds = arguments, pass_fds
        self.process: subprocess.Popen[bytes] | None = None
        self.start_at = self.delay_s = 0.0

    def tend(self) -> None:
        """Start it if it is due, and notice if it has ended."""
        now = time.monotonic()
        if self.process and (status := self.process.poll()) is not None:
            self.kill()
            if status:
                logger.warning("%s ended with status %s; restarting it", " ".join(self.arguments), status)
            crashed_early = status and now - self.start_at < STEADY_S
            self.delay_s = min(2 * self.delay_s + TICK_S, MAX_DELAY_S) if crashed_early else 0
            self.start_at = now + self.delay_s
        if not self.process and now >= self.start_at:
            self.start_at = now
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "reviewer.child", *self.arguments],
                stdin=subprocess.PIPE,
                pass_fds=self.pass_fds,
                process_group=0,  # not a session: Linux shares the cores out by session, whatever `nice` says
            )

    def ask_to_stop(self) -> None:
        """Closing its input is the signal, since the kernel gives that one even if we are killed."""
        if self.process and self.process.stdin:
            self.process.stdin.close()

    def kill(self, after_s: float = 0) -> None:
        """End it, and anything that it has started."""
        if not self.process:
            return
        self.ask_to_stop()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(after_s)
        with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for zombies
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.process = None


def supervise(home: Home, children: Sequence[Child]) -> None:
    """Run until interrupted."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a script's `&` leaves it ignored
    checked_at = time.monotonic()
    try:
        while True:
            for child in children:
                child.tend()
            if time.monotonic() - checked_at > SERVER_CHECK_S:
                _revive_servers(home)
                checked_at = time.monotonic()
            time.sleep(TICK_S)
    except KeyboardInterrupt:
        print("Stopping…", file=sys.stderr)
    finally:
        for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):  # a second one must not cut this short
            signal.signal(ending, signal.SIG_IGN)
        for child in children:
            child.ask_to_stop()
        deadline = time.monotonic() + GRACE_S
        for child in children:
            child.kill(after_s=max(0, deadline - time.monotonic()))


def _revive_servers(home: Home) -> None:
    try:
        servers.revive(home)
    except SetupError as error:
        logger.error("%s", error)


def listen(host: str, port: int) -> socket.socket:
    """Take the port. We hold it, so that requests wait while the web server starts or restarts."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    deadline = time.monotonic() + GRACE_S + 1  # a killed predecessor's web server may be on its way out
    while True:
        try:
            return socket.create_server((host, port), family=family, backlog=2048)
        except (OSError, OverflowError) as error:
            if getattr(error, "errno", None) != errno.EADDRINUSE:
                raise SetupError(f"Cannot listen on {host}, port {port}: {error}") from None
            if time.monotonic() > deadline:
                raise SetupError(f"Port {port} is in use. Choose another with --port.") from None
            time.sleep(TICK_S)


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def whole_app(listener: socket.socket, web_processes: int, queues: Sequence[str]) -> list[Child]:
    web = Child("web", str(listener.fileno()), str(web_processes), pass_fds=[listener.fileno()])
    return [web, Child("clock"), *workers(queues)]


def workers(queues: Sequence[str]) -> list[Child]:
    return [Child("worker", queue) for queue in queues]
