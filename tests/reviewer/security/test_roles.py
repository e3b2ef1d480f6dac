"""Walks every URL as each role, each kind of token and nobody."""

import io
from copy import deepcopy

import pytest
from django.db import transaction
from django.http import HttpResponse
from django.test import Client
from django.urls import path
from django.utils import timezone

from reviewer import urls
from reviewer.models import Alert, Call, Decision, Item, Pause, Switch, User
from reviewer.services.accounts.tokens import token_create
from reviewer.services.dashboard import tallies
from reviewer.services.intake import recordings
from reviewer.services.promise import approval
from reviewer.services.review import reviewing
from reviewer.services.supervision import alerts
from tests.reviewer.outside import WAV
from tests.reviewer.security.routes import API, DESK_ACTIONS, EVERYONE, PAGES, PEOPLE, address, routes
from tests.reviewer.supervising.helpers import DOUBTFUL, arrive, review

MARKER = "zebulon"


@pytest.fixture
def visit(make_user):
    """A browser of somebody's, or a token's client, whose requests leave nothing behind."""

    def visit(who):
        client = Client()
        if who in PEOPLE:
            limit = ["Alder"] if "limited" in who else []
            client.force_login(make_user(who.replace(" ", "-"), who.split()[-1], clients=limit))
        elif who != "nobody":
            client = Client(headers={"Authorization": f"Bearer {token_create(who, [who])[1]}"})
        cookies = client.cookies

        def send(method, url, *data, **options):
            client.cookies = deepcopy(cookies)
            with transaction.atomic():
                response = getattr(client, method.lower())(url, *data, **options)
                response.whole = response.getvalue().decode(errors="replace")
                transaction.set_rollback(True)
            return response

        return send

    return visit


def is_turned_away(response):
    return response.status_code in (401, 403) or "login/?next=" in response.get("Location", "")


def test_the_table_names_every_route():
    assert set(routes()) == {*PAGES, *API}


@pytest.mark.parametrize("who", sorted(EVERYONE))
def test_each_route_admits_only_whom_the_table_names(model, visit, who, settings):
    send, call = visit(who), arrive(1, DOUBTFUL)[0].call
    wrong = []
    for route, admitted in PAGES.items():
        for method in ("GET", "POST"):
            response = send(method, address(route, call.pk))
            # Not even an admin adds to a log or deletes a user.
            closed = route.endswith(("/add/", "/delete/", "/change/", "/autocomplete/")) and who == "admin"
            if is_turned_away(response) == (who in admitted) and not (closed and response.status_code == 403):
                wrong.append((method, route, response.status_code))
            assert response["Content-Security-Policy"] == settings.CONTENT_SECURITY_POLICY
            assert "no-store" in response["Cache-Control"]
    for route, scopes in API.items():
        for method in ("GET", "POST", "PUT", "PATCH", "DELETE"):
            status = send(
                method, address(route, call.external_id), content_type="application/json"
            ).status_code
            outcome = "absent" if status == 405 else "refused" if status in (401, 403) else "admitted"
            if outcome != {None: "absent", who: "admitted"}.get(scopes.get(method), "refused"):
                wrong.append((method, route, status))
    assert wrong == []


@pytest.mark.parametrize(("who", "status"), [("nobody", 302), ("supervisor", 403), ("admin", 200)])
def test_a_view_that_names_no_role_is_for_admins(visit, settings, who, status):
    forgotten = path("forgotten/", lambda request: HttpResponse())
    settings.ROOT_URLCONF = type("Urls", (), {"urlpatterns": [*urls.urlpatterns, forgotten]})
    assert visit(who)("GET", "/forgotten/").status_code == status


def test_nobody_can_sign_up(visit):
    send, password = visit("nobody"), "a long new password"
    details = {"username": "new", "password": password, "password1": password, "password2": password}
    for route in [*PAGES, "signup/", "register/", "accounts/signup/"]:
        send("POST", address(route, 1), details)
    Client().post("/login/", details)
    assert not User.objects.exists()


