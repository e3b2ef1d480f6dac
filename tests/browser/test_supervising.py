from pathlib import Path

import pytest
from playwright.sync_api import expect

from reviewer.jobs import chores
from reviewer.models import Field, Installation, Item, ModelVersion, User
from tests.reviewer.factories import PASSWORD, make_call, store
from tests.reviewer.supervising.helpers import (
    DOUBTFUL,
    activate_model,
    arrive,
    install_judge,
    review,
    statuses,
)

MISPLACED = """controls => controls
    .filter(each => each.offsetWidth > each.parentElement.offsetWidth || each.offsetWidth < 70)
    .map(each => each.id)"""


@pytest.fixture
def model(transactional_db, form, monkeypatch):
    return install_judge(monkeypatch)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def shows(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def test_the_dashboard_filters_and_exports(model, open_page, supervisor, assert_accessible, tmp_path):
    arrive(3), arrive(value=DOUBTFUL, client="Birch")
    review(arrive(2, audit=True), supervisor, duration_s=3)
    page = open_page(supervisor, "/dashboard/")
    shows(page, "3 of 6 values")
    page.get_by_text("Figures", exact=True).first.click()
    assert_accessible(page)

    page.get_by_label("Client").select_option("Birch")
    press(page, "Show")
    shows(page, "0 of 1 values")
    with page.expect_download() as download:
        press(page, "Export quality report")
    download.value.save_as(report := Path(tmp_path, download.value.suggested_filename))
    page.goto(report.as_uri())
    expect(page.get_by_role("heading", level=1)).to_have_text("Birch")
    assert page.evaluate("document.fonts.load('1em Inter').then(faces => faces.length)") == 1
    assert_accessible(page)


def test_switching_and_sending_back(model, open_page, supervisor, assert_accessible):
    arrive(2)
    page = open_page(supervisor, "/approval/")
    expect(page.get_by_label("Name")).to_be_hidden()
    page.get_by_role("combobox", name="Field", exact=True).select_option(label="Agent name")
    press(page, "Set")
    shows(page, "Approval for field Agent name is set to shadow.")
    page.get_by_label("Applies to").select_option("payer")
    page.get_by_label("Name", exact=True).fill("Harborline")
    press(page, "Set")
    shows(page, "Approval for payer Harborline is set to shadow.")
    assert statuses(arrive()) == ["needs_review"]
    assert_accessible(page)
    press(page, "Switch on payer Harborline")
    page.get_by_role("button", name="Off The model").click()
    expect(page.get_by_role("button", pressed=True)).to_contain_text("Off")

    page.get_by_label("Auto-approved since").fill("2026-01-01T00:00")
    shows(page, "2 values would go back.")
    press(page, "Send back")
    shows(page, "2 values sent back to review.")
    assert Item.objects.queued().count() == 3


def test_a_pause_is_shown_and_other_alerts_are_dismissed(model, open_page, admin_user, assert_accessible):
    review(arrive(6, audit=True), admin_user, "XY1234")
    ModelVersion.objects.create(state="failed", precision=0.99, finished_at=model.finished_at)
    chores.monitor()
    page = open_page(admin_user, "/admin/")
    shows(page, "Approval is paused")
    assert_accessible(page)
    press(page, "Dismiss")
    expect(page.get_by_text("A retrain failed")).to_have_count(0)
    shows(page, "Approval is paused")


def test_a_pause_on_a_phone_leads_to_its_recovery(model, open_page, admin_user, assert_accessible):
    (item, *_) = audited = arrive(6, audit=True)
    review(audited, admin_user, "XY1234")
    store(make_call("new", {"a_rather_long_name_that_the_bot_sends_for_a_field": "12"}))
    ModelVersion.objects.create(state="failed", precision=0.99, finished_at=model.finished_at)
    chores.monitor()
    page = open_page(admin_user, "/import/", viewport={"width": 375, "height": 700})
    assert page.get_by_role("button", name="Dismiss").bounding_box()["height"] < 40
    for path in ("/import/", f"/calls/{item.call_id}/", "/admin/reviewer/field/load/", "/setup/"):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, path
    page.get_by_role("link", name="How to recover").click()
    expect(page.get_by_role("heading", name="How to recover from the pause")).to_be_in_viewport()
    assert_accessible(page)
    page.get_by_role("link", name="the guide").click()
    shows(page, "Only calls that arrived after the pause count.")


@pytest.mark.parametrize("width", [320, 1366])
def test_long_names_keep_each_control_in_its_place(model, open_page, supervisor, width):
    arrive(
        client="Llano Estacado Medical Center Outpatient Services",
        payer="Harbor Riggers Local 418 Welfare Fund",
    )
    Field.objects.update(label="In-network individual out-of-pocket maximum remaining")
    page = open_page(supervisor, "/calls/", viewport={"width": width, "height": 700})
    for path in ("/calls/", "/dashboard/", "/recognition/", "/approval/", "/export/"):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        assert page.locator(".field > :is(input, select):visible").evaluate_all(MISPLACED) == [], path


def test_following_a_retrain_and_rolling_back(model, open_page, admin_user, assert_accessible):
    review(arrive(value=DOUBTFUL), admin_user)
    page = open_page(admin_user, "/admin/reviewer/modelversion/")
    assert_accessible(page)
    press(page, "Retrain")
    shows(page, "waiting for a worker")
    running = ModelVersion.objects.filter(pk=ModelVersion.objects.get(state="queued").pk)
    running.update(state="training", stage="Certifying", progress=0.8)
    shows(page, "Certifying, 80%")
    running.update(state="failed", error="It ran out of time.")
    shows(page, "It ran out of time.")

    activate_model()
    page.get_by_role("link", name="Models").click()
    page.get_by_role("link", name=str(model), exact=True).click()
    assert_accessible(page)
    press(page, "Roll back to this model")
    shows(page, f"{model} is active, and the precision target is 99%.")


def test_the_guide_from_first_calls_to_a_defined_field(open_page, admin_user, assert_accessible):
    store(make_call("a"), make_call("b"))
    page = open_page(admin_user)
    page.get_by_role("link", name="Continue the set-up").click()
    shows(page, "Matches 2 of 2 calls")
    assert_accessible(page)
    page.get_by_label("Triggers").fill("policy number")
    press(page, "Preview again")
    shows(page, "Matches 0 of 2 calls")
    page.get_by_label("Triggers").fill("policy number\ngroup number")
    press(page, "Save the ticked fields")
    shows(page, "added group_number")
    shows(page, "At least 299 more")
    assert Field.objects.get().triggers == ["policy number", "group number"]


def test_renaming_a_draft_of_a_question(open_page, admin_user, assert_accessible):
    store(make_call("a", {}))
    page = open_page(admin_user, "/setup/")
    page.get_by_label("Use this field").check()
    page.get_by_label("Name in results").fill("group_id")
    page.get_by_label("Triggers").fill("?")
    press(page, "Save the ticked fields")
    shows(page, "it needs at least one letter or digit")
    assert_accessible(page)
    page.get_by_label("Triggers").fill("group number")
    press(page, "Save the ticked fields")
    shows(page, "added group_id")


def test_fields_settings_and_users_in_the_admin_site(open_page, admin_user, assert_accessible):
    page = open_page(admin_user, "/admin/reviewer/field/load/")
    toml = {"name": "fields.toml", "mimeType": "text/plain", "buffer": b'[fields.plan]\nkind = "text"'}
    page.get_by_label("Fields file").set_input_files(toml)
    press(page, "Load")
    shows(page, "added plan")
    assert_accessible(page)
    page.get_by_role("link", name="plan", exact=True).click()
    page.get_by_label("Pattern").fill("(")
    press(page, "Save")
    shows(page, "not a regular expression")
    assert_accessible(page)

    page.get_by_role("link", name="Settings").click()
    page.get_by_label("Audit rate").fill("10")
    press(page, "Save")
    shows(page, "The settings are saved")
    assert Installation.load().audit_rate == 0.1

    page.get_by_role("link", name="Users").click()
    assert_accessible(page)
    page.get_by_role("link", name="Add user").click()
    page.get_by_label("Username").fill("kim")
    for name in ("password1", "password2"):
        page.locator(f"[name={name}]").fill(PASSWORD)
    press(page, "Save")
    shows(page, "added successfully")
    assert_accessible(page)
    assert User.objects.get(username="kim").role == "reviewer"
