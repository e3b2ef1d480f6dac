import random

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from reviewer.models import Access, Token, Webhook
from reviewer.services.access import access_log
from reviewer.services.delivery import exports
from reviewer.services.retention import erasure
from tests.reviewer.factories import PASSWORD, make_call, queue
from tests.reviewer.outside import settle
from tests.reviewer.supervising.test_recognition import measure_all

LOG = "/admin/reviewer/access/"


def entries(admin_client, **query):
    rows = admin_client.get(LOG, query).context["cl"].result_list
    return [(row.kind, str(row.user or row.via.split()[0])) for row in reversed(rows)]


def changes():
    return list(Access.objects.filter(kind="change").order_by("pk").values_list("user__username", "detail"))


def test_an_admin_finds_who_has_seen_a_call_even_once_it_is_erased(api, client, admin_client, supervisor):
    alder, _, _ = queue(make_call("a1"), make_call("b1", client="Birch"), make_call("a2"))
    settle(alder, supervisor)
    client.force_login(supervisor)
    client.get(f"/calls/{alder.call_id}/")
    client.post("/export/", {"format": "csv", "client": "Alder"}).getvalue()
    api.get("/api/results")
    call_command("export_results", "--client", "Birch")
    seen = [("view", "sam"), ("export", "sam"), ("export", "token")]
    assert entries(admin_client, q="a1") == seen
    assert entries(admin_client, q="b1") == [("export", "command")]
    assert entries(admin_client, q="a2", person="sam") == [("export", "sam")]
    assert entries(admin_client, q="unknown") == entries(admin_client, person="\0") == []
    assert "client: Alder" in admin_client.get(LOG).text
    erasure.call_erase(alder.call, user=supervisor)
    assert entries(admin_client, q="a1") == [*seen, ("erase", "sam")]
    assert "AD0156" not in str(list(Access.objects.values()))


def test_an_export_holds_no_call_that_its_entry_lacks(form):
    queue(make_call("early"))
    pieces = exports.results_export("csv", {})
    queue(make_call("late"))
    assert [line.split(",")[0] for line in b"".join(pieces).decode().splitlines()] == ["call", "early"]


def test_an_entry_holds_exactly_the_calls_that_it_was_given(db):
    chance = random.Random(0)
    given = [set(chance.sample(range(1, 30), size)) for size in (0, 1, 5, 15, 29)]
    for number, pks in enumerate(given):
        access_log(Access.Kind.SEARCH, call_pks=pks, count=number)
    for pk in range(31):
        found = Access.objects.filter(calls__holds=pk).values_list("count", flat=True)
        assert set(found) == {number for number, pks in enumerate(given) if pk in pks}
    assert len(Access.objects.get(count=4).calls) == 1  # a run is stored as its ends


@pytest.mark.parametrize("prefix", ["", "/admin"])
def test_logging_in_and_out_is_logged(admin_user, client, prefix):
    client.post(f"{prefix}/login/", {"username": "ada", "password": PASSWORD})
    client.post(f"{prefix}/logout/")
    logged = Access.objects.order_by("pk").values_list("kind", "user")
    assert list(logged) == [("login", admin_user.pk), ("logout", admin_user.pk)]


def test_a_change_to_an_account_says_what_it_now_allows(admin_client, reviewer):
    url = f"/admin/reviewer/user/{reviewer.pk}"
    admin_client.post(f"{url}/change/", {"username": "rita", "role": "supervisor", "clients": "Alder"})
    admin_client.post(f"{url}/password/", dict.fromkeys(["password1", "password2"], "quite another phrase"))
    (who, first), (_, second) = changes()
    assert who == "ada"
    assert all(part in first for part in ("rita", "role: supervisor", "clients: Alder", "is_active: False"))
    assert "Changed password" in second


def test_changes_to_integrations_are_logged_without_their_secrets(admin_client):
    def post(page, **data):
        admin_client.post(f"/admin/reviewer/{page}", data)

    post("webhook/add/", name="Billing", url="https://hooks.test/in?key=s3cret")
    secret = Webhook.objects.get().secret
    post(f"webhook/{Webhook.objects.get().pk}/delete/", post="yes")
    post("vendorkey/add/", vendor="vapi", name="Main", key="s3cret")
    post("token/add/", name="Bot", scopes="read")
    post("token/", action="revoke", _selected_action=Token.objects.get().pk)
    details = [detail for _, detail in changes()]
    expected = ["host: hooks.test", "Deleted", "vendor: vapi", "scopes: read", "Revoked"]
    assert all(part in detail for part, detail in zip(expected, details, strict=True))
    assert not any(hidden in str(details) for hidden in ("s3cret", secret))


def test_switches_settings_and_models_are_logged(model, admin_client):
    admin_client.post("/approval/switch/", {"scope": "all", "mode": "off"})
    admin_client.post("/approval/send-back/", {"since": "2020-01-01T00:00", "payer": "Harborline"})
    admin_client.post(f"/admin/reviewer/modelversion/{model.pk}/activate/")
    admin_client.post("/admin/reviewer/field/add/", {"name": "copay", "kind": "money", "triggers": "copay"})
    expected = ["everything: off", "payer: Harborline", "Activated", "kind: money"]
    assert all(part in detail for part, (_, detail) in zip(expected, changes(), strict=True))


def test_commands_are_logged(db):
    call_command("create_user", "kim", "--role", "reviewer", "--client", "Alder")
    call_command("create_token", "bot")
    assert [detail.partition("Added. ")[2] for _, detail in changes()] == [
        "role: reviewer; clients: Alder",
        "scopes: ingest, read",
    ]
    assert {entry.via for entry in Access.objects.all()} == {"command"}


def test_imports_and_the_recognition_report_name_their_calls(form, admin_client, tmp_path):
    def content(id):
        return (
            make_call(id, {"group_number": {"value": "AD0156", "gold": "AD0156"}}).model_dump_json().encode()
        )

    for button in ({}, {"store": "1"}):  # the preview leaves no entry
        admin_client.post("/import/", {"uploads": SimpleUploadedFile("a.json", content("a")), **button})
    (tmp_path / "b.json").write_bytes(content("b"))
    call_command("import_calls", tmp_path / "b.json")
    admin_client.get("/recognition/")  # it shows nothing yet
    measure_all()
    admin_client.get("/recognition/")
    assert entries(admin_client, q="a") == [("import", "ada"), ("export", "ada")]
    assert entries(admin_client, q="b") == [("import", "command"), ("export", "ada")]


def test_loading_fields_and_retraining_are_logged(form, admin_client, tmp_path):
    queue(make_call(fields={"group_number": {"value": "AD0156", "gold": "AD0156"}}))
    copay = SimpleUploadedFile("fields.toml", b'[fields.copay]\nkind = "money"\ntriggers = ["copay"]')
    admin_client.post("/admin/reviewer/field/load/", {"file": copay})
    admin_client.post("/admin/reviewer/modelversion/retrain/", {"precision": "98"})
    call_command("retrain", "--precision", "0.97")
    expected = ["added copay", "target of 98%", "target of 97%"]
    assert all(part in detail for part, (_, detail) in zip(expected, changes(), strict=True))
