import time
from urllib.parse import parse_qs, urlsplit

import pytest
import requests
from allauth.socialaccount.models import SocialAccount
from django.test import Client

from reviewer.models import Access, Installation, SignOnGroup, User
from reviewer.runtime.environment import SetupError, SingleSignOn
from tests.reviewer.authenticator import is_in, log_in
from tests.reviewer.factories import PASSWORD

GROUPS = "/admin/reviewer/signongroup/"
DISCOVERY = "/.well-known/openid-configuration"


@pytest.fixture(autouse=True)
def _groups(form, provider):
    for name, role, clients in [
        ("staff", "reviewer", []),
        ("alder", "reviewer", ["Alder"]),
        ("birch", "reviewer", ["Birch"]),
        ("birch-leads", "supervisor", ["Birch"]),
        ("it", "admin", []),
    ]:
        SignOnGroup.objects.create(name=name, role=role, clients=clients)
    provider.knows("kim", "staff")


def answer_for(client, subject="kim", **query):
    """The address that the provider sends this browser back to."""
    asking = client.get("/login/sso/", query).url
    return requests.post(asking, {"sub": subject}, allow_redirects=False).headers["Location"]


def sign_on(subject="kim", client=None, **query):
    client = client or Client()
    client.answer = client.get(answer_for(client, subject, **query))
    return client


def configure(settings, **changes):
    settings.SINGLE_SIGN_ON = settings.SINGLE_SIGN_ON.model_copy(update=changes)


@pytest.mark.parametrize(
    ("groups", "role", "clients"),
    [
        (["alder", "birch", "choir"], "reviewer", ["Alder", "Birch"]),
        (["alder", "staff"], "reviewer", []),
        (["staff", "alder", "birch-leads"], "supervisor", ["Birch"]),
        (["birch-leads", "it"], "admin", []),
    ],
)
def test_groups_give_the_role_and_the_clients(provider, groups, role, clients):
    provider.knows("kim", *groups, email="kim@alder.test")
    browser = sign_on(next="/calls/")
    kim = User.objects.get()
    assert (kim.username, kim.email, kim.role, kim.clients) == ("kim", "kim@alder.test", role, clients)
    assert (browser.answer.url, is_in(browser)) == ("/calls/", True)
    assert browser.get("/admin/").status_code == (200 if role == "admin" else 403)
    assert Access.objects.get(kind="login", user=kim).detail == "By single sign-on"
    assert SocialAccount.objects.get().extra_data == {}


@pytest.mark.parametrize("groups", [[], ["choir", "Staff"], None, {"staff": True}, [["staff"], "staff\0"]])
def test_nobody_unmapped_gets_an_account(provider, groups):
    provider.knows("kim", groups=groups)
    browser = sign_on()
    assert (browser.answer.status_code, is_in(browser), User.objects.exists()) == (403, False, False)
    assert Access.objects.get(kind="failed_login").detail.startswith("“kim” has no mapped group")


@pytest.mark.parametrize(
    ("claim", "claims"),
    [
        ("role", {"role": "it"}),
        ("realm_access.roles", {"realm_access": {"roles": ["it"]}}),
        ("https://alder.test/groups", {"https://alder.test/groups": ["it"]}),
    ],
)
def test_the_groups_may_be_in_another_claim_and_only_in_the_profile(provider, settings, claim, claims):
    configure(settings, groups_claim=claim)
    provider.replies["/userinfo"] = claims
    sign_on()
    assert User.objects.get().is_admin


def test_changed_groups_hold_in_every_browser_from_the_next_login(provider):
    provider.knows("kim", "it")
    desk = sign_on()
    provider.knows("kim", "alder", preferred_username="kim.married")
    sign_on()
    assert (desk.get("/admin/").status_code, User.objects.get().clients) == (403, ["Alder"])
    provider.knows("kim")
    assert (sign_on().answer.status_code, is_in(desk), User.objects.get().is_active) == (403, False, False)
    provider.knows("kim", "staff")
    assert (is_in(sign_on()), is_in(desk)) == (True, False)
    assert Access.objects.filter(kind="change", via="single sign-on").count() == 4


def test_a_changed_or_deleted_mapping_holds_at_once(admin_client):
    desk, staff = sign_on(), SignOnGroup.objects.get(name="staff")
    wanted = {"name": "staff", "role": "admin", "clients": "Birch"}
    assert "cannot be limited" in admin_client.post(f"{GROUPS}{staff.pk}/change/", wanted).text
    admin_client.post(f"{GROUPS}{staff.pk}/change/", wanted | {"role": "supervisor"})
    assert "kim · Supervisor · Birch" in desk.get("/account/").text
    admin_client.post(f"{GROUPS}{staff.pk}/delete/", {"post": "yes"})
    assert (is_in(desk), is_in(admin_client)) == (False, True)


def test_an_admin_cannot_unmap_their_own_group(provider):
    provider.knows("kim", "it")
    desk, it = sign_on(), SignOnGroup.objects.get(name="it")
    desk.post(f"{GROUPS}{it.pk}/change/", {"name": "other", "role": "reviewer"})
    desk.post(GROUPS, {"action": "delete_selected", "_selected_action": it.pk, "post": "yes"})
    assert desk.get("/admin/").status_code == 200


@pytest.mark.parametrize("unmapped_meanwhile", [False, True])
def test_no_group_undoes_an_admins_deactivation(provider, admin_client, unmapped_meanwhile):
    sign_on()
    if unmapped_meanwhile:
        provider.knows("kim")
        sign_on()
    page = f"/admin/reviewer/user/{User.objects.get(username='kim').pk}/change/"
    assert "follow the sign-on groups" in admin_client.get(page).text
    admin_client.post(page, {"username": "kim"})
    provider.knows("kim", "staff")
    assert sign_on().answer.status_code == 403
    admin_client.post(page, {"username": "kim", "is_active": "on", "role": "admin"})
    assert "kim · Reviewer" in sign_on().get("/account/").text


