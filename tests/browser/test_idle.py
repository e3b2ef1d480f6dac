"""An abandoned screen clears itself, and no decision is lost or made by that."""

import time
from types import SimpleNamespace

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from reviewer.models import Decision
from reviewer.runtime import idle
from tests.browser.desk import box, see, told
from tests.reviewer.factories import PASSWORD, make_call, queue


@pytest.fixture
def page(open_page, form, admin_user):
    queue(make_call("c1"), make_call("c2", {"group_number": "ZZ9999"}))
    page = open_page(admin_user)
    page.context.clock.install()
    page.reload()
    return page


@pytest.fixture
def wait(page, monkeypatch):
    """Moves the server's clock and the browser's together."""
    skipped_s = []
    monkeypatch.setattr(idle, "time", SimpleNamespace(time=lambda: time.time() + sum(skipped_s)))

    def wait(minutes):
        skipped_s.append(60 * minutes)
        page.context.clock.fast_forward(int(60_000 * minutes))

    return wait


def second_tab(page, path):
    tab = page.context.new_page()
    tab.goto(path)
    return tab


def see_login_page(page):
    expect(page.get_by_text("Your login has ended")).to_be_visible()
    assert "AD0156" not in page.content()


def test_every_abandoned_tab_warns_and_then_leaves(page, wait, assert_accessible):
    tabs = [page, second_tab(page, "/calls/"), second_tab(page, "/admin/reviewer/access/")]
    wait(14.3)
    expect(page.get_by_text("You will be logged out")).to_be_visible()
    assert_accessible(page)
    wait(1)
    for tab in tabs:
        see_login_page(tab)
    assert "next=%2Fcalls%2F" in tabs[1].url
    assert not Decision.objects.exists()


def test_reading_in_one_tab_keeps_them_all(page, wait):
    reading = second_tab(page, "/calls/")
    for step in (1, 2):
        with reading.expect_response("**/login/state/"):
            wait(10)
        reading.wait_for_timeout(100)
        with reading.expect_response(lambda reply: reply.request.method == "POST" and reply.ok):
            reading.mouse.move(50 * step, 200)
    page.keyboard.press("Enter")
    told(page, "approved as AD0156")


def test_logging_out_clears_the_other_tabs(page):
    second_tab(page, "/calls/").get_by_role("button", name="Log out").click()
    see_login_page(page)


def test_a_half_typed_value_is_hidden_and_kept_until_a_login_in_any_tab(page, wait):
    page.keyboard.type("8D01")
    page.keyboard.press("Alt+g")  # a dialog in which digits decide
    wait(16)
    expect(page.get_by_label("Password")).to_be_focused()
    page.keyboard.type("1")
    page.keyboard.press("Escape")
    for covered in (box(page), page.get_by_text("Harborline").last, page.locator("#not-given")):
        expect(covered).to_be_hidden()

    other = second_tab(page, "/calls/")
    other.get_by_label("Username").fill("ada")
    other.get_by_label("Password").fill(PASSWORD)
    other.keyboard.press("Enter")
    expect(page.locator("#not-given")).to_be_visible()
    page.keyboard.press("Escape")
    see(page, "8D01")
    assert not Decision.objects.exists()

    page.get_by_role("button", name="Log out").click()  # its form is older than the login
    expect(page.get_by_role("heading", name="Log in")).to_be_visible()
    see_login_page(other)


def test_a_decision_made_offline_outlasts_the_login(page, wait):
    page.context.set_offline(True)
    page.keyboard.type("8D0156\n")
    expect(page.locator("#trouble")).to_contain_text("Not saved yet")
    wait(16)
    expect(page.get_by_text("Your last decision is not saved yet")).to_be_visible()
    expect(box(page)).to_be_hidden()
    Session.objects.all().delete()
    page.context.set_offline(False)
    page.keyboard.type(f"{PASSWORD}\n")
    told(page, "corrected to 8D0156")
    assert Decision.objects.count() == 1
