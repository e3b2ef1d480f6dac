"""Single sign-on against a provider on loopback, and the second factor, as people meet them."""

import time
from urllib.parse import parse_qs, urlsplit

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from reviewer.models import Access, Decision, Installation, SignOnGroup, User
from tests.browser.desk import box, told
from tests.reviewer.authenticator import Phone
from tests.reviewer.factories import PASSWORD, make_call, queue
from tests.reviewer.identity_provider import provider, running_provider  # noqa: F401


@pytest.fixture
def kim(provider, form):  # noqa: F811
    """The provider, which has kim in a mapped group."""
    SignOnGroup.objects.create(name="staff", clients=["Alder"])
    provider.knows("kim", "staff")
    return provider


def click(page, name, role="button"):
    page.get_by_role(role, name=name).click()


def authorize(page, subject="kim"):
    page.get_by_placeholder("sub").fill(subject)
    click(page, "Authorize")


def sign_on(page, subject="kim"):
    click(page, "Log in with Alder ID", "link")
    authorize(page, subject)


def see_refusal(page, cause):
    expect(page.get_by_role("alert")).to_contain_text(cause)
    expect(page.get_by_role("button", name="Log out")).to_have_count(0)


def set_up_phone(page):
    phone = Phone(page.locator("#key").inner_text())
    page.get_by_label("Code", exact=True).fill(phone.code())
    click(page, "Turn on")
    codes = page.get_by_label("Recovery codes").get_by_role("listitem")
    expect(codes).to_have_count(10)
    phone.recovery_codes = codes.all_inner_texts()
    return phone


def in_new_tab(page, link):
    with page.context.expect_page() as opened:
        click(page, link, "link")
    return opened.value


def decide(page, value):
    """It cannot be saved, so the screen hides the call and asks for a login."""
    page.keyboard.type(f"{value}\n")
    expect(page.get_by_text("Your last decision is not saved yet")).to_be_visible()
    expect(box(page)).to_be_hidden()


def test_a_group_is_mapped_and_its_member_reviews_across_a_time_out(
    open_page, kim, admin_user, assert_accessible
):
    queue(make_call("c1", client="Birch"), make_call("c2", {"group_number": "ZZ9999"}, client="Cedar"))
    kim.knows("lee", "birch-team")
    page = open_page()
    assert_accessible(page)
    sign_on(page, "lee")
    see_refusal(page, "None of your groups")
    assert_accessible(page)

    admin = open_page(admin_user, "/admin/reviewer/signongroup/add/")
    admin.get_by_label("Name").fill("birch-team")
    admin.get_by_label("Clients").fill("Birch")
    assert_accessible(admin)
    admin.get_by_role("button", name="Save", exact=True).click()
    expect(admin.get_by_text("was added successfully")).to_be_visible()

    click(page, "Back to the login page", "link")
    sign_on(page, "lee")
    expect(box(page)).to_have_value("AD0156")
    Session.objects.all().delete()
    decide(page, "8D0156")
    assert_accessible(page)
    tab = in_new_tab(page, "Log in with Alder ID")
    authorize(tab, "lee")
    expect(tab.get_by_text("Close this tab")).to_be_visible()
    told(page, "corrected to 8D0156")
    assert Decision.objects.get().user.clients == ["Birch"]


def test_a_wrong_expired_or_replayed_response_logs_nobody_in(open_page, kim):
    page, addresses = open_page(), []
    page.on("request", lambda request: "/callback/?" in request.url and addresses.append(request.url))
    sign_on(page)
    click(page, "Log out")
    used_address, used_token = addresses[0], kim.id_token

    def refused(cause, **misbehaviour):
        kim.behave()
        vars(kim).update(misbehaviour)
        page.goto("/login/")
        sign_on(page)
        see_refusal(page, cause)

    expect(page.get_by_role("heading", name="Log in")).to_be_visible()
    refused("not signed by the provider", forges=True)
    refused("has expired", claims={"exp": int(time.time()) - 120})
    refused("made for another login", replies={"/oauth2/token": {"id_token": used_token}})
    kim.behave()
    page.goto(used_address)
    see_refusal(page, "has been used already")

    page.goto("/login/sso/")  # the used code again, under a state that is good
    state = parse_qs(urlsplit(page.url).query)["state"][0]
    code = parse_qs(urlsplit(used_address).query)["code"][0]
    page.goto(f"/login/sso/callback/?state={state}&code={code}")
    see_refusal(page, "refused the code")
    assert list(Access.objects.filter(kind="login").values_list("user", flat=True)) == [User.objects.get().pk]
    assert Access.objects.filter(kind="failed_login", via="single sign-on").count() == 5


def test_an_admin_requires_a_second_factor_and_logs_in_with_a_recovery_code(
    open_page, form, admin_user, assert_accessible
):
    page = open_page(admin_user, "/admin/reviewer/installation/")
    page.get_by_label("Require a second factor").check()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("An admin requires this")).to_be_visible()
    assert_accessible(page)
    phone = set_up_phone(page)
    assert_accessible(page)
    page.get_by_role("link", name="Continue", exact=True).click()
    expect(page.get_by_label("Require a second factor")).to_be_checked()

    page.goto("/admin/login/?next=/account/")
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    click(page, "Log in")
    expect(page.get_by_label("Code")).to_be_focused()
    assert_accessible(page)
    page.keyboard.type(f"{phone.recovery_codes[0]}\n")
    expect(page.get_by_text("Recovery codes left: 9").last).to_be_visible()
    assert_accessible(page)


def test_the_review_screen_keeps_a_decision_through_setting_up_and_giving_a_code(
    open_page, form, reviewer, assert_accessible
):
    queue(make_call("c1"), make_call("c2", {"group_number": "ZZ9999"}))
    page = open_page(reviewer)
    expect(box(page)).to_have_value("AD0156")
    page.wait_for_load_state("networkidle")
    Installation.objects.update(second_factor_required=True)
    decide(page, "8D0156")
    page.keyboard.type(f"{PASSWORD}\n")
    tab = in_new_tab(page, "Set one up in a new tab")
    assert not Decision.objects.exists()
    phone = set_up_phone(tab)
    told(page, "corrected to 8D0156")
    tab.close()

    Session.objects.all().delete()
    box(page).fill("ZZ9998")
    page.evaluate("import('/static/reviewer/idle.js').then((idle) => idle.askServer())")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Code from your authenticator app")).to_be_focused()
    page.keyboard.type("000000\n")
    expect(page.get_by_text("That code is wrong")).to_be_visible()
    assert_accessible(page)
    page.keyboard.type(f"{phone.unused_code()}\n")
    expect(box(page)).to_be_visible()
    expect(box(page)).to_have_value("ZZ9998")
    assert Decision.objects.count() == 1
