"""The app as pip installs it, away from the checkout.

It downloads every dependency, so it runs only when it is named, as `.ci/run` does.
"""

import json
import re
import signal
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from tests.reviewer.running.visitor import Visitor

ROOT = Path(__file__).parents[3]
PACKAGES = ("autoreview", "reviewer")
PAGE_FOLDERS = ("templates", "static")  # the wheel has them inside `reviewer`
PAGES = {
    "/review/": "Demo: synthetic calls",
    "/dashboard/": ">398</a> calls",
    "/admin/reviewer/field/": "group_number",
    "/api/docs": "swagger-ui",
}


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """`build` makes the wheel from the source archive, and so tries both."""
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True)
    return folder


def test_the_wheel_holds_every_file_of_both_packages_and_no_other(dist):
    paths = [
        path.relative_to(ROOT) for name in PACKAGES + PAGE_FOLDERS for path in (ROOT / name).rglob("[!.]*")
    ]
    files = {str(path) for path in paths if (ROOT / path).is_file() and "__pycache__" not in path.parts}
    files = {f"reviewer/{name}" if name.startswith(PAGE_FOLDERS) else name for name in files}
    with zipfile.ZipFile(next(dist.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == files
        assert any(name.endswith(".dist-info/licenses/LICENSE") for name in wheel.namelist())


def test_the_source_archive_holds_no_stray_files(dist):
    with tarfile.open(next(dist.glob("*.tar.gz"))) as archive:
        paths = [Path(name).parts[1:] for name in archive.getnames()]
    assert {parts[0] for parts in paths if parts[1:]} == {*PACKAGES, *PAGE_FOLDERS, "docs"}
    assert not [parts for parts in paths if "__pycache__" in parts or ".json" in parts[0]]


@pytest.fixture
def installed(dist, operator, tmp_path, monkeypatch):
    """An operator who has the wheel and no checkout."""
    monkeypatch.chdir(tmp_path)
    programs = tmp_path / "venv/bin"
    subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
    install = [programs / "pip", "install", "--quiet", "--no-compile", "-c", ROOT / "constraints.txt"]
    subprocess.run([*install, *dist.glob("*.whl")], check=True)
    subprocess.run([programs / "autoreview", "--help"], check=True)
    operator.command = [programs / "autoreview-web"]
    operator.environment.pop("PYTHONPATH", None)
    return operator


def test_the_installed_demo_resumes_after_a_crash_and_serves_from_its_own_folder(installed):
    operator = installed
    operator.environment |= {
        "DATABASE_URL": f"postgres:///real?host={operator.home}/nothing",
        "REDIS_URL": f"unix://{operator.home}/nothing",
    }
    operator.launch("demo", "--port", "0")
    operator.expect("Training")
    operator.kill()
    operator.start("demo")
    assert "Certified at 98% precision" in operator.log.read_text()

    admin = Visitor(operator.url, "admin", operator.expect(r"admin +password: (\w+)")[1])
    for path, words in PAGES.items():
        page = admin.page(path)
        assert words in page
        files = re.findall(r'(?:src|href)="(/static/[^"]+)"', page)
        assert files
        assert all(map(admin.fetch, files))
    assert "/api/calls" in admin.page("/api/openapi.json")
    assert admin.fetch(re.search(r"/calls/\d+/recording/", admin.page("/review/"))[0])

    results = list(map(json.loads, operator.run("export_results", "--format", "jsonl").stdout.splitlines()))
    assert {result["form"] for result in results} == {"default", "benefits", "claims"}
    assert {"auto_approved", "needs_review"} <= {result["status"] for result in results}

    assert "already running" in operator.run("demo").stderr
    for command in (["serve"], ["import_calls", "real.jsonl"]):
        assert "holds the demo" in operator.run(*command).stderr
    operator.process.send_signal(signal.SIGINT)
    assert operator.process.wait(30) == 0
    assert "ERROR" not in operator.log.read_text()
    assert operator.processes() == []
