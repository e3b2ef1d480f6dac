"""A call's whole form beside its transcript."""

import re

import pytest
from playwright.sync_api import expect

from autoreview.schema.forms import Form
from reviewer.models import Alert, Decision, Item
from reviewer.services.intake import fields
from reviewer.services.review import reviewing
from tests.browser.desk import box, cell, hold_back, see, see_nothing, told
from tests.reviewer.desk import auto_approve, name_and_reference, stored, two_claims
from tests.reviewer.factories import FORM, explain, make_call, queue

SMALL_LAPTOP = {"width": 1366, "height": 657}
SELECT = """(words) => {
  const lines = [...document.querySelectorAll("#turns .words")];
  const line = lines.find((each) => each.textContent.includes(words));
  const range = new Range(), at = line.textContent.indexOf(words);
  range.setStart(line.firstChild, at);
  range.setEnd(line.firstChild, at + words.length);
  const {left, right, top, bottom} = range.getBoundingClientRect();
  return [left + 1, right - 1, (top + bottom) / 2];
}"""


@pytest.fixture
def claims(transactional_db, form):
    return two_claims()


@pytest.fixture
def long_call(transactional_db, form):
    """Thirty-three values, each asked for in turn. The model has settled all but every tenth."""
    names = [f"amount_{n}" for n in range(33)]
    defined = {
        name: {"kind": "money", "label": f"In-network individual out-of-pocket {name}"} for name in names
    }
    fields.fields_define(Form.model_validate({"form": "long", "fields": defined}))
    turns = [
        turn
        for n in range(33)
        for turn in (
            {"speaker": "bot", "text": "And next?"},
            {"speaker": "human", "text": f"It is ${100 + n} now."},
        )
    ]
    values = {name: f"{100 + n}.00" for n, name in enumerate(names)}
    items = queue(make_call("long", values, turns=turns, metadata={"form": "long"}))
    for n, item in enumerate(items):
        explain(
            item, questions=(2 * n,), attempts=((2 * n + 1,),), passages=((2 * n + 1, 6, 10),) if n else ()
        )
    auto_approve(*(item for n, item in enumerate(items) if n % 10))
    return items


def test_every_value_is_in_view_and_the_transcript_follows(long_call, open_page, reviewer, assert_accessible):
    page = open_page(reviewer, viewport=SMALL_LAPTOP)
    see(page, "100.00")
    for item in long_call:
        expect(cell(page, item)).to_be_in_viewport(ratio=1)
    expect(page.locator("#turns .whole")).to_contain_text("It is $100 now.")
    let_through = hold_back(page)
    for value in ("110.00", "120.00", "130.00"):
        page.keyboard.press("Enter")
        see(page, value)
        expect(page.locator("#turns mark")).to_have_text(f"${value[:3]}")
        expect(page.locator("#turns mark")).to_be_in_viewport()
    assert not Decision.objects.filter(user=reviewer).exists()

    let_through()
    told(page, "approved as 120.00")
    assert_accessible(page)
    cell(page, long_call[5]).click()
    see(page, "105.00")
    page.keyboard.press("Alt+ArrowDown")
    see(page, "106.00")
    page.keyboard.type("160\n")
    told(page, "corrected to 160.00")
    see(page, "130.00")
    expect(cell(page, long_call[6])).to_contain_text("160.00 settled, changed")
    decided = Decision.objects.filter(user=reviewer).order_by("pk").values_list("item", flat=True)
    assert list(decided) == [long_call[n].pk for n in (0, 10, 20, 6)]


def test_rows_rules_expected_values_and_nulls(claims, open_page, reviewer, assert_accessible):
    page = open_page(reviewer)
    see(page, "60054")
    expect(page.get_by_text("Expected 60045, by another source.")).to_be_visible()
    expect(page.get_by_role("row", name="2026-03-02")).to_contain_text(re.compile("80.10.*120.00"))
    page.keyboard.press("Enter")
    see(page, "80.10")
    expect(page.get_by_text("Broken rule: Paid ≤ Allowed")).to_be_visible()
    page.keyboard.press("Enter")
    see(page, "120.00")
    page.keyboard.press("Enter")
    expect(page.locator("#problem")).to_contain_text("This breaks a rule")
    assert_accessible(page)
    page.keyboard.press("Shift+Enter")
    for value in ("212.40", ""):
        see(page, value)
        page.keyboard.press("Enter")
    see_nothing(page)
    assert stored(claims["claims.0.paid"]).status == "approved"
    null = stored(claims["claims.1.paid"])
    assert (null.status, null.reason, null.decider) == ("not_given", "not_said", "rita")


