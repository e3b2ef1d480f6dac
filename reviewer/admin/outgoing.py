"""Admin pages for the systems that we call: webhooks and recording hosts."""

from typing import Any, cast
from urllib.parse import urlsplit

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.formats import localize

from reviewer.admin.site import BaseAdmin, ReadOnlyAdmin
from reviewer.forms.keys import OptionalKeyForm
from reviewer.forms.webhooks import WebhookForm
from reviewer.models import Access, Delivery, DeliveryAttempt, RecordingCopy, RecordingHost, User, Webhook
from reviewer.services.access import access_log, calls_of
from reviewer.services.delivery import webhooks
from reviewer.services.intake import recordings


@admin.register(RecordingHost)
class RecordingHostAdmin(BaseAdmin):
    form = OptionalKeyForm
    list_display = ["host", "has_key", "allow_private"]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ["host", "header", "key", *(["remove_key"] if obj and obj.key else []), "allow_private"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["host"] if obj else []  # renaming it would send its key to another host

    def save_model(self, request: HttpRequest, obj: RecordingHost, form: Any, change: bool) -> None:
        obj.save()
        if count := recordings.copies_retry(recordings.copies_through(obj.host)):
            self.message_user(request, f"Recordings from this host to be fetched: {count:,}.")

    @admin.display(description="Key")
    def has_key(self, host: RecordingHost) -> str:
        return "Stored" if host.key else "None"


class RetriedAdmin(ReadOnlyAdmin):
    search_fields = ["call__external_id__exact"]
    search_help_text = "A call's whole id"

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> Any:
        call_id = search_term.strip()
        return queryset.filter(call__external_id=call_id) if call_id else queryset, False

    def log_rows(self, request: HttpRequest, kind: Access.Kind, rows: QuerySet, detail: str) -> None:
        access_log(kind, user=cast(User, request.user), detail=detail, **calls_of(rows))

    @admin.display(description="Next attempt")
    def next_attempt(self, row: Delivery | RecordingCopy) -> Any:
        return row.due_at if row.state == row.State.WAITING else None


@admin.register(RecordingCopy)
class RecordingCopyAdmin(RetriedAdmin):
    list_display = ["created_at", "call", "host", "state", "attempts", "outcome", "next_attempt"]
    list_display_links = None
    list_filter = ["state"]
    actions = ["retry"]

    @admin.action(description="Try the selected recordings again")
    def retry(self, request: HttpRequest, queryset: QuerySet[RecordingCopy]) -> None:
        self.log_rows(request, Access.Kind.CHANGE, queryset, "Had recordings fetched again")
        self.message_user(request, f"To be fetched: {recordings.copies_retry(queryset):,}.")


@admin.register(Webhook)
class WebhookAdmin(BaseAdmin):
    form = WebhookForm
    list_display = ["name", "url", "state", "waiting", "failed"]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        settings = ["name", "url", "clients", "new_clients", "allow_private", "active"]
        return settings + self.get_readonly_fields(request, obj)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["state", "secret"] if obj else []

    def save_model(self, request: HttpRequest, obj: Webhook, form: Any, change: bool) -> None:
        obj.save()
        if obj.active and {"url", "allow_private", "active"} & set(form.changed_data):
            webhooks.webhook_resume(obj)

    def state(self, webhook: Webhook) -> str:
        if not webhook.active:
            return f"Off: it answered 410 on {_shown(webhook.gone_at)}" if webhook.gone_at else "Off"
        resting = webhook.resting_until > timezone.now()
        return f"Resting until {_shown(webhook.resting_until)}" if resting else "On"

    def logged_values(self, request: HttpRequest, obj: Any) -> dict[str, Any]:
        """The host alone, since the rest of an address may hold a key."""
        return {"host": urlsplit(obj.url).netloc, **super().logged_values(request, obj)}

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django would list every delivery, and then refuse, since they cannot be deleted one by one."""
        return [f"{webhook}, with its deliveries" for webhook in objs], {"webhooks": len(objs)}, set(), []

    def waiting(self, webhook: Webhook) -> int:
        return webhook.deliveries.filter(state=Delivery.State.WAITING).count()

    def failed(self, webhook: Webhook) -> int:
        return webhook.deliveries.filter(state=Delivery.State.FAILED).count()


class AttemptInline(admin.TabularInline):
    model = DeliveryAttempt


@admin.register(Delivery)
class DeliveryAdmin(RetriedAdmin):
    """The body is not shown: it holds values, and looking at those is logged."""

    list_display = ["created_at", "webhook", "event", "call", "state", "attempts", "outcome", "next_attempt"]
    list_filter = ["state", "webhook"]
    exclude = ["body"]
    inlines = [AttemptInline]
    actions = ["replay"]

    @admin.display(description="Next attempt")
    def next_attempt(self, row: Any) -> Any:
        if not (due_at := super().next_attempt(row)):
            return None
        return max(due_at, row.webhook.resting_until) if row.webhook.active else "When the webhook is on"

    @admin.action(description="Send the selected deliveries again")
    def replay(self, request: HttpRequest, queryset: QuerySet[Delivery]) -> None:
        self.log_rows(request, Access.Kind.EXPORT, queryset, "Had webhook deliveries sent again")
        held = queryset.filter(webhook__active=False)
        names = sorted(set(held.values_list("webhook__name", flat=True).order_by().distinct()))
        held_count = held.count()  # now, since the list's filter may stop matching them
        if count := webhooks.deliveries_replay(queryset) - held_count:
            self.message_user(request, f"To be sent again: {count:,}.")
        if held_count:
            messages.warning(request, f"Held until you turn on {', '.join(names)}: {held_count:,}.")


def _shown(moment: Any) -> str:
    return str(localize(timezone.localtime(moment)))
