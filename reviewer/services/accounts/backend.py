"""How Django finds the person behind a password or a session."""

from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.db.models import Exists, OuterRef, Q

from reviewer.models import Installation, User
from reviewer.services.accounts.second_factors import authenticator_apps


class AccountBackend(ModelBackend):
    def user_can_authenticate(self, user: Any) -> bool:
        """By password. One set on a single sign-on account, as by `changepassword`, opens nothing."""
        return bool(user.is_active and user.is_local)

    def get_user(self, user_id: Any) -> User | None:
        """With `owes_second_factor`, so that a new requirement holds at once and costs no further query."""
        required = Exists(Installation.objects.filter(second_factor_required=True))
        owes = Q(sign_on_groups=None) & required & ~Exists(authenticator_apps(OuterRef("pk")))
        active = User.objects.filter(pk=user_id, is_active=True)
        return active.annotate(owes_second_factor=owes).first()  # type: ignore[no-redef]
