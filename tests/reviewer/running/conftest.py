"""The app as its operator runs it: real commands, in a data folder of the test's own."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest


class Operator:
    command = (sys.executable, "-m", "reviewer.manage")

    def __init__(self, folder):
        self.home, self.log = folder / "home", folder / "log"
        self.environment = {**os.environ, "AUTOREVIEW_HOME": str(self.home)}

    def run(self, *arguments):
        return subprocess.run(
            [*self.command, *arguments], env=self.environment, capture_output=True, text=True, timeout=120
        )

    def launch(self, *arguments):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*self.command, *arguments],
                env=self.environment,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def start(self, *arguments, port=0):
        self.launch(*arguments, "--port", str(port))
        self.url = self.expect(r"http://127\.0\.0\.1:\d+")[0]
        self.wait_until(self.healthy)

    def expect(self, pattern):
        def printed():
            ended, found = self.process.poll() is not None, re.search(pattern, self.log.read_text())
            assert found or not ended, self.log.read_text()
            return found

        return self.wait_until(printed, timeout_s=300)

    def wait_until(self, condition, timeout_s=60):
        deadline = time.monotonic() + timeout_s
        while not (result := condition()):
            assert time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.1)
        return result

    def healthy(self):
        with suppress(OSError), build_opener(ProxyHandler({})).open(f"{self.url}/healthz", timeout=30):
            return True

    def processes(self, words=""):
        """Those that belong to this data folder and have `words` in their command line."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                named = process.environ().get("AUTOREVIEW_HOME") == str(self.home)
                ours = named or Path(process.cwd()).is_relative_to(self.home.resolve())
                if ours and words in " ".join(process.cmdline()):
                    found.append(process)
        return found

    def kill(self, words=""):
        for process in self.processes(words):
            with suppress(psutil.Error):
                process.kill()


@pytest.fixture
def make_operator():
    operators = []

    def make():
        folder = Path(tempfile.mkdtemp(prefix="autoreview-run-", dir="/tmp"))
        folder.chmod(0o711)  # under root, Postgres runs as another user
        operators.append(Operator(folder))
        return operators[-1]

    yield make
    for operator in reversed(operators):
        operator.kill()
        shutil.rmtree(operator.home.parent, ignore_errors=True)


@pytest.fixture
def operator(make_operator):
    return make_operator()
