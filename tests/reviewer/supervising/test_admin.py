import pytest
from django.contrib import admin
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from reviewer.admin.site import CappedPaginator
from reviewer.models import Access, Call, Field, Installation, Item, ModelVersion, User
from tests.reviewer.factories import PASSWORD, make_call, store
from tests.reviewer.supervising.helpers import DOUBTFUL, activate_model, arrive, review

MODELS = "/admin/reviewer/modelversion/"
LISTS = [f"/admin/reviewer/{model._meta.model_name}/" for model in admin.site._registry]


def test_no_list_needs_more_queries_for_more_rows(model, admin_client, make_user):
    def grow(name):
        user = make_user(name)
        review(items := arrive(2, DOUBTFUL), user)
        Access.objects.create(kind="view", user=user, call=items[0].call)
        ModelVersion.objects.filter(pk=activate_model().pk).update(requested_by=user)

    def queries(url):
        with CaptureQueriesContext(connection) as made:
            assert admin_client.get(url, follow=True).status_code == 200
        return len(made)

    grow("first")
    queries("/admin/reviewer/installation/")  # fills Django's cache of content types
    few = {url: queries(url) for url in LISTS}
    grow("second"), grow("third")
    assert {url: queries(url) for url in LISTS} == few
    assert max(few.values()) <= 12


def test_a_long_list_is_counted_only_so_far(model, monkeypatch):
    arrive(5)
    monkeypatch.setattr(CappedPaginator, "MOST", 3)
    assert CappedPaginator(Call.objects.order_by("pk"), 2).count == 3


@pytest.mark.parametrize(
    "url", [*LISTS, f"{MODELS}retrain/", f"{MODELS}1/activate/", "/admin/reviewer/field/load/"]
)
def test_supervisors_are_kept_out(form, boss, url):
    assert boss.post(url, follow=True).status_code == 403


def test_the_logs_find_a_call_and_outlive_it(model, admin_client):
    kept, erased = (item.call for item in arrive(2))
    erased.delete()
    assert "Erased" in admin_client.get("/admin/reviewer/decision/").text
    assert (
        admin_client.get("/admin/reviewer/decision/", {"q": kept.external_id}).context["cl"].result_count == 1
    )


def test_retrain_queues_one_job_at_the_chosen_target(model, admin_client, reviewer):
    review(arrive(value=DOUBTFUL), reviewer)
    for _ in range(2):
        page = admin_client.post(f"{MODELS}retrain/", {"precision": "99.5"}, follow=True)
    queued = ModelVersion.objects.get(state="queued")
    assert queued.precision == Installation.load().precision == 0.995
    assert "waiting for a worker" in page.text

    ModelVersion.objects.filter(pk=queued.pk).update(state="training", stage="Certifying", progress=0.8)
    assert "Certifying, 80%" in admin_client.get(f"{MODELS}{queued.pk}/progress/").text
    assert admin_client.get(f"{MODELS}{model.pk}/progress/")["HX-Refresh"] == "true"


@pytest.mark.parametrize(
    ("precision", "cause"),
    [("0.99", "percentage from 50"), ("nan", "percentage from 50"), ("99", "nothing to learn")],
)
def test_a_retrain_that_cannot_run_says_why(form, admin_client, precision, cause):
    assert cause in admin_client.post(f"{MODELS}retrain/", {"precision": precision}, follow=True).text
    assert not ModelVersion.objects.exists()


def test_a_model_shows_its_certificate_and_can_be_rolled_back_to(model, admin_client):
    activate_model(certified=False, reviews_needed=120)
    page = admin_client.get(f"{MODELS}{model.pk}/change/").text
    for shown in (
        "Certified at 99% precision",
        "98.6% to 99.9%",
        "Automation at each precision target",
        "Roll back",
    ):
        assert shown in page
    assert admin_client.get(f"{MODELS}{model.pk}/activate/").status_code == 405
    admin_client.post(f"{MODELS}{model.pk}/activate/")
    assert ModelVersion.current() == model


def test_a_failed_model_cannot_be_activated(model, admin_client):
    failed = ModelVersion.objects.create(state="failed", precision=0.99, error="It ran out of time.")
    page = admin_client.post(f"{MODELS}{failed.pk}/activate/", follow=True).text
    assert "It ran out of time." in page
    assert ModelVersion.current() == model


