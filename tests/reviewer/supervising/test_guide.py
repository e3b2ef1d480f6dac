import pytest

from reviewer.models import Access, Field, Item
from tests.reviewer.factories import make_call, store
from tests.reviewer.supervising.helpers import activate_model

DRAFT = {
    "form-TOTAL_FORMS": "1",
    "form-INITIAL_FORMS": "1",
    "form-0-use": "on",
    "form-0-name": "group_number",
    "form-0-kind": "code",
    "form-0-triggers": "group number",
}


@pytest.fixture
def first_calls(db):
    store(*(make_call(f"c{n}") for n in range(3)))


def test_a_new_admin_is_pointed_to_the_guide_until_a_model_is_certified(db, admin_client):
    assert "Continue the set-up" in admin_client.get("/review/").text
    assert "Drafts appear here once there are calls" in admin_client.get("/setup/").text
    activate_model()
    assert "Continue the set-up" not in admin_client.get("/review/").text


def test_fields_are_drafted_and_previewed(first_calls, admin_client):
    page = admin_client.get("/setup/")
    ((form, preview),) = page.context["drafts"]
    assert [form[name].value() for name in ("name", "kind", "triggers")] == [
        "group_number",
        "code",
        "group number",
    ]
    assert (preview.matched, preview.examples[0].answer) == (3, "A D zero one five six")
    assert Access.objects.get().count == 3

    assert "Matches 0 of 3 calls" in admin_client.post("/setup/", DRAFT | {"form-0-triggers": "plan id"}).text
    assert not Field.objects.exists()


def test_saving_defines_them_and_starts_the_scoring(first_calls, admin_client):
    for _ in range(2):
        page = admin_client.post("/setup/", DRAFT | {"save": ""}, follow=True)
    assert Field.objects.get().triggers == ["group number"]
    assert set(Item.objects.values_list("status", flat=True)) == {"pending"}
    assert page.context["drafts"] == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"form-0-kind": "choice"}, "needs choices"), ({"form-TOTAL_FORMS": "x"}, "missing")],
)
def test_a_bad_draft_saves_nothing(first_calls, admin_client, change, cause):
    assert cause in admin_client.post("/setup/", DRAFT | change | {"save": ""}).text
    assert not Field.objects.exists()


def rows(*drafts):
    """What the browser posts for these rows on Save."""
    posted = {"form-TOTAL_FORMS": len(drafts), "form-INITIAL_FORMS": len(drafts), "save": ""}
    for number, draft in enumerate(drafts):
        given = {"use": "on", "kind": "code", "triggers": "group number"} | draft
        posted |= {f"form-{number}-{name}": value for name, value in given.items()}
    return posted


def ticks(browser):
    return {form["name"].value(): form["use"].value() for form, _ in browser.get("/setup/").context["drafts"]}


def test_an_unticked_draft_stays_unticked_for_every_admin(db, admin_client, client, make_user):
    store(make_call("a", {"group_number": "AD0156", "debug": "x1"}))
    admin_client.post("/setup/", rows({"name": "group_number"}, {"name": "debug", "use": ""}))
    client.force_login(make_user("bo", "admin"))
    assert ticks(client) == {"debug": False}
    assert client.get("/setup/").text.count(">Done<") == 2

    store(make_call("b", {"copay": "20"}))
    assert ticks(client) == {"debug": False, "copay": True}
    client.post("/setup/", rows({"name": "debug"}))
    assert ticks(client) == {"copay": True}


def test_a_name_that_was_guessed_from_a_question_can_be_changed(db, admin_client):
    store(make_call("a", {}))
    assert ticks(admin_client) == {"group_number": False}
    admin_client.post("/setup/", rows({"name": " group_id ", "is_guess": "on"}))
    assert (Field.objects.get().name, ticks(admin_client)) == ("group_id", {})


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ([""], "Use letters"),
        (["claims.0.paid"], "Use letters"),
        (["plan", "plan "], "Two ticked fields have this name"),
        (["agent_name"], "A field has this name already"),
    ],
)
def test_a_bad_name_saves_nothing(form, admin_client, names, cause):
    assert cause in admin_client.post("/setup/", rows(*({"name": n, "is_guess": "on"} for n in names))).text
    assert Field.objects.count() == len(form.fields)


def test_it_is_for_admins(db, boss):
    assert boss.get("/setup/").status_code == 403
