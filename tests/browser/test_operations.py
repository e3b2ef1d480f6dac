import csv
from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from reviewer.models import Installation, SecondReview
from reviewer.services.promise import approval
from reviewer.services.review import reviewing
from tests.browser.desk import box, cell, see, see_nothing, told
from tests.reviewer.desk import stored
from tests.reviewer.factories import FORM, explain, make_call, queue
from tests.reviewer.supervising.helpers import DOUBTFUL, GOOD, arrive, install_judge, review, review_twice

FIRST = "QX7742"


def test_a_second_review_that_differs_goes_to_a_supervisor(
    form, open_page, reviewer, supervisor, make_user, assert_accessible
):
    kim = make_user("kim")
    name, group = queue(make_call(fields={"agent_name": "Ann", "group_number": GOOD}))
    explain(group, "8D0156")
    for rate, item, value in [(0, name, "Zebulon"), (1, group, FIRST)]:
        Installation.objects.update(second_review_rate=rate)
        reviewing.item_settle(reviewing.Sighting(item, 0, reviewer), value, FORM)
    queue(make_call("next", {"group_number": "NX0001"}))

    page = open_page(kim)
    answers = []
    page.on(
        "response", lambda response: answers.append(response.text()) if "/review/" in response.url else None
    )
    see(page, GOOD)
    expect(page.get_by_text("Second review", exact=True)).to_be_visible()
    expect(page.get_by_role("button", name="Escalate")).to_be_hidden()
    assert_accessible(page)
    cell(page, name).click()
    expect(box(page)).to_have_value("Ann")
    expect(box(page)).not_to_be_editable()
    page.keyboard.press("Alt+ArrowDown")
    for key, notice, undone in [("Alt+s", "skipped", "Back in your queue"), ("Enter", "is saved", "Undone")]:
        see(page, GOOD)
        page.keyboard.press(key)
        told(page, notice)
        see(page, "NX0001")
        expect(page.get_by_role("button", name="Escalate")).to_be_visible()
        page.keyboard.press("Alt+z")
        told(page, undone)
    see(page, GOOD)
    assert (stored(group).value, SecondReview.objects.get().agreed) == (FIRST, None)
    page.keyboard.press("Enter")
    told(page, "your second review is saved")
    assert len(answers) > 5
    assert not [
        text for text in [page.content(), *answers] if FIRST in text or "Zebulon" in text or "rita" in text
    ]

    page = open_page(supervisor, "/escalations/")
    page.get_by_role("link", name="Work through them").click()
    see(page, GOOD)
    expect(page.locator("#remarks")).to_contain_text(f"rita chose {FIRST}, and kim chose {GOOD}")
    page.get_by_role("button", name="Chosen by rita").click()
    page.keyboard.press("Enter")
    see_nothing(page)
    assert (stored(group).value, stored(group).decided_by) == (FIRST, supervisor)


@pytest.mark.usefixtures("transactional_db")
def test_from_a_due_time_to_the_rows_behind_a_figure(
    form, open_page, admin_user, reviewer, monkeypatch, assert_accessible
):
    install_judge(monkeypatch)
    arrive(9), review(arrive(4, audit=True), reviewer, duration_s=6)
    arrive(2, DOUBTFUL), arrive(1, DOUBTFUL, due_at=timezone.now() - timedelta(hours=2))
    review_twice(arrive(3, DOUBTFUL, client="Birch"), (reviewer, DOUBTFUL), (admin_user, GOOD))
    approval.switch_set("payer", "Summit", "shadow")
    review(arrive(5, payer="Summit"), reviewer)
    page = open_page(admin_user, "/admin/reviewer/duetime/add/")
    page.get_by_label("Client").fill("Alder")
    page.get_by_label("Due within").fill("3")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("added successfully")).to_be_visible()

    page.goto("/dashboard/")
    card = page.locator("section", has=page.get_by_role("heading", name="Overdue now"))
    expect(card).to_contain_text("2 due in the next 4 h")
    assert_accessible(page)
    card.get_by_role("link", name="2", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Values due soon")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as CSV").click()
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [row["status"] for row in rows] == ["needs_review"] * 2

    page.get_by_role("link", name="Back to the dashboard").click()
    page.get_by_role("row", name="rita").get_by_role("link").first.click()
    page.get_by_text("approvals checked again").click()
    assert_accessible(page)
    page.get_by_role("button", name="Send back 9 values").click()
    expect(page.get_by_text("9 values sent back to review.")).to_be_visible()
