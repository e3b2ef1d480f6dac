from typing import Any, cast

from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin as DjangoUserAdmin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from reviewer.admin.site import BaseAdmin
from reviewer.models import Call, User
from reviewer.services.accounts import logins


@admin.register(User)
class UserAdmin(BaseAdmin, DjangoUserAdmin):
    list_display = ["username", "role", "limited_to", "email", "is_active", "locked", "last_login"]
    list_filter = ["role", "is_active"]
    search_fields = ["username", "email"]
    filter_horizontal = ()
    fieldsets = [(None, {"fields": ["username", "password", "email", "role", "clients", "is_active"]})]
    add_fieldsets = ((None, {"fields": ["username", "password1", "password2", "email", "role", "clients"]}),)
    actions = ["unlock"]

    @admin.display(description="Clients")
    def limited_to(self, user: User) -> str:
        return ", ".join(user.clients) if user.is_limited else "All"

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

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        """Only a warning: a client's first call may be yet to come."""
        super().save_model(request, obj, form, change)
        for client in obj.clients:
            if not Call.objects.filter(client=client).exists():
                messages.warning(
                    request, f"No call has had the client “{client}”. Check its spelling and case."
                )

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:
        """One's own password changes only for somebody who knows the old one."""
        if self.get_object(request, id) == request.user:
            return redirect("password_change")
        return super().user_change_password(request, id, form_url)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        """Admins cannot demote or deactivate themselves, so there is always one left."""
        return ["role", "is_active"] if obj == request.user else []

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """The logs name people, so they are deactivated instead."""
        return False
