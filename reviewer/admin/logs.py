"""The logs, to read. They show ids and names, never a call's text or values."""

from typing import Any

from django.contrib import admin
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest

from reviewer.admin.site import ReadOnlyAdmin
from reviewer.models import Access, Alert, Call, Decision


class CallLogAdmin(ReadOnlyAdmin):
    """Its rows outlive their calls, so a join would hide those of an erased call."""

    list_display_links = None
    search_fields = ["call__external_id__exact"]
    search_help_text = "A call's whole id"
    exclude = ["call", "item"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        call_id = Call.objects.filter(pk=OuterRef("call_id")).values("external_id")
        return super().get_queryset(request).annotate(external_id=Subquery(call_id)).prefetch_related("user")

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> Any:
        if search_term := search_term.strip():
            call = Call.objects.filter(external_id=search_term).first()
            queryset = queryset.filter(call=call) if call else queryset.none()
        return queryset, False

    @admin.display(description="Call")
    def call_name(self, row: Any) -> str:
        return row.external_id or ("Erased" if row.call_id else "")

    @admin.display(description="By")
    def by(self, row: Decision | Access) -> str:
        return row.decider if isinstance(row, Decision) else str(row.user or row.via)


@admin.register(Decision)
class DecisionAdmin(CallLogAdmin):
    list_display = ["created_at", "call_name", "field", "action", "status", "by"]


@admin.register(Access)
class AccessAdmin(CallLogAdmin):
    list_display = ["created_at", "kind", "call_name", "count", "by"]
    list_filter = ["kind"]


@admin.register(Alert)
class AlertAdmin(ReadOnlyAdmin):
    list_display = ["raised_at", "kind", "message", "resolved_at"]
    list_display_links = None
    list_filter = ["kind"]
