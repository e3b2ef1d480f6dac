"""Checking passwords, with a lock-out after failures. django-axes keeps the count.

The count is by name alone: behind a proxy all clients share an address, and a forwarded one can be forged.
"""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from axes.handlers.proxy import AxesProxyHandler
from axes.models import AccessAttempt
from django.conf import settings
from django.contrib.auth import authenticate
from django.db import connection, transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from reviewer.models import Access, User
from reviewer.services.access import access_log, change_log

GUESSING_LOCK = 8  # with the name's hash, a key for Postgres's advisory locks
STRANGERS_EVERY = timedelta(minutes=1)


class LockedOut(Exception):
    """Too many wrong passwords were given for this name."""


def password_check(name: str, password: str) -> User | None:
    """The active user with this name and password. Raises `LockedOut`, even for the right password."""
    attempt: Any = HttpRequest()  # an empty one, since axes stores a request's form, query and headers
    with transaction.atomic(), connection.cursor() as cursor:
        # One guess at a time: axes counts a failure only after the slow hash, so a burst would all be tried.
        cursor.execute("SELECT pg_advisory_xact_lock(%s, hashtext(%s))", [GUESSING_LOCK, name])
        if user := authenticate(attempt, username=name, password=password):
            AxesProxyHandler.reset_attempts(username=_key(name, user.password))
        elif attempt.axes_failures_since_start:  # not set for a guess that was turned away untried
            _failure_log(name, locked=attempt.axes_locked_out)
    if attempt.axes_locked_out:
        raise LockedOut
    return user


def _failure_log(name: str, *, locked: bool) -> None:
    """Anyone can invent names, so those get one entry a minute between them. They may be passwords."""
    if user := User.objects.filter(username=name).first():
        access_log(Access.Kind.LOCK_OUT if locked else Access.Kind.FAILED_LOGIN, user=user)
        return
    recent = Access.objects.filter(created_at__gt=timezone.now() - STRANGERS_EVERY)
    if not recent.filter(kind=Access.Kind.FAILED_LOGIN, user=None).exists():
        access_log(Access.Kind.FAILED_LOGIN, via="unknown name")


def users_locked(users: Iterable[User]) -> list[User]:
    by_key = {_key(user.username, user.password): user for user in users}
    full = AccessAttempt.objects.filter(failures_since_start__gte=settings.AXES_FAILURE_LIMIT)
    standing = full.filter(username__in=by_key).exclude(pk__in=attempts_expired())
    return [by_key[str(key)] for key in standing.values_list("username", flat=True)]


@transaction.atomic
def user_unlock(user: User, *, by: User | None = None) -> bool:
    """Forget the failed logins. Returns whether they had locked the account."""
    locked = bool(users_locked([user]))
    if AxesProxyHandler.reset_attempts(username=_key(user.username, user.password)):
        change_log(f"Unlocked user {user.pk} “{user}”", by)
    return locked


def attempts_expired() -> QuerySet[AccessAttempt]:
    return AccessAttempt.objects.filter(attempt_time__lt=timezone.now() - settings.AXES_COOLOFF_TIME)


def counted_by(request: HttpRequest, credentials: dict[str, Any] | None) -> list[str]:
    """For `AXES_LOCKOUT_PARAMETERS`."""
    return ["username"]


def counted_name(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """For `AXES_USERNAME_CALLABLE`. The name is exactly the one that Django looks up."""
    name = (credentials or {}).get("username") or ""
    return _key(name, User.objects.filter(username=name).values_list("password", flat=True).first() or "")


def _key(name: str, password_hash: str) -> str:
    """Keyed, since people type passwords into the name box. A new password starts a new count."""
    return salted_hmac(__name__, f"{password_hash} {name}", algorithm="sha256").hexdigest()
