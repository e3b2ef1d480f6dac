"""Authenticator apps and recovery codes. django-allauth stores and checks them."""

import re
from typing import Any

from allauth.mfa.models import Authenticator
from django.db import transaction
from django.db.models import QuerySet

from reviewer.models import User
from reviewer.services.access import change_log

SPENT_KEPT = 5  # no more codes than this can be accepted while one of them is good


def authenticator_apps(user: Any) -> QuerySet[Authenticator]:
    """One at most. `user` may be a reference to an outer query."""
    return Authenticator.objects.filter(user=user, type=Authenticator.Type.TOTP)


def has_second_factor(user: User) -> bool:
    return authenticator_apps(user).exists()


def recovery_codes_left(user: User) -> int:
    codes = Authenticator.objects.filter(user=user, type=Authenticator.Type.RECOVERY_CODES).first()
    return len(codes.wrap().get_unused_codes()) if codes else 0


@transaction.atomic
def code_spend(user: User, code: str) -> bool:
    """False if the app's code has been used before. allauth remembers that only within one process."""
    app, digits = authenticator_apps(user).select_for_update().first(), re.sub(r"\D", "", code)
    if app is None or digits in (spent := app.data.get("spent", [])):
        return False
    app.data["spent"] = [digits, *spent][:SPENT_KEPT]
    app.save(update_fields=["data"])
    return True


@transaction.atomic
def second_factor_reset(user: User, *, by: User | None = None) -> bool:
    """For a lost phone, which may be logged in too. Returns whether there was a second factor."""
    if not Authenticator.objects.filter(user=user).delete()[0]:
        return False
    user.end_logins()
    change_log(f"Reset the second factor of user {user.pk} “{user}”", by)
    return True
