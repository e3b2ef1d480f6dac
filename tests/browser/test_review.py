"""Every flow of the review screen, from the keyboard."""

import re

import pytest
from playwright.sync_api import expect

from reviewer.models import Decision, Item
from tests.browser.desk import box, see, see_nothing, told
from tests.reviewer.factories import explain, make_call, queue


@pytest.fixture
def items(transactional_db, form):
    first = make_call("c1", {"group_number": "AD0156", "effective_date": "2026-01-31"})
    second = make_call("c2", {"group_number": "ZZ9999"}, payer="Summit")
    return [explain(item, "8D0156", item.live_value, "AD156") for item in queue(first, second)]


@pytest.fixture
def page(items, open_page, reviewer):
    return open_page(reviewer)


def outcomes():
    return list(Item.objects.order_by("pk").values_list("status", "value"))


def test_approve_edit_and_take_a_suggestion(page, assert_accessible):
    see(page, "AD0156")
    assert_accessible(page)
    page.keyboard.press("Enter")
    see(page, "2026-01-31")
    told(page, "Group number: approved as AD0156")
    page.keyboard.type("2/1/2026\n")
    see(page, "ZZ9999")
    page.keyboard.press("ArrowDown")
    expect(box(page)).to_have_value("8D0156")
    page.keyboard.press("Escape")
    expect(box(page)).to_have_value("ZZ9999")
    page.keyboard.press("Alt+3")
    page.keyboard.press("Enter")
    see_nothing(page)
    assert_accessible(page)
    assert outcomes() == [("approved", "AD0156"), ("corrected", "2026-02-01"), ("corrected", "AD156")]
    assert all(0.4 < decision.duration_s < 60 for decision in Decision.objects.all())


def test_an_odd_value_is_refused_until_the_reviewer_insists(page, assert_accessible):
    page.keyboard.type("a1")
    page.keyboard.press("Shift+Enter")  # insisting counts only once the problem has been shown
    expect(page.locator("#problem")).to_contain_text("does not fit the field's pattern")
    expect(box(page)).to_be_focused()
    assert_accessible(page)
    assert not Decision.objects.exists()
    expect(box(page)).to_have_value("a1")
    page.keyboard.press("Shift+Enter")
    told(page, "corrected to a1")


def test_not_given_takes_a_reason(page, assert_accessible):
    page.keyboard.press("Alt+g")
    assert_accessible(page)
    page.keyboard.press("2")
    see(page, "2026-01-31")
    told(page, "not given (call back)")
    assert Item.objects.get(status="not_given").reason == "call_back"


def test_dismissing_a_call_and_undoing_it(page, assert_accessible):
    page.keyboard.press("Alt+x")
    assert_accessible(page)
    page.keyboard.press("Enter")
    see(page, "ZZ9999")
    told(page, "dismissed with the call")
    assert Item.objects.filter(status="not_given", reason="call_failed").count() == 2
    page.keyboard.press("Alt+z")
    see(page, "AD0156")
    told(page, "Undone")
    assert Item.objects.queued().count() == 3


def test_skipped_fields_come_back_on_request(page):
    page.keyboard.press("Alt+s")
    see(page, "2026-01-31")
    page.keyboard.press("Alt+z")
    for value in ("AD0156", "2026-01-31", "ZZ9999"):
        see(page, value)
        page.keyboard.press("Alt+s")
    page.get_by_role("button", name="Show the 3 that you skipped").click()
    see(page, "AD0156")
    assert not Decision.objects.exists()


def test_an_escalation_reaches_a_supervisor_with_its_note(page, open_page, supervisor, assert_accessible):
    page.keyboard.press("Alt+m")
    assert_accessible(page)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Write a note")).to_be_visible()
    page.keyboard.type("Two numbers <b>given</b>\n")
    told(page, "escalated")
    see(page, "2026-01-31")

    theirs = open_page(supervisor, "/escalations/")
    expect(theirs.get_by_role("cell", name="Two numbers <b>given</b>")).to_be_visible()
    expect(theirs.get_by_role("link", name="Escalations 1")).to_be_visible()
    assert_accessible(theirs)
    theirs.get_by_role("link", name="Work through them").click()
    see(theirs, "AD0156")
    expect(theirs.get_by_text("Escalated by rita: Two numbers")).to_be_visible()
    theirs.keyboard.press("Enter")
    see_nothing(theirs)
    assert Item.objects.get(status="approved").decider == "sam"
    expect(theirs.get_by_role("navigation").get_by_role("link", name="Escalations")).to_have_text(
        "Escalations"
    )
    theirs.keyboard.press("Alt+z")
    told(theirs, "is with the supervisors again")
    expect(theirs.get_by_text("Escalated by rita: Two numbers")).to_be_visible()