@pytest.fixture
def foreign(model, make_user):
    """Another client's work in every state, with the marker in all that it holds. Returns a waiting item."""
    colleague = make_user(f"{MARKER}-colleague", "supervisor")
    named = {"payer": f"{MARKER} payer", "client": f"{MARKER} client", "said": f"{MARKER} heard"}
    arrive(2, DOUBTFUL)
    arrive(1, fields={"group_number": MARKER, f"{MARKER}_field": "x"}, **named)
    review(arrive(3, fields={"agent_name": DOUBTFUL}, **named), colleague, gold=f"{MARKER} gold")
    escalated, waiting = arrive(2, DOUBTFUL, **named)
    reviewing.item_escalate(reviewing.Sighting(escalated, escalated.version, colleague), f"{MARKER} note")
    recordings.recording_store(waiting.call, io.BytesIO(WAV + MARKER.encode()))
    Call.objects.filter(pk=waiting.call_id).update(external_id=f"{MARKER}-id")
    for scope in ("payer", "client"):
        approval.switch_set(scope, named[scope], "off", user=colleague)
    Pause.objects.create(model=model, target=0.99, audited=424242, errors=1)
    alerts.alerts_update()
    Alert.objects.create(kind="flag_rate", message=f"{MARKER} alert")
    tallies.tallies_refresh()
    return waiting


def everything_seen(send, item):
    urls = [address(route, item.call_id) for route in PAGES if not route.startswith(("admin/", "api/"))]
    urls += [f"/review/?item={item.pk}", "/review/?escalated=1", "/recognition/?phrases=1"]
    urls += [
        f"/dashboard/rows/?figure={name}{how}"
        for name in ("scored", "decisions")
        for how in ("", "&format=csv")
    ]
    seen = [send("GET", url).whole for url in urls]
    asked = {"client": item.client, "since": "2020-01-01T00:00"}
    for url in (
        "/review/",
        "/dashboard/",
        "/dashboard/report/",
        "/recognition/",
        "/approval/send-back/count/",
    ):
        seen.append(send("GET", url, asked).whole.replace(item.client, ""))  # a page may repeat the question
    seen += [send("POST", "/calls/", {"q": q}).whole.replace(f'value="{q}"', "") for q in (MARKER, DOUBTFUL)]
    seen.append(send("POST", "/export/", {"format": "csv"}).whole)
    return "".join(seen).lower()


@pytest.mark.parametrize("who", ["limited reviewer", "limited supervisor"])
def test_a_limited_user_sees_nothing_of_another_client(foreign, visit, who):
    seen = everything_seen(visit(who), foreign)
    assert "harborline" in seen
    assert MARKER not in seen
    assert "424,242" not in seen


def test_the_same_walk_shows_it_all_to_a_supervisor_without_limits(foreign, visit):
    seen = everything_seen(visit("supervisor"), foreign)
    planted = [
        f"{MARKER}{kind}" for kind in (" payer", " client", " heard", " gold", " note", " alert", "-id")
    ]
    assert [text for text in [*planted, "424,242"] if text not in seen] == []


def test_a_limited_supervisor_changes_nothing_of_another_client(foreign, client, make_user):
    def state():
        items = Item.objects.filter(client=foreign.client).order_by("pk")
        return list(items.values()), list(Switch.objects.order_by("pk").values())

    user = make_user("lee", "supervisor")
    own = Item.objects.filter(client=foreign.client, status="auto_approved")
    review(list(own), user, gold="AB1234")  # while they could still see it
    arrive(1, client=foreign.client)
    User.objects.filter(pk=user.pk).update(clients=["Alder"])
    client.force_login(user)
    before = state()
    aimed = {"item": foreign.pk, "call": foreign.call_id, "version": foreign.version, "value": "AB1234"}
    aimed |= {"reason": "call_back", "decision": Decision.objects.get(user=user).pk, "client": foreign.client}
    aimed |= {"note": "Odd", "words": "A B", "group": "claims", "rows": 0}
    for action in DESK_ACTIONS:
        answer = client.post(f"/review/{action}/", aimed)
        assert (answer.status_code in (200, 409), MARKER in answer.text) == (True, False)
    for scope, key in [
        ("all", ""),
        ("client", foreign.client),
        ("payer", foreign.payer),
        ("field", "agent_name"),
    ]:
        assert client.post("/approval/switch/", {"scope": scope, "key": key, "mode": "on"}).status_code == 403
    client.post("/approval/send-back/", {"since": "2020-01-01T00:00", "client": foreign.client})
    assert state() == before


def test_a_change_to_an_account_holds_from_its_next_request(model, client, reviewer):
    (item,) = arrive(1, DOUBTFUL)
    client.force_login(reviewer)
    assert DOUBTFUL in client.get("/review/").text
    assert Item.objects.get().leased_until > timezone.now()
    User.objects.update(clients=["Birch"])
    assert DOUBTFUL not in client.get("/review/").text
    assert client.get(f"/calls/{item.call_id}/").status_code == 404
    User.objects.update(is_active=False)
    assert is_turned_away(client.get("/review/"))
