import pytest

from tests.reviewer import django_setup  # noqa: F401

# isort: split
from reviewer.models import Installation, Role, User
from reviewer.services.intake import fields
from tests.reviewer.buckets import s3  # noqa: F401
from tests.reviewer.factories import FORM, PASSWORD
from tests.reviewer.outside import api, serve  # noqa: F401


@pytest.fixture
def form(db):
    """An installation with the factories' fields, and no lottery to make tests random."""
    Installation.objects.update_or_create(pk=1, defaults={"audit_rate": 0, "second_review_rate": 0})
    fields.fields_define(FORM)
    return FORM


@pytest.fixture
def make_user(db):
    def make(name, role=Role.REVIEWER, **more):
        return User.objects.create_user(name, password=PASSWORD, role=role, **more)

    return make


@pytest.fixture
def reviewer(make_user):
    return make_user("rita")


@pytest.fixture
def supervisor(make_user):
    return make_user("sam", Role.SUPERVISOR)


@pytest.fixture
def admin_user(make_user):
    """Takes the place of pytest-django's, so its `admin_client` is logged in as this admin."""
    return make_user("ada", Role.ADMIN)
