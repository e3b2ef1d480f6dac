"""Chromium, driven by Playwright, against a live server on the test database."""

import os
import shutil
from pathlib import Path

import pytest
from django.db import connections
from playwright.sync_api import expect, sync_playwright

from tests.reviewer.conftest import admin_user, form, make_user, reviewer, supervisor  # noqa: F401
from tests.reviewer.factories import PASSWORD

AXE = (Path(__file__).parent / "vendor/axe-core/axe.min.js").read_text(encoding="utf-8")
WCAG_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"
LAPTOP = {"width": 1366, "height": 680}  # a 1366 by 768 screen, less the browser's own bars

expect.set_options(timeout=15_000)


@pytest.fixture(scope="module")
def browser(django_db_setup):
    """AUTOREVIEW_BROWSER, a Chromium on PATH, or else the one from `playwright install chromium`."""
    names = ("chromium", "chromium-browser", "google-chrome")
    path = os.environ.get("AUTOREVIEW_BROWSER") or next(filter(None, map(shutil.which, names)), None)
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Playwright runs an event loop in this thread
        if not (path or Path(playwright.chromium.executable_path).exists()):
            report = pytest.fail if os.environ.get("CI") else pytest.skip
            report("No Chromium found: install it, or name one in AUTOREVIEW_BROWSER.")
        yield playwright.chromium.launch(executable_path=path, args=[LOOPBACK_ONLY])
        connections.close_all()


@pytest.fixture
def open_page(browser, live_server, transactional_db):
    """Opens a page in a browser profile of its own, logged in if given a user.

    A script error or a breach of the content security policy fails the test.
    """
    contexts, faults = [], []

    def open_page(user=None, path="/review/", **options):
        contexts.append(browser.new_context(**{"base_url": live_server.url, "viewport": LAPTOP, **options}))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.goto(path)
        if user:
            page.get_by_label("Username").fill(user.username)
            page.get_by_label("Password").fill(PASSWORD)
            page.get_by_role("button", name="Log in").click()
            page.wait_for_url(lambda url: "/login/" not in url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def assert_accessible():
    """Runs axe-core's WCAG 2.2 AA rules on the page as it stands, in light and in dark."""

    def check(page):
        page.evaluate(AXE)
        for scheme in ("dark", "light"):
            page.emulate_media(color_scheme=scheme)
            # Not "cssom": axe would inline the admin's imported sheets, which our own policy refuses.
            options = {"runOnly": WCAG_AA, "preload": {"assets": ["media"]}}
            found = page.evaluate("options => axe.run(options)", options)["violations"]
            assert not [(scheme, rule["id"], [node["html"] for node in rule["nodes"]]) for rule in found]

    return check
