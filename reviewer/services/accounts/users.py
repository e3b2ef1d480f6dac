"""Accounts."""

from collections.abc import Sequence

from django.contrib.sessions.backends.db import SessionStore
from django.core.exceptions import ValidationError
from django.utils.crypto import get_random_string

from reviewer.models import Role, User
from reviewer.models.users import ADMIN_UNLIMITED
from reviewer.services.accounts.logins import attempts_expired

PASSWORD_CHARS = "abcdefghjkmnpqrstuvwxyzABCDEFGHJKMNPQRSTUVWXYZ23456789"  # no look-alikes


def user_create(name: str, role: Role, *, email: str = "", clients: Sequence[str] = ()) -> tuple[User, str]:
    """Returns the user and a generated password. Raises `ValidationError`, as for a name that is taken."""
    if clients and role == Role.ADMIN:
        raise ValidationError(ADMIN_UNLIMITED)
    password = get_random_string(20, PASSWORD_CHARS)
    user = User(username=name, role=role, email=email, clients=[client.strip() for client in clients])
    user.set_password(password)
    user.full_clean()
    user.save()
    return user, password


def logins_prune() -> None:
    """Delete the sessions and the counts of failed logins that have run out."""
    SessionStore.clear_expired()
    attempts_expired().delete()
