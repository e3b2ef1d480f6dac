"""What all the admin pages share."""

from functools import cached_property
from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin  # noqa: F401  # registers Group, which we then remove
from django.contrib.auth.models import Group
from django.contrib.postgres.fields import ArrayField
from django.core.paginator import Paginator
from django.db import models
from django.http import HttpRequest

from reviewer.widgets import LinesField

admin.site.site_header = admin.site.site_title = "Auto Review"
admin.site.index_title = "Admin"
admin.site.unregister(Group)  # roles take the place of Django's permissions


class CappedPaginator(Paginator):
    """Counts no further than anyone would page, so that a list of millions opens at once."""

    MOST = 10_000

    @cached_property
    def count(self) -> int:
        rows: Any = self.object_list
        return rows.order_by().values("pk")[: self.MOST].count()


class BaseAdmin(admin.ModelAdmin):
    paginator = CappedPaginator
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50

    def formfield_for_dbfield(self, db_field: models.Field, request: HttpRequest, **kwargs: Any) -> Any:
        if isinstance(db_field, ArrayField):
            return LinesField(str(db_field.help_text))
        return super().formfield_for_dbfield(db_field, request, **kwargs)


class ReadOnlyAdmin(BaseAdmin):
    ordering = ["-pk"]
    sortable_by = ()  # only the primary key has an index to sort by

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