def test_a_held_or_repeated_key_never_decides_the_next_field(page):
    page.keyboard.down("Enter")
    see(page, "2026-01-31")
    for _ in range(5):
        page.keyboard.down("Enter")  # the keyboard's own repeat, long after the field appeared
    page.keyboard.up("Enter")
    told(page, "approved as AD0156")
    assert Decision.objects.count() == 1

    page.evaluate("""() => document.addEventListener("value-shown", () => setTimeout(() =>
        document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", bubbles: true})),
    20), {once: true})""")  # a second press, just as the next field appears
    page.keyboard.press("Enter")
    expect(page.locator("#too-soon")).to_be_visible()
    see(page, "ZZ9999")
    told(page, "approved as 2026-01-31")
    assert Decision.objects.count() == 2


def test_the_transcript_and_the_keys_are_one_key_away(page, assert_accessible):
    page.keyboard.press("/")
    page.keyboard.type("ZERO one")
    expect(page.locator("#transcript .current")).to_contain_text("A D zero one five six")
    expect(page.get_by_text("1 of 1")).to_be_visible()
    assert_accessible(page)
    for query in ("ad0156", "one-five"):
        page.get_by_label("Search the transcript").fill(query)
        assert page.evaluate("[...CSS.highlights.get('found')].map(String)")[0].endswith(("six", "five"))
    page.keyboard.press("Escape")
    see(page, "AD0156")
    page.keyboard.press("?")
    expect(page.get_by_role("heading", name="Keys")).to_be_visible()
    assert_accessible(page)
    page.keyboard.press("Escape")
    page.keyboard.type("1/2 ?")  # while editing, these keys only type
    expect(box(page)).to_have_value("1/2 ?")


def test_the_queue_can_be_filtered_and_new_work_appears_by_itself(page):
    page.get_by_label("Payer").select_option("Summit")
    page.get_by_role("button", name="Filter").click()
    see(page, "ZZ9999")
    page.keyboard.press("Enter")
    see_nothing(page)
    queue(
        make_call("c3", {"group_number": "AAA111"}),
        make_call("c4", {"group_number": "BBB222"}, payer="Summit"),
    )
    see(page, "BBB222")


def test_a_call_is_found_by_value_and_corrected_later(page, assert_accessible):
    page.keyboard.press("Enter")
    told(page, "approved")
    page.get_by_role("link", name="Calls").click()
    page.get_by_label("Call id or value").fill("ad-0156")
    expect(page.get_by_text("1 call found")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("link", name="c1").click()
    page.go_back()
    expect(page.get_by_label("Call id or value")).to_have_value("ad-0156")
    expect(page.get_by_text("1 call found")).to_be_visible()
    page.get_by_role("link", name="c1").click()
    page.get_by_role("link", name="Correct Group number").click()
    see(page, "AD0156")
    page.keyboard.type("ad0157\n")
    expect(page.locator(".history li").first).to_contain_text("corrected to AD0157 (was AD0156)")
    assert_accessible(page)


def test_a_failed_search_shows_no_earlier_results(page, assert_accessible):
    page.goto("/calls/")
    page.context.set_offline(True)
    page.get_by_label("Call id or value").fill("ZZ9999")
    expect(page.locator("#results")).to_have_text(re.compile("^The search failed"))
    assert_accessible(page)


def test_the_theme_can_be_switched_and_is_remembered(page):
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.get_by_role("button", name="Switch between light and dark").click()
    page.reload()
    assert page.evaluate(background) != light


def test_logging_in_and_out(open_page, reviewer, assert_accessible):
    page = open_page()
    page.get_by_label("Username").fill("rita")
    page.get_by_label("Password").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("correct username and password")
    assert_accessible(page)

    page = open_page(reviewer)
    page.get_by_role("button", name="Log out").click()
    page.goto("/review/")
    expect(page.get_by_role("heading", name="Log in")).to_be_visible()
