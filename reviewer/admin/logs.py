"""The logs, to read. They show ids and names, never a call's text or values."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest

from reviewer.admin.site import ReadOnlyAdmin
from reviewer.models import Access, Alert, Call, Decision, ErasedCall, User


def _call_pk(call_id: str) -> int | None:
    """An erased call is still found, by somebody who knows its id."""
    stored = Call.objects.filter(external_id=call_id).values_list("pk", flat=True)
    erased = ErasedCall.objects.filter(id_hash=ErasedCall.hash(call_id)).values_list("call_pk", flat=True)
    return stored.first() or erased.first()


class PersonFilter(admin.SimpleListFilter):
    title = parameter_name = "person"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(name, name) for name in User.objects.order_by("username").values_list("username", flat=True)]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if self.value() is None:
            return queryset
        # By key and not by a join, so that Postgres sees which of the indexes to take.
        user = "\0" not in str(self.value()) and User.objects.filter(username=self.value()).first()
        return queryset.filter(user=user) if user else queryset.none()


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
            pk = _call_pk(search_term)
            if not pk:  # or the empty list would read as "nobody has seen it"
                messages.warning(request, "No call has exactly this id, and none that was erased had it.")
            queryset = self.rows_about(queryset, pk) if pk else queryset.none()
        return queryset, False

    def rows_about(self, rows: QuerySet, call_pk: int) -> QuerySet:
        return rows.filter(call_id=call_pk)

    @admin.display(description="Call")
    def call_name(self, row: Any) -> str:
        return row.external_id or ("Erased" if row.call_id else "")

    @admin.display(description="By")
    def by(self, row: Decision | Access) -> str:
        return row.decider if isinstance(row, Decision) else str(row.user or row.via)


@admin.register(Decision)
class DecisionAdmin(CallLogAdmin):
    list_display = ["created_at", "call_name", "field", "action", "status", "by"]
    list_filter = [PersonFilter]


@admin.register(Access)
class AccessAdmin(CallLogAdmin):
    list_display = ["created_at", "kind", "by", "call_name", "count", "what"]
    list_filter = ["kind", PersonFilter]
    search_help_text = "A call's whole id. Finds the searches, exports and imports that held it too."

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).defer("calls")

    def rows_about(self, rows: QuerySet, call_pk: int) -> QuerySet:
        # Named by key, or Postgres would walk the whole log from its end in search of the first page.
        about = Access.objects.filter(Q(call_id=call_pk) | Q(calls__holds=call_pk))
        return rows.filter(pk__in=list(about.values_list("pk", flat=True)))

    @admin.display(description="Detail")
    def what(self, row: Access) -> str:
        return " · ".join(filter(None, [row.via if row.user_id else "", row.detail]))


@admin.register(Alert)
class AlertAdmin(ReadOnlyAdmin):
    list_display = ["raised_at", "kind", "message", "resolved_at"]
    list_display_links = None
    list_filter = ["kind"]
