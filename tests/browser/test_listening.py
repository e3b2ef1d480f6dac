"""The recording, and what fits on a laptop's screen."""

import wave
from io import BytesIO

import pytest
from playwright.sync_api import expect

from reviewer.services.intake.recordings import recording_attach
from tests.browser.desk import box, see
from tests.reviewer.factories import explain, make_call, queue

AUDIO = "document.querySelector('audio')"


def silence(seconds):
    content = BytesIO()
    with wave.open(content, "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16_000 * seconds))
    return content


@pytest.fixture
def page(open_page, form, reviewer):
    """The second field is a crowded one: two attempts of ten alternatives each, and three suggestions."""

    def answer(start):
        heard = [{"text": f"Sure, it is A D zero one five {n}", "confidence": 0.5} for n in range(10)]
        return {"speaker": "human", "alternatives": heard, "start": start, "end": start + 0.5}

    turns = [
        {"speaker": "bot", "text": "What is the group number?"},
        answer(20),
        {"speaker": "bot", "text": "Could you repeat that?"},
        answer(40),
    ]
    _, item = queue(make_call("silent", {"group_number": "ZZ9999"}), make_call(turns=turns))
    corrected = {3: "A D zero one five six"}
    explain(item, "8D0156", "AD0157", "AD156", attempts=((1,), (3,)), corrected=corrected)
    recording_attach(item.call, silence(60), "call.wav")
    page = open_page(reviewer)
    expect(page.get_by_role("group", name="Recording")).to_be_hidden()
    page.evaluate(f"heard = []; {AUDIO}.ontimeupdate = ({{target}}) => heard.push(target.currentTime); 0")
    page.wait_for_timeout(100)
    page.keyboard.press("Enter")
    expect(box(page)).to_have_value("AD0156")
    return page


def reaches(page, start, end, *, paused=False):
    state = f"{AUDIO}.paused === {str(paused).lower()}"
    condition = f"() => {state} && {AUDIO}.currentTime >= {start} && {AUDIO}.currentTime <= {end}"
    page.wait_for_function(condition, timeout=10_000)


def test_each_attempt_plays_by_itself_and_again_on_request(page):
    reaches(page, 40.5, 43, paused=True)
    assert {round(seconds, -1) for seconds in page.evaluate("heard")} == {20, 40}
    page.keyboard.press("Alt+v")
    page.keyboard.press("Space")
    reaches(page, 19, 21)
    assert page.evaluate(f"{AUDIO}.playbackRate") == 1.25
    page.locator(".words").last.get_by_text("five").click()
    reaches(page, 40, 41)
    see(page, "AD0156")

    page.get_by_label("Position in the recording").fill("50")
    reaches(page, 50, 53)
    page.keyboard.press("Alt+p")
    reaches(page, 50, 55, paused=True)


def test_the_player_obeys_its_key_from_the_transcript_too(page):
    reaches(page, 40.5, 43, paused=True)
    page.get_by_label("Position in the recording").fill("1")
    page.keyboard.press("Alt+t")
    expect(page.get_by_label("Search the transcript")).to_be_focused()
    reaches(page, 1, 15)
    page.keyboard.press("Alt+p")
    reaches(page, 1, 20, paused=True)


def test_a_crowded_field_fits_a_laptop_without_scrolling_and_reflows_on_a_phone(page, assert_accessible):
    overflowing = """() => [...document.querySelectorAll("html, #turns, #decide, #candidates")]
        .filter((each) => each.scrollHeight > each.clientHeight).map((each) => each.id)"""
    assert page.evaluate(overflowing) == []
    assert_accessible(page)
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320
