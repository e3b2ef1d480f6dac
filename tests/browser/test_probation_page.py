from playwright.sync_api import expect

from reviewer.jobs import chores
from tests.reviewer.supervising.helpers import activate_model, arrive, covering, install_judge, review


def test_a_supervisor_follows_a_probation_to_its_end(
    transactional_db, form, monkeypatch, open_page, supervisor, assert_accessible
):
    def calls(numbers, **metadata):
        return [item for number in numbers for item in arrive(said=f"It is {number}", metadata=metadata)]

    install_judge(monkeypatch)
    activate_model(target=0.7, coverage=covering("1"))
    good = calls(range(10), bot_version="2")
    review(good[:6], supervisor)
    review(calls(range(8), bot_version="1", recognizer="<b>other</b>"), supervisor, "XY1234")
    chores.monitor()

    page = open_page(supervisor, "/approval/")
    expect(page.get_by_text("Calls are on probation")).to_have_count(2)
    rows = page.get_by_role("region", name="On probation").get_by_role("row")
    expect(rows.filter(has_text="bot_version “2”")).to_contain_text("at least 4 more calls to review")
    expect(rows.filter(has_text="<b>other</b>")).to_contain_text("Below the target")
    assert_accessible(page)

    review(good[6:], supervisor)
    chores.monitor()
    page.reload()
    expect(page.get_by_text("Calls are on probation")).to_have_count(1)
    expect(page.get_by_text("bot_version “2”")).to_have_count(0)
