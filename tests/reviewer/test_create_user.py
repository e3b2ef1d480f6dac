import pytest
from django.core.management import CommandError, call_command

from reviewer.models import Role, User
from reviewer.services.accounts.logins import password_check

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("role", Role.values)
def test_the_last_line_is_a_working_password(capsys, role):
    call_command("create_user", "kim", "--role", role)
    user = password_check("kim", capsys.readouterr().out.splitlines()[-1])
    assert (user.role, user.is_staff) == (role, role == Role.ADMIN)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["rita", "--role", "admin"], "already exists"),
        (["no spaces", "--role", "reviewer"], "valid username"),
        (["kim", "--role", "admin", "--client", "Alder"], "sees every client"),
    ],
)
def test_a_bad_request_names_its_cause(reviewer, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        call_command("create_user", *arguments)
    assert User.objects.get().role == Role.REVIEWER


def test_an_admin_who_is_demoted_loses_the_admin_site(admin_user, admin_client):
    admin_user.role = Role.SUPERVISOR
    admin_user.save()
    assert admin_client.get("/admin/").status_code == 403
