"""Going back to a backup gives nobody back the access that they have lost since."""

import pytest
from django.core.management import call_command
from django.utils import timezone

from reviewer.models import Token, User, VendorKey, Webhook
from tests.fixtures.make import FOLDER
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
