from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin as DjangoUserAdmin
from django.http import HttpRequest

from reviewer.admin.site import BaseAdmin
from reviewer.models import User


@admin.register(User)
class UserAdmin(BaseAdmin, DjangoUserAdmin):
    list_display = ["username", "role", "limited_to", "email", "is_active", "last_login"]
    list_filter = ["role", "is_active"]
    search_fields = ["username", "email"]
    filter_horizontal = ()
    fieldsets = [(None, {"fields": ["username", "password", "email", "role", "clients", "is_active"]})]
    add_fieldsets = ((None, {"fields": ["username", "password1", "password2", "email", "role", "clients"]}),)

    @admin.display(description="Clients")
    def limited_to(self, user: User) -> str:
        return ", ".join(user.clients) if user.is_limited else "All"

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        """Admins cannot demote or deactivate themselves, so there is always one left."""
        return ["role", "is_active"] if obj == request.user else []

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """The logs name people, so they are deactivated instead."""
        return False
