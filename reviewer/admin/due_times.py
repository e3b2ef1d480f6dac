"""Each client's default due time."""

from typing import Any

from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest

from reviewer.admin.site import BaseAdmin
from reviewer.models import Call, DueTime
from reviewer.services.intake.due_times import due_times_changed


@admin.register(DueTime)
class DueTimeAdmin(BaseAdmin):
    list_display = ["applies_to", "hours"]
    ordering = ["client"]

    @admin.display(description="Client")
    def applies_to(self, row: DueTime) -> str:
        return str(row)

    def save_model(self, request: HttpRequest, obj: DueTime, form: Any, change: bool) -> None:
        obj.save()
        due_times_changed()
        if obj.client and not Call.objects.filter(client=obj.client).exists():
            messages.warning(request, f"No call so far is for “{obj.client}”. Spelling and case must match.")

    def delete_model(self, request: HttpRequest, obj: DueTime) -> None:
        self.delete_queryset(request, DueTime.objects.filter(pk=obj.pk))

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[DueTime]) -> None:
        queryset.delete()
        due_times_changed()
