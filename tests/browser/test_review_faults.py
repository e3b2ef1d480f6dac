"""A dropped connection, an expired login or a colleague never loses or fakes a decision."""

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone
from playwright.sync_api import expect

from reviewer.models import Decision, Item
from tests.browser.desk import box, see, told
from tests.reviewer.factories import PASSWORD, make_call, queue


@pytest.fixture
def page(open_page, form, reviewer):
    queue(make_call("c1"), make_call("c2", {"group_number": "ZZ9999"}))
    return open_page(reviewer)


def interfere(page, *answers):
    """Handle the next decisions in these ways, and let later ones through."""
    waiting = list(answers)
    page.route("**/review/settle/", lambda route: waiting.pop(0)(route) if waiting else route.continue_())


def test_a_decision_made_offline_is_sent_when_the_connection_is_back(page):
    page.context.set_offline(True)
    page.keyboard.type("8D0156\n")
    expect(page.locator("#trouble")).to_contain_text("Not saved yet")
    expect(box(page)).to_have_value("8D0156")
    assert not Decision.objects.exists()
    page.context.set_offline(False)
    see(page, "ZZ9999")
    expect(page.locator("#trouble")).to_be_hidden()
    assert Decision.objects.get().text.value == "8D0156"


def test_a_decision_whose_answer_was_lost_is_saved_once(page):
    interfere(page, lambda route: (route.fetch(), route.abort()))
    page.keyboard.press("Enter")
    told(page, "Already saved")
    see(page, "ZZ9999")
    assert Decision.objects.count() == 1


def test_a_server_error_keeps_the_field_and_says_so(page):
    interfere(page, lambda route: route.fulfill(status=500, body="Error"))
    page.keyboard.type("8D0156\n")
    expect(page.locator("#trouble")).to_contain_text("may not be saved")
    see(page, "8D0156")
    page.keyboard.press("Enter")
    told(page, "corrected to 8D0156")


@pytest.mark.parametrize("cookies_gone", [False, True])
def test_an_expired_login_is_renewed_in_place(page, cookies_gone, assert_accessible):
    Session.objects.all().delete()
    if cookies_gone:
        page.context.clear_cookies()
    page.keyboard.type("8D0156\n")
    expect(page.get_by_label("Password")).to_be_focused()
    assert_accessible(page)
    page.keyboard.type("wrong\n")
    expect(page.get_by_text("That password is not right")).to_be_visible()
    assert not Decision.objects.exists()
    page.keyboard.type(f"{PASSWORD}\n")
    told(page, "corrected to 8D0156")
    see(page, "ZZ9999")


def test_two_reviewers_get_different_fields_and_the_slower_is_told(page, open_page, make_user):
    other = open_page(make_user("omar"))
    see(other, "ZZ9999")
    Item.objects.update(leased_until=timezone.now())  # the first reviewer goes to lunch
    other.keyboard.press("Enter")
    see(other, "AD0156")
    other.keyboard.press("Enter")
    told(other, "approved as AD0156")

    page.keyboard.type("8D0156\n")
    told(page, "Not saved: Group number was approved as AD0156 by omar meanwhile. You sent 8D0156.")
    assert Decision.objects.count() == 2


def test_somebody_elses_page_does_not_pass_for_a_confirmation(page):
    interfere(page, *[lambda route: route.fulfill(body="<h1>Guest network</h1>")] * 2)
    page.keyboard.type("8D0156\n")
    expect(page.locator("#trouble")).to_contain_text("Not saved yet")
    told(page, "corrected to 8D0156")


def test_an_active_reviewer_keeps_the_lease_and_hears_when_it_is_lost(open_page, form, reviewer, supervisor):
    queue(make_call())
    page = open_page(reviewer)
    page.clock.install()
    page.reload()
    Item.objects.update(leased_until=timezone.now())
    with page.expect_response("**/review/hold/"):
        page.clock.fast_forward(31_000)
    assert Item.objects.get().holder() == reviewer.pk
    Item.objects.update(leased_to=supervisor)
    page.clock.fast_forward(31_000)
    expect(page.locator("#trouble")).to_contain_text("Somebody else has taken")