def test_changing_how_a_field_is_read_says_that_its_approval_is_suspended(model, admin_client):
    field = Field.objects.get(name="reference_number")
    url, data = f"/admin/reviewer/field/{field.pk}/change/", {"kind": "code", "triggers": "reference number"}
    assert "next retrain" not in admin_client.post(url, data | {"label": "Ref"}, follow=True).text
    page = admin_client.post(url, data | {"triggers": " sorry, the reference \r\n\r\ncall id"}, follow=True)
    assert "until the next retrain: reference_number" in page.text
    field.refresh_from_db()
    assert field.triggers == ["sorry, the reference", "call id"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"pattern": "("}, "not a regular expression"),
        ({"kind": "choice"}, "needs choices"),
        ({"kind": ""}, "required"),
        ({"triggers": "plan\n???"}, "“???” cannot be used: it needs at least one letter or digit."),
        ({"triggers": "plan\n" + "x" * 201}, "Entry 2 cannot be used: it has over 200 characters."),
        ({"precision": "99.9"}, "Tick Critical, or leave this empty."),
        ({"precision": "0.99", "critical": "on"}, "Give a percentage from 50 to 99.99."),
    ],
)
def test_a_bad_definition_is_refused(db, admin_client, data, cause):
    assert (
        cause in admin_client.post("/admin/reviewer/field/add/", {"name": "plan", "kind": "code"} | data).text
    )
    assert not Field.objects.exists()


def test_adding_and_deleting_a_field_brings_stored_values_in_line(form, admin_client):
    store(make_call(fields={"plan": "PPO"}))
    admin_client.post("/admin/reviewer/field/add/", {"name": "plan", "kind": "text"})
    assert Item.objects.get().status == "pending"
    admin_client.post(f"/admin/reviewer/field/{Field.objects.get(name='plan').pk}/delete/", {"post": "yes"})
    assert Item.objects.get().status == "undefined"


def test_fields_load_from_a_file_and_replace_only_when_told(form, admin_client):
    def load(content, **more):
        data = {"file": SimpleUploadedFile("fields.toml", content), **more}
        return admin_client.post("/admin/reviewer/field/load/", data, follow=True).text

    content = b'[fields.plan]\nkind = "text"\n[fields.agent_name]\nkind = "text"'
    assert "fields.toml: not valid TOML" in load(b"[oops")
    assert "differs from the stored definitions" in load(content)
    assert not Field.objects.filter(name="plan").exists()
    assert "added plan; changed agent_name" in load(content, replace="on")


def test_settings_are_typed_as_percentages(form, admin_client):
    page = admin_client.get("/admin/reviewer/installation/", follow=True)
    assert 'name="precision" value="99"' in page.text
    data = {
        "locale": "en-US",
        "precision": "99.5",
        "audit_rate": "2.5",
        "second_review_rate": "2",
        "retrain_after_labels": "500",
    }
    admin_client.post(page.request["PATH_INFO"], data)
    saved = Installation.load()
    assert (saved.precision, saved.audit_rate, saved.retrain_after_labels) == (0.995, 0.025, 500)


def test_an_admin_adds_a_limited_reviewer_but_cannot_demote_themselves(db, admin_client, admin_user):
    passwords = {"password1": PASSWORD, "password2": PASSWORD}
    data = {"username": "kim", "role": "reviewer", "clients": "Alder, Inc.\nBirch", **passwords}
    admin_client.post("/admin/reviewer/user/add/", data)
    kim = User.objects.get(username="kim")
    assert (kim.clients, kim.is_staff, kim.check_password(PASSWORD)) == (
        ["Alder, Inc.", "Birch"],
        False,
        True,
    )

    admin_client.post(
        f"/admin/reviewer/user/{admin_user.pk}/change/", {"username": "ada", "role": "reviewer"}
    )
    admin_user.refresh_from_db()
    assert (admin_user.role, admin_user.is_active) == ("admin", True)


def test_a_stranger_gets_the_login_form(form, client):
    assert 'name="password"' in client.get("/admin/", follow=True).text


def test_a_model_page_has_labels_and_no_recall_without_labels(model, admin_client):
    model.certificate_json["fields"]["agent_name"] |= {"labels": 0, "right": 0, "approved": 0, "errors": 0}
    model.save()
    page = admin_client.get(f"{MODELS}{model.pk}/change/").text
    assert '<th scope="row">Agent name</th>' in page
    assert ">0.0%</td>" not in page


def test_an_llm_is_offered_only_when_there_is_one(form, admin_client, monkeypatch):
    for name in ("URL", "MODEL"):
        monkeypatch.delenv(f"AUTOREVIEW_LLM_{name}", raising=False)
    page = admin_client.get(MODELS).text
    assert 'value="llm" disabled' in page
    assert "No LLM is configured" in page


def test_lists_show_24_hour_times(model, admin_client):
    ModelVersion.objects.update(requested_at="2026-03-04T18:00:07Z")
    assert "4 Mar 2026, 18:00:07" in admin_client.get(MODELS).text


def test_a_name_that_matches_no_call_gets_a_warning(form, admin_client, reviewer):
    store(make_call())
    given = {"username": "rita", "role": "reviewer", "clients": "Alder\nalder", "is_active": "on"}
    saved = admin_client.post(f"/admin/reviewer/user/{reviewer.pk}/change/", given, follow=True).text
    assert ("client “alder”" in saved, "client “Alder”" in saved) == (True, False)
    for call_id, warns in [("c1", False), ("c", True)]:
        page = admin_client.get("/admin/reviewer/access/", {"q": call_id}).text
        assert ("No call has exactly this id" in page) == warns
