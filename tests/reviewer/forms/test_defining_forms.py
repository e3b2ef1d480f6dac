"""Forms from files, the admin site and the set-up guide."""

import pytest

from autoreview.schema.forms import parse_form
from reviewer.models import Field, FieldGroup, FormRule, Installation, Item
from reviewer.services.intake import fields
from tests.reviewer.factories import store
from tests.reviewer.forms.claims import MARCH, TEXT, claims_call, statuses

ADMIN = "/admin/reviewer"


def stored(name="claims"):
    return Installation.load().form(name)


def test_a_form_comes_back_as_it_was_loaded(claims):
    assert stored() == claims
    assert fields.fields_load(claims) == "Fields of the form claims: unchanged."


def test_an_edited_rule_replaces_the_old_one_only_when_asked(claims):
    edited = parse_form(TEXT.replace("<=", "<").encode())
    assert "also kept the rule" in fields.fields_load(edited)
    assert "dropped the rule" in fields.fields_load(edited, replace=True)
    assert stored() == edited


def test_another_key_differs(claims):
    with pytest.raises(fields.Differs, match=r"the group claims \(key\)"):
        fields.fields_define(parse_form(TEXT.replace('key = "served"', 'key = "paid"').encode()))


@pytest.mark.parametrize(
    ("page", "data", "cause"),
    [
        ("formrule/add", {"expression": "claims.payed > 0"}, "did you mean claims.paid"),
        ("fieldgroup/add", {"name": "lines"}, "needs a field whose name"),
        ("fieldgroup/{group}/change", {"name": "claims", "key": "day"}, "a field called claims.day"),
        ("field/{paid}/change", {"kind": "date"}, "claims.paid is a date"),
        ("field/{paid}/delete", {"post": "yes"}, "there is no field claims.paid"),
        ("field/{key}/delete", {"post": "yes"}, "to name its rows"),
        ("form/add", {"name": "a:b"}, "Use letters"),
    ],
)
def test_the_admin_site_refuses_what_would_break_a_form(claims, admin_client, page, data, cause):
    pks = dict(Field.objects.values_list("name", "pk"))
    page = page.format(group=FieldGroup.objects.get().pk, paid=pks["claims.paid"], key=pks["claims.served"])
    assert cause in admin_client.post(f"{ADMIN}/{page}/", {"form": "claims", **data}).text
    assert stored() == claims


def test_a_form_is_built_in_the_admin_site(form, admin_client):
    store(claims_call(rows=[MARCH]))
    admin_client.post(f"{ADMIN}/form/add/", {"name": "claims"})
    for name, kind in [("claims.served", "date"), ("claims.paid", "money")]:
        admin_client.post(f"{ADMIN}/field/add/", {"form": "claims", "name": name, "kind": kind})
    admin_client.post(f"{ADMIN}/fieldgroup/add/", {"form": "claims", "name": "claims", "key": "served"})
    admin_client.post(f"{ADMIN}/formrule/add/", {"form": "claims", "expression": "claims.paid > 0"})
    assert list(statuses().values()) == ["pending", "undefined", "pending"]
    assert "2 fields, 1 group, 1 rule" in admin_client.get(f"{ADMIN}/form/").text
    assert admin_client.post(f"{ADMIN}/form/claims/delete/", {"post": "yes"}).status_code == 403

    admin_client.post(f"{ADMIN}/fieldgroup/{FieldGroup.objects.get().pk}/delete/", {"post": "yes"})
    assert set(statuses().values()) == {"undefined"}


def test_the_guide_adds_a_ready_form_and_gives_its_file(db, admin_client):
    for _ in range(2):
        page = admin_client.post("/setup/", {"ready": "prior_auth"}, follow=True)
    assert "unchanged" in page.text
    assert stored("prior_auth") == parse_form(admin_client.get("/setup/?ready=prior_auth").content)
    assert FormRule.objects.count() == 1
    assert admin_client.get("/setup/?ready=other").status_code == 404


def test_the_guide_drafts_a_named_form_with_its_group(form, admin_client):
    store(claims_call(oon_oop_max="3000.00"))
    formset = admin_client.get("/setup/").context["formset"]
    data = {box.html_name: box.value() or "" for one in [formset.management_form, *formset] for box in one}
    assert [(one["name"].value(), one["label"].value(), one["kind"].value()) for one in formset] == [
        ("claims.served", "Served", "date"),
        ("claims.allowed", "Allowed", "money"),
        ("claims.paid", "Paid", "money"),
        ("oon_oop_max", "Out-of-network out-of-pocket maximum", "money"),
    ]
    data |= {"form-0-is_key": "on", "save": ""}
    assert "Only one field" in admin_client.post("/setup/", data | {"form-1-is_key": "on"}).text
    admin_client.post("/setup/", data)
    assert stored().key_of("claims") == "claims.served"
    assert set(Item.objects.values_list("form", "status")) == {("claims", "pending")}
