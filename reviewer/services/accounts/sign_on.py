"""Accounts that come from single sign-on, whose role and clients follow the provider's groups.

Such an account is known by the issuer and its id there. A name or an email address never finds an account.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count

from allauth.socialaccount.models import SocialAccount
from django.db import transaction

from reviewer.models import Access, Installation, Role, SignOnGroup, User
from reviewer.services.access import access_log, listed

VIA = "single sign-on"
MAX_NAME_CHARS = 140  # leaves room for a number


@dataclass(frozen=True)
class Identity:
    """Who the provider says has logged in."""

    issuer: str
    subject: str
    name: str
    email: str
    groups: Sequence[str]


@transaction.atomic
def account_admit(identity: Identity) -> User | None:
    """Their account, made or brought up to date. None if they may not come in, and the log says why."""
    Installation.lock()  # against a change to the groups, and a first login in two tabs
    groups = _groups_that_count(identity.groups)
    user = _account_of(identity.issuer, identity.subject)
    if user is None and groups:
        user = _account_create(identity.issuer, identity.subject, identity.name, awaits_group=True)
    if user:
        user.email, user.sign_on_groups = identity.email, list(identity.groups)
        user.save(update_fields=["email", "sign_on_groups"])
        _access_follow(user, groups)
        if user.is_active:
            return user
    cause = (
        "is deactivated" if groups else f"has no mapped group among: {', '.join(identity.groups) or 'none'}"
    )
    access_log(
        Access.Kind.FAILED_LOGIN, user=user, via=VIA, detail=f"“{user or _name(identity.name)}” {cause}"
    )
    return None


@transaction.atomic
def accounts_follow_groups(*, by: User) -> None:
    """Apply changed mappings to each active account, by the groups that it had at its last login."""
    Installation.lock()
    for user in User.objects.filter(is_active=True).exclude(sign_on_groups=None):
        _access_follow(user, _groups_that_count(user.sign_on_groups or []), by)


def account_bar(issuer: str, subject: str, name: str) -> None:
    """Give this person a deactivated account, if they have none."""
    if _account_of(issuer, subject) is None:
        _account_create(issuer, subject, name, awaits_group=False)


def _groups_that_count(names: Sequence[str]) -> list[SignOnGroup]:
    """Those with the highest role. Reviewing for one client must not add it to those that one supervises."""
    groups = list(SignOnGroup.objects.filter(name__in=names))
    highest = max((group.role for group in groups), key=Role.values.index, default=None)
    return [group for group in groups if group.role == highest]


def _access_follow(user: User, groups: list[SignOnGroup], by: User | None = None) -> None:
    before = (user.role, user.clients, user.is_active)
    if groups:
        limits = [group.clients for group in groups]
        user.role, user.clients = groups[0].role, sorted(set(chain(*limits))) if all(limits) else []
        user.is_active, user.awaits_group = user.is_active or user.awaits_group, False
    elif user.is_active:
        user.is_active, user.awaits_group = False, True
    if before != (user.role, user.clients, user.is_active):
        user.save()
        access = listed({"role": user.role, "clients": user.clients, "is_active": user.is_active})
        detail = f"User {user.pk} “{user}”: Set by their groups. {access}"
        access_log(Access.Kind.CHANGE, user=by, via=VIA, detail=detail)


def _account_of(issuer: str, subject: str) -> User | None:
    link = SocialAccount.objects.filter(provider=issuer, uid=subject).select_related("user").first()
    return link.user if link else None


def _account_create(issuer: str, subject: str, name: str, *, awaits_group: bool) -> User:
    """An inactive one, under the first name of “kim”, “kim-2”, … that is free."""
    names = chain([_name(name)], (f"{_name(name)}-{number}" for number in count(2)))
    free = next(name for name in names if not User.objects.filter(username__iexact=name).exists())
    user = User.objects.create_user(free, is_active=False, sign_on_groups=[], awaits_group=awaits_group)
    SocialAccount.objects.create(user=user, provider=issuer, uid=subject)
    return user


def _name(given: str) -> str:
    """In the characters that a username may have."""
    return re.sub(r"[^\w.@+-]+", "-", User.normalize_username(given))[:MAX_NAME_CHARS].strip("-") or "user"
