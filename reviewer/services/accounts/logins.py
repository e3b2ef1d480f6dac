"""Checking passwords and codes, with a lock-out after failures. django-axes keeps the count.

The count is by name, and never by address: behind a proxy all clients share one, and a forwarded one can be
forged. A browser that has logged in under the name has a count of its own, which strangers cannot fill.
"""

from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import Any

from axes.handlers.proxy import AxesProxyHandler
from axes.models import AccessAttempt
from django.conf import settings
from django.db import connection, transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from reviewer.models import Access, User
from reviewer.services.access import access_log, change_log
from reviewer.services.accounts.backend import AccountBackend
from reviewer.services.accounts.browsers import Browser
from reviewer.services.accounts.second_factors import has_second_factor

GUESSING_LOCK = 8  # with the name's hash, a key for Postgres's advisory locks
STRANGERS_EVERY = timedelta(minutes=1)
STRANGERS = "<unknown>"  # the count that all unknown browsers share
MOST_COUNTS = 10  # for one name; whoever once had the password may have kept any number of cookies


class LockedOut(Exception):
    """Too many wrong passwords or codes were given for this name."""


def password_check(name: str, password: str, browser: Browser | None = None) -> User | None:
    """The active user with this name and password. Raises `LockedOut`, even for the right password."""
    backend = AccountBackend()
    user = _guess(name, browser, "password", lambda: backend.authenticate(None, name, password))
    if user and not has_second_factor(user):  # or the password would buy guesses at the code without end
        _count_clear(user, browser)
    return user


def code_check(user: User, is_right: Callable[[], bool], browser: Browser | None = None) -> bool:
    """Try a second factor's code under the same lock-out. Raises `LockedOut`, without trying it."""
    if passed := bool(_guess(user.username, browser, "code", lambda: user if is_right() else None)):
        _count_clear(user, browser)
    return passed


def _guess(name: str, browser: Browser | None, what: str, check: Callable[[], User | None]) -> User | None:
    attempt: Any = HttpRequest()  # an empty one, since axes stores a request's form, query and headers
    credentials = {"username": name}
    with transaction.atomic(), connection.cursor() as cursor:
        # One guess at a time: a failure counts only after the slow hash, so a burst would all be tried.
        cursor.execute("SELECT pg_advisory_xact_lock(%s, hashtext(%s))", [GUESSING_LOCK, name])
        owner = User.objects.filter(username=name).first()
        attempt.META["HTTP_USER_AGENT"] = _count_name(owner, browser)
        if not AxesProxyHandler.is_allowed(attempt, credentials):
            raise LockedOut
        if not (found := check()):
            AxesProxyHandler.user_login_failed(__name__, credentials, attempt)
            _failure_log(owner, what, locked=attempt.axes_locked_out)
    if attempt.axes_locked_out:
        raise LockedOut
    return found


def _count_name(user: User | None, browser: Browser | None) -> str:
    """Which of the name's counts a guess goes to. Axes keeps it in place of the user agent."""
    if not (user and browser and browser.knows(user)):
        return STRANGERS
    standing = set(_counts(user).exclude(pk__in=attempts_expired()).values_list("user_agent", flat=True))
    return browser.id if browser.id in standing or len(standing) < MOST_COUNTS else STRANGERS


def _counts(user: User) -> QuerySet[AccessAttempt]:
    return AccessAttempt.objects.filter(username=_key(user.username, user.password))


def _count_clear(user: User, browser: Browser | None) -> None:
    _counts(user).filter(user_agent=_count_name(user, browser)).delete()


def _failure_log(user: User | None, what: str, *, locked: bool) -> None:
    """An unknown name is left out, since it may be a password."""
    if user:
        kind = Access.Kind.LOCK_OUT if locked else Access.Kind.FAILED_LOGIN
        access_log(kind, user=user, detail=f"Wrong {what}")
    else:
        stranger_log("unknown name")


def stranger_log(via: str, detail: str = "") -> None:
    """A failure that anyone can cause at will. Those that read alike get one entry a minute between them."""
    recent = Access.objects.filter(created_at__gt=timezone.now() - STRANGERS_EVERY)
    if not recent.filter(kind=Access.Kind.FAILED_LOGIN, user=None, via=via, detail=detail).exists():
        access_log(Access.Kind.FAILED_LOGIN, via=via, detail=detail)


def users_locked(users: Iterable[User]) -> list[User]:
    """Those who are locked out of any browser."""
    by_key = {_key(user.username, user.password): user for user in users}
    full = AccessAttempt.objects.filter(failures_since_start__gte=settings.AXES_FAILURE_LIMIT)
    standing = full.filter(username__in=by_key).exclude(pk__in=attempts_expired())
    return [by_key[str(key)] for key in set(standing.values_list("username", flat=True))]


@transaction.atomic
def user_unlock(user: User, *, by: User | None = None) -> bool:
    """Forget the failed logins. Returns whether they had locked the account."""
    locked = bool(users_locked([user]))
    if _counts(user).delete()[0]:
        change_log(f"Unlocked user {user.pk} “{user}”", by)
    return locked


def attempts_expired() -> QuerySet[AccessAttempt]:
    return AccessAttempt.objects.filter(attempt_time__lt=timezone.now() - settings.AXES_COOLOFF_TIME)


def counted_by(request: HttpRequest, credentials: dict[str, Any] | None) -> list[list[str]]:
    """For `AXES_LOCKOUT_PARAMETERS`."""
    return [["username", "user_agent"]]


def counted_name(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """For `AXES_USERNAME_CALLABLE`. The name is exactly the one that Django looks up."""
    name = (credentials or {}).get("username") or ""
    return _key(name, User.objects.filter(username=name).values_list("password", flat=True).first() or "")


def _key(name: str, password_hash: str) -> str:
    """Keyed, since people type passwords into the name box. A new password starts a new count."""
    return salted_hmac(__name__, f"{password_hash} {name}", algorithm="sha256").hexdigest()
