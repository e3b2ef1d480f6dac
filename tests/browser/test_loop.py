"""The whole loop, with real workers: a correction is made, a model is trained, and it has learned."""

import os
import subprocess
import sys
from urllib.parse import quote

import pytest
from django.db import connection
from playwright.sync_api import expect

from reviewer.models import ModelVersion
from tests.browser.desk import see, see_nothing, told
from tests.reviewer.factories import make_call, store

PATIENCE_MS = 90_000


@pytest.fixture
def workers(transactional_db):
    database = connection.settings_dict
    url = f"postgres://{database['USER']}@{quote(database['HOST'], safe='')}/{database['NAME']}"
    command = [sys.executable, "-m", "reviewer.manage", "worker", "score", "train"]
    with subprocess.Popen(command, env={**os.environ, "DATABASE_URL": url}) as process:
        yield
        process.terminate()


def misheard(id):
    """The representative says KT4471, and nothing in the transcript has the K."""
    return make_call(id, {"group_number": "AT4471"}, said="A T four four seven one")


def test_a_new_model_learns_from_a_correction(workers, open_page, form, admin_user):
    store(misheard("first"))
    page = open_page(admin_user)
    suggested = page.locator('[data-take="KT4471"]')
    expect(page.get_by_role("link", name="first")).to_be_visible(timeout=PATIENCE_MS)
    see(page, "AT4471")
    expect(suggested).to_have_count(0)
    page.keyboard.type("KT4471\n")
    told(page, "corrected to KT4471")
    see_nothing(page)

    page.get_by_role("link", name="Admin").click()
    page.get_by_role("button", name="Retrain").click()
    expect(page.get_by_text("Active", exact=True)).to_be_visible(timeout=PATIENCE_MS)
    expect(page.get_by_text("Nothing is certified")).to_be_visible()
    assert ModelVersion.current().label_count == 1

    store(misheard("second"))
    page.goto("/review/")
    expect(page.get_by_role("link", name="second")).to_be_visible(timeout=PATIENCE_MS)
    expect(suggested).to_contain_text("Confirmed once before")
