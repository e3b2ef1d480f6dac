from pathlib import Path

from playwright.sync_api import expect

from tests.reviewer.factories import store
from tests.reviewer.supervising.test_recognition import measure_all, misheard


def test_a_supervisor_reads_the_page_and_takes_the_phrase_list(
    transactional_db, form, open_page, supervisor, assert_accessible
):
    store(misheard("c1"), misheard("c2"), fair=True)
    page = open_page(supervisor, "/dashboard/")
    page.get_by_role("link", name="Recognition").click()
    expect(page.get_by_text("reviewed calls: 0 of 2")).to_be_visible()
    measure_all()
    expect(page.get_by_role("row", name="humira you mirror 2 2")).to_be_visible()
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download phrase list").click()
    assert Path(download.value.path()).read_text() == "Humira\n"