def test_selected_words_fill_the_value(claims, open_page, reviewer):
    page = open_page(reviewer)
    cell(page, claims["claims.0.allowed"]).click()
    see(page, "80.10")
    left, right, middle = page.evaluate(SELECT, "allowed $120")
    page.mouse.move(left, middle)
    page.mouse.down()
    page.mouse.move(right, middle, steps=3)
    page.mouse.up()
    see(page, "120.00")
    page.keyboard.press("Enter")
    told(page, "Allowed, row 1: corrected to 120.00")
    expect(page.get_by_text("Broken rule")).to_be_hidden()


def test_a_missed_row_is_added_and_taken_back(claims, open_page, reviewer, assert_accessible):
    page = open_page(reviewer)
    see(page, "60054")
    page.keyboard.press("Alt+a")
    page.keyboard.type("3/2/2026\n")
    expect(page.get_by_text("already has a row for 2026-03-02")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("dialog").get_by_label("Date of service").fill("5/4/2026")
    page.keyboard.press("Enter")
    see(page, "")
    page.keyboard.type("55\n")
    told(page, "Allowed, row 3: corrected to 55.00")
    expect(page.get_by_role("row", name="2026-05-04")).to_contain_text("55.00")
    page.keyboard.press("Alt+z")
    page.keyboard.press("Alt+z")
    told(page, "The row added to call cl")
    see(page, "60054")
    assert set(Item.objects.filter(row=2).values_list("status", flat=True)) == {"not_given"}


def test_a_reference_follows_its_name_whoever_corrects_it(open_page, form, reviewer, supervisor):
    name, reference = name_and_reference()
    auto_approve(reference)
    page = open_page(reviewer)
    see(page, "Karrn T")
    page.keyboard.type("Karen T\n")
    see(page, "Karen T 06302026")
    reviewing.item_settle(reviewing.Sighting(stored(name), 1, supervisor), "Caren T", FORM)
    page.keyboard.press("Enter")
    expect(page.locator("#problem")).to_contain_text("The name is Caren T now")
    see(page, "Caren T 06302026")
    page.keyboard.press("Enter")
    see_nothing(page)
    assert stored(reference).value == "Caren T 06302026"


def test_undo_goes_back_through_the_calls_even_after_a_reload(open_page, form, reviewer):
    first, second = queue(make_call("c1"), make_call("c2", {"group_number": "ZZ9999"}))
    page = open_page(reviewer)
    for value in ("AD0156", "ZZ9999"):
        see(page, value)
        page.keyboard.press("Enter")
    see_nothing(page)
    page.goto(f"/review/?item={second.pk}")
    see(page, "ZZ9999")
    page.keyboard.type("ZZ9998\n")
    page.wait_for_url("**/calls/*/")
    page.goto("/review/")
    for state in ("ZZ9999", "open"):
        expect(page.get_by_role("button", name="Undo group number of c2")).to_be_visible()
        page.keyboard.press("Alt+z")
        told(page, f"Group number of call c2 is {state} again")
    see(page, "ZZ9999")
    assert (stored(first).status, stored(second).status) == ("approved", "needs_review")


def test_alerts_and_a_long_note_leave_the_controls_in_view(long_call, open_page, reviewer, admin_user):
    for kind in ("flag_rate", "trigger", "retrain"):
        Alert.objects.create(kind=kind, message="Something has changed, and somebody should look. " * 3)
    item = explain(long_call[0], "101.00", "110.00", "190.00")
    reviewing.item_escalate(reviewing.Sighting(item, 0, reviewer), "A long note.\n" * 150)
    page = open_page(admin_user, "/review/?escalated=1", viewport=SMALL_LAPTOP)
    see(page, "100.00")
    assert page.locator(".banners .alert").count() == 3
    for control in page.locator("#decide button:visible, #value, #waiting").all():
        expect(control).to_be_in_viewport(ratio=1)


def test_a_phone_shows_a_long_code_whole(claims, open_page, reviewer, assert_accessible):
    page = open_page(reviewer, viewport={"width": 375, "height": 667})
    box(page).fill("003-6626-47-1234567")
    assert box(page).evaluate("box => box.scrollWidth <= box.clientWidth")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert_accessible(page)
