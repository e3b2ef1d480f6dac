import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.models import F
from django.test import Client

from reviewer.models import Access, User
from reviewer.services import demo
from reviewer.services.accounts import logins, users
from tests.reviewer import authenticator
from tests.reviewer.factories import PASSWORD

LIMIT = 5


def log_in(name="rita", password=PASSWORD, url="/login/", **options):
    return Client().post(url, {"username": name, "password": password}, **options)


def lock(name="rita", url="/login/"):
    return [log_in(name, "wrong", url).status_code for _ in range(LIMIT)]


def wait(minutes):
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=minutes))


@pytest.mark.parametrize("url", ["/login/", "/admin/login/"])
def test_five_wrong_passwords_lock_that_account_at_both_doors(reviewer, supervisor, url):
    assert lock(url=url) == [200, 200, 200, 200, 429]
    assert log_in(url="/admin/login/").status_code == 429
    assert "locked for up to 15 minutes" in log_in().text
    assert log_in("sam").status_code == 302  # from the same address
    kinds = Access.objects.filter(user=reviewer).order_by("pk").values_list("kind", flat=True)
    assert list(kinds) == [*["failed_login"] * 4, "lock_out"]


def test_the_lock_runs_out_however_often_it_is_tried(reviewer):
    lock()
    wait(14)
    assert log_in(password="wrong").status_code == 429
    wait(2)
    assert log_in().status_code == 302


def test_the_right_password_starts_the_count_afresh(reviewer):
    for _ in range(2):
        assert [log_in(password="wrong").status_code for _ in range(LIMIT - 1)] == [200] * 4
        assert log_in().status_code == 302


def test_another_address_or_spelling_does_not_get_round_it(reviewer, make_user):
    for number, name in enumerate(["rita", " rita ", "ｒｉｔａ", "rita\t", "ritª"]):
        headers = {"X-Forwarded-For": f"192.0.2.{number}", "User-Agent": str(number)}
        log_in(name, "wrong", headers=headers, REMOTE_ADDR=f"127.0.0.{number + 1}")
    assert [log_in(name).status_code for name in ("rita", "ｒｉｔａ", "RITA")] == [429, 429, 200]
    make_user("Rita")
    assert (log_in("Rita").status_code, log_in().status_code) == (302, 429)


def test_an_unknown_name_locks_alike_and_nothing_typed_is_kept(db, caplog):
    caplog.set_level("DEBUG")
    assert lock("Zebulon-secret", "/login/?next=/calls/Zebulon/") == [200, 200, 200, 200, 429]
    lock("another")
    kept = str([*AccessAttempt.objects.values(), *Access.objects.values()])
    assert "Zebulon" not in kept + caplog.text
    assert Access.objects.get().via == "unknown name"
    wait(16)
    users.logins_prune()
    assert not AccessAttempt.objects.exists()


def test_guesses_in_parallel_get_no_more_tries(transactional_db, reviewer, monkeypatch):
    tried = []

    def slow_check(user, password):
        tried.append(password)
        time.sleep(0.02)

    def guess(number):
        try:
            return log_in(password=f"guess {number}").status_code
        finally:
            connection.close()

    monkeypatch.setattr(User, "check_password", slow_check)
    with ThreadPoolExecutor(12) as pool:
        assert sorted(pool.map(guess, range(12))) == [200] * 4 + [429] * 8
    assert len(tried) == LIMIT


def test_an_admin_sees_the_lock_and_lifts_it(reviewer, admin_client):
    lock()
    assert admin_client.get("/admin/reviewer/user/").text.count(">Locked<") == 1
    admin_client.post("/admin/reviewer/user/", {"action": "unlock", "_selected_action": reviewer.pk})
    assert log_in().status_code == 302
    assert Access.objects.get(kind="change").user.username == "ada"


def test_so_does_a_command(reviewer, capsys):
    lock()
    for _ in range(2):
        call_command("unlock_user", "rita")
    assert capsys.readouterr().out == "rita is unlocked.\nrita was not locked.\n"
    assert log_in().status_code == 302
    with pytest.raises(CommandError, match="No user is named"):
        call_command("unlock_user", "kim")


def test_so_does_a_new_password_such_as_the_demos(db):
    demo.demo_logins()
    lock("admin")
    assert logins.password_check("admin", demo.demo_logins()["admin"])


@pytest.mark.parametrize("url", ["/password/", "/admin/password_change/"])
def test_changing_a_password_takes_the_old_one_under_the_same_lock(admin_user, admin_client, url):
    def change(old):
        new = dict.fromkeys(["new_password1", "new_password2"], "quite another phrase")
        return admin_client.post(url, {"old_password": old, **new}).status_code

    assert admin_client.get(f"/admin/reviewer/user/{admin_user.pk}/password/").url == "/password/"
    assert [change(old) for old in [*["wrong"] * LIMIT, PASSWORD]] == [200] * 4 + [429] * 2
    wait(16)
    assert change(PASSWORD) == 302
    assert log_in("ada", "quite another phrase").status_code == 302


def known_browser(name="rita"):
    browser = authenticator.log_in(name)
    browser.post("/logout/")
    return browser


def tries(browser, password=PASSWORD):
    return authenticator.log_in(client=browser, password=password).answer.status_code


def test_a_stranger_cannot_lock_the_owner_out_of_a_known_browser(reviewer, supervisor):
    own, colleagues, forged = known_browser(), known_browser("sam"), Client()
    authenticator.log_in("sam", client=own)  # a shared computer knows them both
    forged.cookies["known-browser"] = f"0{own.cookies['known-browser'].value}"
    reviewer.set_password(PASSWORD)  # a new password leaves it known
    reviewer.save()
    lock()
    assert [tries(browser) for browser in (own, colleagues, forged, Client())] == [302, 429, 429, 429]
    change = dict.fromkeys(["new_password1", "new_password2"], "quite another phrase")
    assert own.post("/password/", {"old_password": PASSWORD, **change}).status_code == 302


def test_guesses_at_a_known_browser_lock_that_one_alone(reviewer):
    kiosk, own = known_browser(), known_browser()
    assert [tries(kiosk, "wrong") for _ in range(LIMIT)] == [200] * 4 + [429]
    assert [tries(browser) for browser in (own, Client(), kiosk)] == [302, 302, 429]
    assert logins.user_unlock(reviewer)
    assert tries(kiosk) == 302


def test_a_hoard_of_cookies_buys_only_so_many_guesses(reviewer, monkeypatch):
    monkeypatch.setattr(logins, "MOST_COUNTS", 2)
    for browser in [known_browser() for _ in range(4)]:
        for _ in range(LIMIT):
            tries(browser, "wrong")
    assert Access.objects.filter(kind__in=["failed_login", "lock_out"]).count() == 3 * LIMIT


def test_a_password_cannot_be_changed_to_itself(reviewer, admin_client):
    own = dict.fromkeys(["old_password", "new_password1", "new_password2"], PASSWORD)
    assert "same as the old one" in admin_client.post("/password/", own).text
    assert "same as the old one" not in admin_client.post("/password/", own | {"old_password": ""}).text
    others = dict.fromkeys(["password1", "password2"], PASSWORD)
    url = f"/admin/reviewer/user/{reviewer.pk}/password/"
    assert "same as the old one" in admin_client.post(url, others).text
    assert not Access.objects.filter(kind="change").exists()
