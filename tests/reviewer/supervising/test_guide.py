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


def test_it_is_for_admins(db, boss):
    assert boss.get("/setup/").status_code == 403
