import pytest
from django.test import Client

from reviewer.models import User
from tests.reviewer.factories import PASSWORD


def logged_in(user):
    client = Client()
    client.force_login(user)
    return client


@pytest.mark.parametrize("by_an_earlier_version", [False, True])
def test_reactivating_an_account_revives_none_of_its_logins(
    form, reviewer, supervisor, admin_client, by_an_earlier_version
):
    def set_active(active):
        data = {"username": "rita", "role": "reviewer"} | ({"is_active": "on"} if active else {})
        assert admin_client.post(f"/admin/reviewer/user/{reviewer.pk}/change/", data).status_code == 302

    desk, laptop, colleague = logged_in(reviewer), logged_in(reviewer), logged_in(supervisor)
    set_active(True)
    assert desk.get("/calls/").status_code == 200
    if by_an_earlier_version:
        User.objects.filter(pk=reviewer.pk).update(is_active=False)
    else:
        set_active(False)
    set_active(True)
    assert [one.get("/calls/").status_code for one in (desk, laptop, colleague)] == [302, 302, 200]
    desk.post("/login/", {"username": "rita", "password": PASSWORD})
    assert desk.get("/calls/").status_code == 200
