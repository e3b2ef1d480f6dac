"""Which of the provider's groups may come in, and as what."""

from typing import Any, cast

from django.conf import settings
from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest

from reviewer.admin.users import ClientsAdmin
from reviewer.models import Role, SignOnGroup, User
from reviewer.services.accounts.sign_on import accounts_follow_groups


@admin.register(SignOnGroup)
class SignOnGroupAdmin(ClientsAdmin):
    list_display = ["name", "role", "limited_to"]
    ordering = ["name"]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        accounts_follow_groups(by=cast(User, request.user))
        if not settings.SINGLE_SIGN_ON.issuer:
            messages.warning(request, "Single sign-on is off until AUTOREVIEW_OIDC_ISSUER is set.")

    def delete_model(self, request: HttpRequest, obj: SignOnGroup) -> None:
        self.delete_queryset(request, SignOnGroup.objects.filter(pk=obj.pk))

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[SignOnGroup]) -> None:
        queryset.delete()
        accounts_follow_groups(by=cast(User, request.user))

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["name", "role", "clients"] if _makes_them_admin(obj, request.user) else []

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return not _makes_them_admin(obj, request.user)


def _makes_them_admin(group: SignOnGroup | None, user: Any) -> bool:
    """Admins cannot demote themselves in this way either."""
    return bool(group and group.role == Role.ADMIN and group.name in (user.sign_on_groups or []))
