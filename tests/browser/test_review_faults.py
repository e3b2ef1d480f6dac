"""A dropped connection, an expired login or a colleague never loses or fakes a decision."""

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone
from playwright.sync_api import expect

from reviewer.models import Decision, Item
from reviewer.services.review import reviewing
from tests.browser.desk import hold_back, refused, see, see_nothing, told
from tests.reviewer.factories import FORM, PASSWORD, make_call, queue

LOSE_AN_ANSWER = """(action) => {
  const real = window.fetch;
  window.fetch = async (url, request) => {
    const answer = await real(url, request);
    if (!String(url).includes(`/review/${action}/`)) return answer;
    window.fetch = real;
    throw new TypeError("Failed to fetch");
  };
}"""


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
    assert not Decision.objects.exists()
    page.context.set_offline(False)
    told(page, "corrected to 8D0156")
    see(page, "ZZ9999")
    expect(page.locator("#trouble")).to_be_hidden()
    assert Decision.objects.get().text.value == "8D0156"


def test_a_decision_whose_answer_was_lost_is_saved_once(page):
    page.evaluate(LOSE_AN_ANSWER, "settle")
    page.keyboard.press("Enter")
    told(page, "Already saved")
    see(page, "ZZ9999")
    assert Decision.objects.count() == 1


def test_a_server_error_brings_the_field_back_and_says_so(page):
    interfere(page, lambda route: route.fulfill(status=500, body="Error"))
    page.keyboard.type("8D0156\n")
    expect(page.locator("#problem")).to_contain_text("may not be saved")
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
    refused(page, "Not saved: Group number was approved as AD0156 by omar meanwhile. You sent 8D0156.")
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
    see(page, "AD0156")
    Item.objects.update(leased_until=timezone.now())
    with page.expect_response("**/review/hold/"):
        page.clock.fast_forward(31_000)
    assert Item.objects.get().holder() == reviewer.pk
    page.wait_for_timeout(200)
    page.keyboard.type("8D")
    Item.objects.update(leased_to=supervisor)
    page.clock.fast_forward(31_000)
    expect(page.locator("#trouble")).to_contain_text("Somebody else has taken")


def test_a_second_tab_leaves_the_first_its_call(page, open_page, supervisor):
    queue(make_call("c3", {"group_number": "QQ7777"}, payer="Summit"))
    tab = page.context.new_page()
    tab.goto("/review/?payer=Summit")
    see(tab, "QQ7777")
    tab.close()
    see(open_page(supervisor), "ZZ9999")


def test_a_call_that_a_colleague_took_while_it_lay_ready_is_passed_over(page, open_page, supervisor):
    see(page, "AD0156")
    see(open_page(supervisor), "ZZ9999")
    page.keyboard.press("Enter")
    see_nothing(page)
    assert Decision.objects.count() == 1


def test_undo_works_while_the_decision_is_still_on_its_way(page):
    see(page, "AD0156")
    let_through = hold_back(page)
    page.keyboard.press("Enter")
    page.keyboard.press("Alt+z")
    see(page, "AD0156")
    page.keyboard.type("8D0156\n")
    let_through()
    told(page, "corrected to 8D0156")
    assert list(Decision.objects.order_by("pk").values_list("action", flat=True)) == [
        "settle",
        "undo",
        "settle",
    ]


def test_a_resent_undo_says_that_it_was_done(page):
    page.keyboard.press("Enter")
    told(page, "approved")
    page.evaluate(LOSE_AN_ANSWER, "undo")
    page.keyboard.press("Alt+z")
    told(page, "Already undone. Group number of call c1 is open.")
    see(page, "AD0156")


def test_typing_across_a_late_call_leaves_nothing_in_it(page):
    let_through = hold_back(page, "next")
    page.reload()
    see(page, "AD0156")
    page.keyboard.press("Enter")
    told(page, "approved")
    page.evaluate("""() => { typing = setInterval(() => document.activeElement.dispatchEvent(
        new KeyboardEvent("keydown", {key: "1", bubbles: true})), 50) }""")
    page.wait_for_timeout(100)
    let_through()
    expect(page.locator("#too-soon")).to_contain_text("while you were typing")
    page.keyboard.type("2345\n")
    page.evaluate("clearInterval(typing)")
    see(page, "ZZ9999")
    assert Decision.objects.count() == 1


def test_a_late_refusal_waits_for_the_value_being_typed(page, assert_accessible):
    see(page, "AD0156")
    let_through = hold_back(page)
    page.keyboard.type("a1\n")
    see(page, "ZZ9999")
    page.keyboard.type("ZZ99")
    let_through()
    told(page, "Not saved: Group number of c1")
    page.keyboard.type("98\n")
    see(page, "a1")
    expect(page.locator("#problem")).to_contain_text("does not fit")
    assert_accessible(page)
    page.keyboard.type("AD0157\n")
    see_nothing(page)
    assert list(Item.objects.order_by("pk").values_list("value", flat=True)) == ["AD0157", "ZZ9998"]


def test_a_stale_escalation_keeps_its_note_on_screen(page, supervisor, assert_accessible):
    item = Item.objects.earliest("pk")
    reviewing.item_settle(reviewing.Sighting(item, 0, supervisor), "8D0156", FORM)
    page.keyboard.press("Alt+m")
    page.keyboard.type("Two numbers\n")
    see(page, "ZZ9999")
    page.keyboard.press("Enter")
    told(page, "approved as ZZ9999")
    refused(page, "Your note was: Two numbers")
    see_nothing(page)
    assert_accessible(page)
