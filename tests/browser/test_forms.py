from playwright.sync_api import expect

from reviewer.models import Installation
from tests.reviewer.factories import store
from tests.reviewer.forms.claims import claims_call


def test_an_admin_drafts_a_form_with_rows_and_adds_a_rule(
    transactional_db, open_page, admin_user, assert_accessible
):
    store(claims_call())
    page = open_page(admin_user, "/setup/")
    assert_accessible(page)
    page.get_by_role("group", name="claims.served").get_by_label("Names the row").check()
    page.get_by_role("group", name="claims.paid").get_by_label("Label").fill("Amount the plan paid")
    page.get_by_role("button", name="Save the ticked fields").click()
    page.get_by_role("button", name="Add this form: Prior authorisation").click()
    expect(page.get_by_role("group", name="Prior authorisation")).to_contain_text("Added")

    page.goto("/admin/reviewer/formrule/add/")
    page.get_by_label("Form:").select_option("claims")
    page.get_by_label("Expression").fill("paid <= claims.allowed")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("did you mean claims.paid?")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Expression").fill("claims.paid <= claims.allowed")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("was added successfully")).to_be_visible()
    form = Installation.load().form("claims")
    assert (form.key_of("claims"), form.label("claims.paid"), len(form.rules)) == (
        "claims.served",
        "Amount the plan paid",
        1,
    )
