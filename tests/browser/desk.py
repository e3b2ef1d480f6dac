"""The review screen, as the tests handle it."""

from playwright.sync_api import expect

READING_MS = 450  # a decision that follows another sooner than this counts as a double press


def box(page):
    return page.get_by_label("Value")


def see(page, value):
    """Wait for the field whose box holds `value`, and take a moment to read it."""
    expect(box(page)).to_have_value(value)
    expect(box(page)).to_be_editable()
    expect(box(page)).to_be_focused()
    page.wait_for_timeout(READING_MS)


def told(page, text):
    expect(page.locator("#notice")).to_contain_text(text)


def see_nothing(page):
    expect(page.get_by_role("heading", name="Nothing")).to_be_visible()
