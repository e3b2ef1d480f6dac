"""The app as its operator runs it, on a throw-away data folder."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import IO

import django
import numpy as np
import psutil
from django.conf import settings
from django.contrib import admin
from django.urls import reverse

from benchmarks._corpora import BENEFITS
from reviewer.runtime import servers

COMMAND = [sys.executable, "-m", "reviewer.manage"]
WARM_UP_S = 10  # the workers start, and the clock does its first round


@contextmanager
def installation(keep: Path | None = None) -> Iterator[None]:
    """Sets Django up, and holds the embedded servers. No setting of a real installation is seen."""
    with ExitStack() as stack:
        home = keep or stack.enter_context(tempfile.TemporaryDirectory(prefix="bench-", dir="/tmp"))
        for name in [name for name in os.environ if name.startswith("AUTOREVIEW_") and "BROWSER" not in name]:
            del os.environ[name]
        os.environ.update(AUTOREVIEW_HOME=str(home), DATABASE_URL="", REDIS_URL="")
        os.environ["DJANGO_SETTINGS_MODULE"] = "reviewer.settings"
        django.setup()
        sys.excepthook = sys.__excepthook__  # the app's own withholds messages, which may quote a call
        stack.enter_context(servers.running(settings.HOME))
        run("migrate")
        yield


def run(*arguments: str | Path, home: str | None = None) -> tuple[float, float]:
    """A command's seconds, and its peak memory in MB."""
    started, environment = time.perf_counter(), os.environ | ({"AUTOREVIEW_HOME": home} if home else {})
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            [*COMMAND, *arguments], stdout=subprocess.DEVNULL, stderr=log, env=environment
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            sys.exit(log.read(2000).decode())
    return time.perf_counter() - started, usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def train_on_sample() -> None:
    print("Training on the sample's earlier calls…", file=sys.stderr)
    run("import_calls", BENEFITS / "train.jsonl.gz", "--fields", BENEFITS / "fields.toml", "--fair")
    run("retrain", "--wait")


@dataclass(frozen=True)
class Served:
    port: int
    process: psutil.Process

    def children(self, role: str) -> list[psutil.Process]:
        """Those of this `serve` with a role such as "web" or "worker score"."""
        found = []
        for child in self.process.children(recursive=True):
            with suppress(psutil.Error):
                if f"reviewer.child {role}" in " ".join(child.cmdline()):
                    found.append(child)
        return found

    def request(
        self, method: str, path: str, body: bytes | None = None, headers: dict[str, str] | None = None
    ) -> tuple[int, bytes]:
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return response.status, response.read()


@contextmanager
def serving(log: IO[bytes] | None = None) -> Iterator[Served]:
    command = [*COMMAND, "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as server:
        try:
            assert server.stdout
            served = Served(
                int(re.findall(r":(\d+)/", server.stdout.readline())[0]), psutil.Process(server.pid)
            )
            served.request("GET", "/healthz")  # it holds the port, so this waits until it can be answered
            time.sleep(WARM_UP_S)
            yield served
        finally:
            server.terminate()


def machine() -> str:
    return f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}"


def report(name: str, times_ms: Sequence[float], target_ms: int | None = None) -> None:
    if not times_ms:
        print(f"{name:<52}{0:>6}  too few values wait for this", flush=True)
        return
    median, p95 = np.percentile(times_ms, [50, 95])
    verdict = f"{'within' if p95 <= target_ms else 'OVER'} {target_ms}" if target_ms else ""
    print(f"{name:<52}{len(times_ms):>6}{median:>9.0f}{p95:>7.0f}  {verdict}", flush=True)


def admin_lists() -> list[str]:
    names = (
        f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist" for model in admin.site._registry
    )
    return sorted(map(reverse, names))
