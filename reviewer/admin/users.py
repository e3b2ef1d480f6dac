from typing import Any, cast

from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin as DjangoUserAdmin
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from reviewer.admin.site import BaseAdmin
from reviewer.forms.accounts import AdminPasswordForm
from reviewer.models import Call, Role, User
from reviewer.services.accounts import logins, second_factors, sign_on

FROM_THE_PROVIDER = ["email", "provider_groups", "role", "clients"]


class ClientsAdmin(BaseAdmin):
    """For what has a role and may be limited to some clients."""

    @admin.display(description="Clients")
    def limited_to(self, obj: Any) -> str:
        return ", ".join(obj.clients) if obj.clients and obj.role != Role.ADMIN else "All"

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        """Only a warning: a client's first call may be yet to come."""
        super().save_model(request, obj, form, change)
        for client in obj.clients:
            if not Call.objects.filter(client=client).exists():
                messages.warning(
                    request, f"No call has had the client “{client}”. Check its spelling and case."
                )


@admin.register(User)
class UserAdmin(ClientsAdmin, DjangoUserAdmin):
    list_display = ["username", "role", "limited_to", "email", "way_in", "is_active", "locked", "last_login"]
    list_filter = ["role", "is_active"]
    search_fields = ["username", "email"]
    filter_horizontal = ()
    fieldsets = [(None, {"fields": ["username", "password", "email", "role", "clients", "is_active"]})]
    add_fieldsets = ((None, {"fields": ["username", "password1", "password2", "email", "role", "clients"]}),)
    change_password_form = AdminPasswordForm
    actions = ["unlock", "reset_second_factor"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        has_app = Exists(second_factors.authenticator_apps(OuterRef("pk")))
        return super().get_queryset(request).annotate(has_app=has_app)

    @admin.display(description="Logs in by")
    def way_in(self, user: Any) -> str:
        if not user.is_local:
            return "Single sign-on"
        return "Password and code" if user.has_app else "Password"

    @admin.display(description="Groups at the last login")
    def provider_groups(self, user: User) -> str:
        return ", ".join(user.sign_on_groups or ["None"])

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        listing = super().get_changelist_instance(request)
        for user in logins.users_locked(listing.result_list):
            user.is_locked = True  # type: ignore[attr-defined]
        return listing

    @admin.display(description="Lock-out")
    def locked(self, user: User) -> str:
        return "Locked" if hasattr(user, "is_locked") else ""

    @admin.action(description="Unlock the selected users")
    def unlock(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        count = sum(logins.user_unlock(user, by=cast(User, request.user)) for user in queryset)
        self.message_user(request, f"Unlocked: {count}.")

    @admin.action(description="Reset the second factor of the selected users")
    def reset_second_factor(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        by = cast(User, request.user)
        count = sum(second_factors.second_factor_reset(user, by=by) for user in queryset if user != by)
        self.message_user(request, f"Second factors reset: {count}.")
        if by in queryset:
            messages.warning(request, "To change your own, click your name. That asks for your password.")

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if not obj.is_local:  # the groups may have been changed while the account was deactivated
            sign_on.accounts_follow_groups(by=cast(User, request.user))

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:
        """One's own password changes only for somebody who knows the old one."""
        user = self.get_object(request, id)
        if user == request.user:
            return redirect("password_change")
        if user and not user.is_local:
            messages.error(request, f"{user} logs in by single sign-on, and cannot have a password.")
            return redirect("admin:reviewer_user_change", user.pk)
        return super().user_change_password(request, id, form_url)

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if obj is None or obj.is_local:
            return super().get_fieldsets(request, obj)
        fields = ["username", *FROM_THE_PROVIDER, "awaits_group" if obj.awaits_group else "is_active"]
        about = "This account logs in by single sign-on. Its role and clients follow the sign-on groups."
        return [(None, {"fields": fields, "description": about})]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        """Admins cannot demote or deactivate themselves, so there is always one left."""
        own = ["role", "is_active"] if obj == request.user else []
        return own if obj is None or obj.is_local else [*own, *FROM_THE_PROVIDER]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """The logs name people, so they are deactivated instead."""
        return False
