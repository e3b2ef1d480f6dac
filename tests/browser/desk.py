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


def refused(page, text):
    expect(page.locator("#refusals")).to_contain_text(text)


def cell(page, item):
    return page.locator(f'#form [data-item="{item.pk}"]')


def hold_back(page, action="settle"):
    """Keeps such requests from the server. Returns a function that lets them, and later ones, through."""
    held, is_open = [], []
    page.route(f"**/review/{action}/", lambda route: route.continue_() if is_open else held.append(route))

    def let_through():
        is_open.append(True)
        for route in held:
            route.continue_()

    return let_through


def see_nothing(page):
    expect(page.get_by_role("heading", name="Nothing")).to_be_visible()
