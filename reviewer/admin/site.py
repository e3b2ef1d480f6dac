"""What all the admin pages share."""

from functools import cached_property
from typing import Any, cast

from allauth.account import admin as account_admin  # noqa: F401
from allauth.account.models import EmailAddress
from allauth.mfa import admin as mfa_admin  # noqa: F401
from allauth.mfa.models import Authenticator
from allauth.socialaccount import admin as social_admin  # noqa: F401
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialToken
from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.contrib.admin.utils import flatten_fieldsets
from django.contrib.auth import admin as auth_admin  # noqa: F401  # registers Group, which we then remove
from django.contrib.auth.models import Group
from django.contrib.postgres.fields import ArrayField
from django.core.paginator import Paginator
from django.db import models
from django.http import HttpRequest
from django.utils.text import capfirst

from reviewer.forms.inputs import LinesField
from reviewer.models import User
from reviewer.services.access import change_log, listed

admin.site.site_header = admin.site.site_title = "Auto Review"
admin.site.index_title = "Admin"
admin.site.unregister(Group)  # roles take the place of Django's permissions
# These would show second factors' secrets, and tie a sign-on to any account, with no entry in the log.
admin.site.unregister([Authenticator, EmailAddress, SocialAccount, SocialApp, SocialToken])


PLAIN_FIELDS = (models.BooleanField, models.IntegerField, models.FloatField, ArrayField)


class CappedPaginator(Paginator):
    """Counts no further than anyone would page, so that a list of millions opens at once."""

    MOST = 10_000

    @cached_property
    def count(self) -> int:
        rows: Any = self.object_list
        return rows.order_by().values("pk")[: self.MOST].count()


class BaseAdmin(admin.ModelAdmin):
    """Writes every change to the access log, since Django's own history is not append-only."""

    paginator = CappedPaginator
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50

    def formfield_for_dbfield(self, db_field: models.Field, request: HttpRequest, **kwargs: Any) -> Any:
        if isinstance(db_field, ArrayField):
            return LinesField(str(db_field.help_text))
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def log_addition(self, request: HttpRequest, obj: Any, message: Any) -> LogEntry:
        self.log(request, obj, f"Added. {listed(self.logged_values(request, obj))}")
        return super().log_addition(request, obj, message)

    def log_change(self, request: HttpRequest, obj: Any, message: Any) -> LogEntry:
        entry = super().log_change(request, obj, message)
        values = self.logged_values(request, obj) if self.has_change_permission(request, obj) else {}
        self.log(request, obj, f"{entry.get_change_message()} {listed(values)}")
        return entry

    def log_deletions(self, request: HttpRequest, queryset: Any) -> Any:
        for obj in queryset:
            self.log(request, obj, "Deleted.")
        return super().log_deletions(request, queryset)

    def log(self, request: HttpRequest, obj: Any, what: str) -> None:
        name = f"{capfirst(self.opts.verbose_name)} {obj.pk} “{obj}”"
        change_log(f"{name}: {what}".strip(), cast(User, request.user))

    def logged_values(self, request: HttpRequest, obj: Any) -> dict[str, Any]:
        """What the form shows, less its free text, which may be a secret."""
        shown = flatten_fieldsets(self.get_fieldsets(request, obj))
        return {
            field.name: getattr(obj, field.name)
            for field in self.opts.fields
            if field.name in shown and (field.choices or isinstance(field, PLAIN_FIELDS))
        }


class ReadOnlyAdmin(BaseAdmin):
    ordering = ["-pk"]
    sortable_by = ()  # only the primary key has an index to sort by

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
