import pytest
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.core.cache import cache
from django.core.management import call_command

from reviewer.models import Access, Alert, Installation
from reviewer.services import demo
from tests.reviewer.authenticator import Phone, enrol, is_in, log_in, recovery_codes_on
from tests.reviewer.factories import PASSWORD
from tests.reviewer.security.routes import EVERYONE, PAGES, address

HTMX = {"HX-Request": "true"}


@pytest.fixture
def desk(reviewer):
    return log_in()


@pytest.fixture
def phone(desk):
    return enrol(desk)


def logged(kind):
    return list(Access.objects.filter(kind=kind).order_by("pk").values_list("detail", flat=True))


def leave_open(browser):
    session = browser.session
    session["account_authentication_methods"][-1]["at"] -= settings.ACCOUNT_REAUTHENTICATION_TIMEOUT
    session.save()


def require():
    Installation.objects.update_or_create(pk=1, defaults={"second_factor_required": True})


@pytest.mark.parametrize("door", ["/login/", "/admin/login/"])
def test_the_password_alone_opens_nothing_at_either_door(admin_user, client, door):
    phone = enrol(log_in("ada"))
    answer = client.post(door, {"username": "ada", "password": PASSWORD, "next": "/admin/"})
    assert answer.url == "/login/code/"
    assert client.get("/admin/").url == "/login/?next=/admin/"
    assert client.post("/login/code/", {"credential": "{}"}).url == "/login/code/"
    for wrong in ("000000", phone.code(-3), phone.first_code):
        assert "That code is wrong" in client.post("/login/code/", {"code": wrong}).text
    assert client.post("/login/code/", {"code": phone.unused_code()}).url == "/admin/"
    assert client.get("/admin/").status_code == 200
    assert logged("login") == ["By password", "By password and code"]
    assert logged("failed_login") == ["Wrong code"] * 3


def test_a_code_works_once_in_any_process_however_it_is_typed(phone):
    code = phone.unused_code()
    assert is_in(log_in(code=f"{code[:3]} {code[3:]}"))
    cache.clear()
    assert not is_in(log_in(code=code))


def test_recovery_codes_are_shown_once_work_once_and_can_be_replaced(desk, phone):
    first, second, *others = phone.recovery_codes
    assert (len(others), recovery_codes_on(desk.get("/account/recovery-codes/"))) == (8, [])
    assert "Recovery codes left: 9" in log_in(code=first).get("/calls/").text
    assert not is_in(log_in(code=first))
    fresh = recovery_codes_on(desk.post("/account/recovery-codes/new/", follow=True))
    assert [is_in(log_in(code=code)) for code in (second, fresh[0])] == [False, True]
    assert logged("login")[-1] == "By password and recovery code"
    assert logged("change") == ["Set up their second factor", "Made new recovery codes"]


def test_setting_up_takes_a_right_code_and_ends_the_other_logins(desk):
    elsewhere = log_in()
    desk.get("/account/second-factor/")
    assert "wrong or too old" in desk.post("/account/second-factor/", {"code": "000000"}).text
    assert not Authenticator.objects.exists()
    phone = enrol(desk)
    assert (is_in(desk), is_in(elsewhere)) == (True, False)
    assert desk.post("/account/second-factor/", {"code": phone.first_code}).url == "/account/"


def test_somebody_slow_to_set_it_up_confirms_and_keeps_the_key_that_they_scanned(desk):
    url = "/account/second-factor/?next=/calls/"
    phone = Phone.scanning(desk.get(url))
    leave_open(desk)
    confirm = desk.post(url, {"code": phone.code()}).url
    assert "Scan this" in desk.post(confirm, {"password": PASSWORD}, follow=True).text
    page = desk.post(url, {"code": phone.code()}, follow=True)
    assert (len(recovery_codes_on(page)), 'href="/calls/">Continue' in page.text) == (10, True)


def test_changing_accounts_in_one_browser_asks_for_the_code(phone, supervisor):
    browser = log_in(client=log_in("sam"))
    assert not is_in(browser)
    browser.post("/login/code/", {"code": phone.unused_code()})
    assert "rita · Reviewer" in browser.get("/account/").text


def test_the_right_password_buys_no_more_guesses_at_the_code(desk, phone):
    assert [log_in(code="000000").answer.status_code for _ in range(5)] == [200] * 4 + [429]
    assert log_in(code=phone.unused_code()).answer.status_code == 429
    assert logged("lock_out") == ["Wrong code"]
    assert is_in(log_in(code=phone.unused_code(), client=desk))


@pytest.mark.parametrize("url", ["/account/second-factor/remove/", "/account/recovery-codes/new/"])
def test_a_screen_left_open_changes_nothing_without_the_password(desk, phone, url):
    def stored():
        return list(Authenticator.objects.order_by("pk").values_list("pk", "data"))

    before = stored()
    leave_open(desk)
    confirm = desk.post(url).url
    assert "That password is not right" in desk.post(confirm, {"password": "wrong"}).text
    assert (stored(), logged("failed_login")) == (before, ["Wrong password"])
    desk.post(confirm, {"password": PASSWORD})
    assert stored() != before


def test_once_required_an_open_login_reaches_nothing_until_it_is_set_up(form, admin_user):
    desk = log_in("ada")
    Alert.objects.create(kind="flag_rate", message="Harborline's flags have risen")
    require()
    for_enrolling = {"account/second-factor/", "account/confirm/", "login/state/"}
    for route in PAGES.keys() - for_enrolling:
        if PAGES[route] != EVERYONE:
            assert desk.post(address(route, 1)).url.startswith("/account/second-factor/?next="), route
    assert desk.post("/review/next/", headers=HTMX).status_code == 401
    assert "Harborline" not in desk.get("/account/second-factor/").text + desk.get("/login/").text
    enrol(desk)
    assert "Harborline" in desk.get("/admin/").text
    desk.post("/account/second-factor/remove/")
    assert not is_in(desk)


def test_an_admin_resets_a_lost_one_but_not_their_own(desk, phone, reviewer, admin_user):
    admin = log_in("ada")
    enrol(admin)
    require()
    assert admin.get("/admin/reviewer/user/").text.count("Password and code") == 2
    chosen = {"action": "reset_second_factor", "_selected_action": [reviewer.pk, admin_user.pk]}
    assert "Second factors reset: 1." in admin.post("/admin/reviewer/user/", chosen, follow=True).text
    assert set(Authenticator.objects.values_list("user", flat=True)) == {admin_user.pk}
    assert desk.get("/calls/").url.startswith("/login/")
    assert log_in().get("/calls/").url.startswith("/account/second-factor/")
    assert Access.objects.get(detail__startswith="Reset the second factor").user == admin_user


def test_so_does_a_command(phone, capsys):
    for _ in range(2):
        call_command("reset_second_factor", "rita")
    assert capsys.readouterr().out == "rita no longer has a second factor.\nrita had no second factor.\n"
    assert is_in(log_in())


def test_the_demos_printed_logins_work_after_a_visitor_has_set_one_up(db):
    enrol(log_in("admin", password=demo.demo_logins()["admin"]))
    assert is_in(log_in("admin", password=demo.demo_logins()["admin"]))