def test_a_matching_name_or_email_takes_over_no_account(provider, make_user):
    ada = make_user("ada", "admin", email="ada@alder.test")
    for subject, name in [("ada", "ada"), ("other", "ＡＤＡ")]:
        provider.knows(subject, "staff", preferred_username=name, email=ada.email, email_verified=True)
        browser = sign_on(subject, log_in("ada"), process="connect")
        assert browser.get("/admin/").status_code == 403
    assert list(User.objects.order_by("pk").values_list("username", flat=True)) == ["ada", "ada-2", "ADA-3"]
    assert not SocialAccount.objects.filter(user=ada).exists()
    assert log_in("ada").get("/admin/").status_code == 200


def test_the_same_subject_at_another_issuer_is_another_person():
    sign_on()
    SocialAccount.objects.update(provider="https://earlier.test")
    assert "kim-2 · Reviewer" in sign_on().get("/account/").text


def test_such_an_account_has_no_password_and_owes_no_second_factor(admin_client):
    desk, kim = sign_on(), User.objects.get(username="kim")
    admin_client.post(
        f"/admin/reviewer/user/{kim.pk}/password/", dict.fromkeys(["password1", "password2"], PASSWORD)
    )
    assert not User.objects.get(pk=kim.pk).has_usable_password()
    Installation.objects.update(second_factor_required=True)
    assert is_in(desk)
    assert {desk.get(url).url for url in ("/password/", "/account/second-factor/")} == {"/account/"}
    kim.set_password(PASSWORD)
    kim.save()
    assert log_in("kim").answer.status_code == 200


def test_the_login_ends_when_idle_and_after_its_time_however_busy(settings, wait):
    configure(settings, login_minutes=25)
    busy, left = sign_on(), sign_on()
    for _ in range(2):
        wait(10)
        assert is_in(busy)
    assert not is_in(left)
    wait(6)
    assert not is_in(busy)


def test_the_request_is_ours_alone_and_leads_to_no_other_site(client):
    asked = parse_qs(urlsplit(client.get("/login/sso/?scope=phone&auth_params=max_age%3D9999").url).query)
    assert (asked["max_age"], asked["code_challenge_method"]) == (["840"], ["S256"])
    assert set(asked["scope"][0].split()) == {"openid", "profile", "email"}
    assert sign_on(next="http://localhost:1/").answer.url == "/review/"


@pytest.mark.parametrize(
    ("claims", "replies", "cause"),
    [
        ({"aud": "another"}, {}, "is for another client"),
        ({"iss": "https://other.test"}, {}, "is from another issuer"),
        ({"nonce": "another"}, {}, "was made for another login"),
        ({"auth_time": 1}, {}, "did not ask afresh"),
        ({"sub": "x" * 300}, {}, "subject is empty, too long"),
        ({}, {"/userinfo": {"sub": "lee"}}, "of another person"),
        ({}, {"/oauth2/token": {"id_token": None}}, "is missing or cannot be checked"),
        ({}, {"/jwks": {"keys": []}}, "is missing or cannot be checked"),
    ],
)
def test_a_wrong_answer_is_refused_and_logged(provider, claims, replies, cause):
    provider.claims, provider.replies = claims, replies
    browser = sign_on()
    assert (browser.answer.status_code, cause in browser.answer.text) == (400, True)
    assert not User.objects.exists()
    assert cause in Access.objects.get(kind="failed_login").detail


def test_a_providers_clock_may_be_a_little_ahead(provider):
    provider.claims = {"iat": int(time.time()) + 30}
    assert is_in(sign_on())


def test_a_wrong_secret_or_issuer_is_named(provider, settings, client):
    configure(settings, client_secret="wrong")
    assert "client secret is wrong" in sign_on().answer.text
    provider.replies[DISCOVERY] = {"issuer": "https://other.test"}
    assert "AUTOREVIEW_OIDC_ISSUER" in client.get("/login/sso/").text
    configure(settings, issuer=f"{provider.url}/nowhere")
    assert "could not be reached" in client.get("/login/sso/").text


def test_strangers_answers_do_not_flood_the_log(client):
    for number in range(3):
        assert client.get("/login/sso/callback/", {"state": number, "code": "x"}).status_code == 400
    assert Access.objects.filter(kind="failed_login").count() == 1


def test_it_is_absent_until_it_is_set_up(settings, client):
    settings.SINGLE_SIGN_ON = SingleSignOn()
    assert "/login/sso/" not in client.get("/login/").text
    assert {client.get(url).status_code for url in ("/login/sso/", "/login/sso/callback/")} == {404}


@pytest.mark.parametrize(
    ("name", "text", "error"),
    [
        ("ISSUER", "http://id.alder.test", "Only localhost may use http"),
        ("ISSUER", f"https://id.alder.test{DISCOVERY}", "without /.well-known/"),
        ("ISSUER", "https://id.alder.test", "also needs AUTOREVIEW_OIDC_CLIENT_ID"),
        ("CLIENT_SECRET", "secret", "also needs AUTOREVIEW_OIDC_ISSUER"),
        ("LOGIN_MINUTES", "0", "whole number from 5 to 1,440"),
    ],
)
def test_a_bad_setting_is_named(monkeypatch, name, text, error):
    monkeypatch.setenv(f"AUTOREVIEW_OIDC_{name}", text)
    with pytest.raises(SetupError, match=error):
        SingleSignOn()
