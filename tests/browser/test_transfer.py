import json
from pathlib import Path

from django.utils import timezone
from playwright.sync_api import expect

from reviewer.models import Call, Item
from tests.autoreview.formats import vendor_documents as vendors
from tests.reviewer.factories import make_call, queue


def test_files_are_previewed_and_then_imported(open_page, form, admin_user, assert_accessible):
    page = open_page(admin_user, "/import/")
    files = {
        "job.json": json.dumps(vendors.amazon_speakers()),
        "values.csv": "Call ID;Group number;Agent name\njob-1;00156;<b>Jo</b>\nunknown;1;Al\n",
    }
    page.get_by_label("Files").set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in files.items()]
    )
    expect(page.get_by_role("row", name=f"bot {vendors.QUESTION}")).to_be_visible()
    expect(page.get_by_role("cell", name="<b>Jo</b>")).to_be_visible()
    expect(page.get_by_text("values.csv, line 3: call unknown")).to_be_visible()
    assert_accessible(page)

    page.get_by_label("speaker label").fill("spk_0")
    page.keyboard.press("Enter")
    expect(page.get_by_role("row", name=f"human {vendors.QUESTION}")).to_be_visible()
    assert not Call.objects.exists()

    page.get_by_role("button", name="Import 1 call").click()
    expect(page.get_by_role("heading", name="Imported")).to_be_visible()
    assert Item.objects.get(field="group_number").live_value == "00156"
    assert Call.objects.get().transcript.turns[0].speaker == "bot"


def test_a_failed_upload_says_so(open_page, form, admin_user):
    page = open_page(admin_user, "/import/")
    page.route("**/import/", lambda route: route.abort())
    page.get_by_label("Files").set_input_files({"name": "a.json", "mimeType": "text/plain", "buffer": b"[]"})
    expect(page.get_by_role("alert")).to_contain_text("did not answer")


def test_filtered_results_are_downloaded(open_page, form, supervisor, assert_accessible):
    queue(make_call("a", client="Alder"), make_call("b", client="Birch"))
    page = open_page(supervisor, "/export/")
    assert_accessible(page)
    page.get_by_label("Client").select_option("Birch")
    page.get_by_label("Field").select_option("Agent name")
    page.get_by_role("button", name="Download").click()
    expect(page.get_by_role("alert")).to_contain_text("No result matches")
    page.get_by_label("Field").select_option("Group number")
    for box in ("Arrived from", "Arrived up to"):
        page.get_by_label(box).fill(str(timezone.localdate()))
    page.get_by_label("Format").select_option("JSON Lines")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert json.loads(Path(download.value.path()).read_bytes())["call"] == "b"
    expect(page.get_by_text("No result matches")).to_have_count(0)


def test_the_api_reference_works_under_the_content_security_policy(open_page):
    page = open_page(path="/api/docs")
    page.get_by_role("button", name="Send Calls").first.click()
    expect(page.get_by_text("stored whole or not at all")).to_be_visible()
    expect(page.get_by_text("AD0156")).to_be_visible()
