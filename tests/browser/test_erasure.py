"""An admin erases a call, retires its model and sets a retention period."""

from datetime import timedelta

from django.utils import timezone
from playwright.sync_api import expect

from reviewer.models import Call, Installation, ModelFile
from tests.reviewer.data.helpers import GOLD, retrain
from tests.reviewer.factories import make_call, store


def test_erasing_retiring_and_setting_a_period(open_page, form, admin_user, assert_accessible):
    gone, _ = store(make_call("gone", GOLD), make_call("old", GOLD), fair=True)
    Call.objects.update(arrived_at=timezone.now() - timedelta(days=100))
    version = retrain()
    page = open_page(admin_user, f"/calls/{gone.call_id}/")
    page.get_by_role("link", name="Erase…").click()
    expect(page.get_by_text("1 model learned from it")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Erase this call").click()
    expect(page.get_by_text("The call is erased")).to_be_visible()

    page.goto(f"/admin/reviewer/modelversion/{version.pk}/change/")
    assert_accessible(page)
    page.get_by_label("Delete its file").check()
    page.get_by_role("button", name="Retire now").click()
    expect(page.get_by_text("it cannot be activated again")).to_be_visible()
    assert not ModelFile.objects.exists()

    page.goto("/admin/reviewer/installation/")
    for days in ("30", "90"):  # a box ticked for one period does not confirm another
        page.get_by_label("Retention period").fill(days)
        page.get_by_role("button", name="Save", exact=True).click()
        expect(page.get_by_text("This erases 1 call now")).to_be_visible()
        expect(page.get_by_label(f"Erase calls after {days} days")).not_to_be_checked()
        page.get_by_label(f"Erase calls after {days} days").check()
    assert_accessible(page)
    assert Installation.load().retention_days is None
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("The settings are saved")).to_be_visible()
    assert Installation.load().retention_days == 90
