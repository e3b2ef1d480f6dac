"""Going back to a backup gives nobody back the access that they have lost since."""

import pytest
from django.core.management import call_command
from django.utils import timezone

from reviewer.models import Installation, SignOnGroup, Token, User, VendorKey, Webhook
from reviewer.services.accounts.sign_on import Identity, account_admit
from tests.fixtures.make import FOLDER
from tests.reviewer.authenticator import enrol, is_in, log_in
from tests.reviewer.factories import PASSWORD

pytestmark = pytest.mark.usefixtures("alone")


def test_what_was_revoked_narrowed_or_deleted_stays_so(transactional_db, api, reviewer, supervisor, tmp_path):
    for name in ("kept", "dropped"):
        Webhook.objects.create(name=name, url=f"https://{name}.invalid/")
        VendorKey.objects.create(vendor="vapi", name=name, key=name)
    call_command("backup", tmp_path / "backup.zip")
    Token.objects.update(revoked_at=timezone.now())
    reviewer.is_active = False
    reviewer.save()
    supervisor.role, supervisor.clients = "reviewer", ["Alder"]
    supervisor.set_password("another one altogether")
    supervisor.save()
    for model in (Webhook, VendorKey):
        model.objects.filter(name="dropped").delete()
    Webhook.objects.update(clients=["Alder"])

    call_command("restore", tmp_path / "backup.zip", "--replace", "--resume")
    assert api.get("/api/results").status_code == 401
    rita, sam = User.objects.order_by("username")
    assert (rita.is_active, sam.role, sam.clients) == (False, "reviewer", ["Alder"])
    assert not sam.check_password(PASSWORD)
    assert list(Webhook.objects.values_list("name", "clients", "active")) == [("kept", ["Alder"], True)]
    assert VendorKey.objects.get().name == "kept"


def test_another_installations_backup_keeps_its_own(transactional_db, api, admin_user):
    User.objects.update(is_active=False)
    api.get("/api/results")
    call_command("restore", FOLDER / "backup.zip", "--replace", "--resume")
    assert Webhook.objects.exists()
    assert not User.objects.filter(is_active=False).exists()


def test_second_factors_and_sign_on_rules_stay_as_they_are_today(
    transactional_db, reviewer, supervisor, admin_user, tmp_path
):
    def sign_on(name, *groups):
        return account_admit(Identity("https://id.test", name, name, "", groups))

    lost, kept = enrol(log_in("rita")), enrol(log_in("sam"))
    for name in ("staff", "temps"):
        SignOnGroup.objects.create(name=name)
    sign_on("kim", "staff")
    call_command("backup", tmp_path / "backup.zip")
    call_command("reset_second_factor", "rita")
    replacement, new = enrol(log_in("rita")), enrol(log_in("ada"))
    log_in("sam", kept.recovery_codes[0])
    SignOnGroup.objects.filter(name="temps").delete()
    sign_on("kim")
    User.objects.filter(pk=sign_on("lee", "staff").pk).update(is_active=False)
    Installation.objects.update(second_factor_required=True)

    call_command("restore", tmp_path / "backup.zip", "--replace")
    refused = [("rita", lost.unused_code()), ("sam", kept.recovery_codes[0]), ("ada", None)]
    admitted = [("rita", replacement.unused_code()), ("sam", kept.unused_code()), ("ada", new.unused_code())]
    assert [is_in(log_in(*login)) for login in refused + admitted] == [False] * 3 + [True] * 3
    assert not User.objects.get(username="kim").is_active
    assert (sign_on("lee", "staff"), sign_on("max", "temps")) == (None, None)
    assert sign_on("kim", "staff").username == "kim"
    assert Installation.load().second_factor_required
