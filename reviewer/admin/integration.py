"""Admin pages for other systems: tokens, vendors' keys, webhooks and recording hosts."""

from typing import Any, cast
from urllib.parse import urlsplit

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from reviewer.admin.site import BaseAdmin, ReadOnlyAdmin
from reviewer.models import (
    Access,
    Delivery,
    DeliveryAttempt,
    RecordingCopy,
    RecordingHost,
    Token,
    User,
    VendorKey,
    Webhook,
)
from reviewer.services.access import access_log, calls_of, via_token
from reviewer.services.accounts import tokens
from reviewer.services.delivery import webhooks
from reviewer.services.intake import recordings


class TokenForm(forms.ModelForm):
    scopes = forms.MultipleChoiceField(
        choices=Token.Scope.choices, initial=Token.USUAL_SCOPES, widget=forms.CheckboxSelectMultiple
    )


@admin.register(Token)
class TokenAdmin(BaseAdmin):
    form = TokenForm
    list_display = ["name", "number", "hint", "allowed", "created_at", "used_at", "revoked_at"]
    actions = ["revoke"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # the access log names tokens by number

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if change:
            obj.save(update_fields=["name", "scopes"])
        else:
            obj.secret = tokens.token_issue(obj)

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> HttpResponse:
        """A page of its own, since a message would put the secret in a cookie."""
        context = self.admin_site.each_context(request) | {"title": f"Token for {obj}", "secret": obj.secret}
        return TemplateResponse(request, "admin/token_created.html", context)

    @admin.display(description="In the access log")
    def number(self, token: Token) -> str:
        return via_token(token)

    @admin.display(description="Scopes")
    def allowed(self, token: Token) -> str:
        return ", ".join(token.scopes)

    @admin.action(description="Revoke the selected tokens")
    def revoke(self, request: HttpRequest, queryset: QuerySet[Token]) -> None:
        for token in queryset.filter(revoked_at=None):
            self.log_change(request, token, "Revoked.")
        self.message_user(request, f"Revoked: {tokens.tokens_revoke(queryset)}.")


class KeyForm(forms.ModelForm):
    """A stored key is never shown again."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.stored_key = self.instance.key
        field = self.fields["key"]
        field.widget = forms.PasswordInput({"autocomplete": "new-password", "class": "vTextField"})
        if self.stored_key:
            field.required = False
            field.help_text = f"{field.help_text} Leave it empty to keep the stored one."

    def clean_key(self) -> str:
        return self.cleaned_data["key"] or self.stored_key


@admin.register(VendorKey)
class VendorKeyAdmin(BaseAdmin):
    form = KeyForm
    list_display = ["name", "vendor"]


@admin.register(RecordingHost)
class RecordingHostAdmin(BaseAdmin):
    form = KeyForm
    list_display = ["host", "allow_private"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["host"] if obj else []  # renaming it would send its key to another host

    def save_model(self, request: HttpRequest, obj: RecordingHost, form: Any, change: bool) -> None:
        obj.save()
        if count := recordings.copies_retry(RecordingCopy.objects.filter(host=obj.host)):
            self.message_user(request, f"Recordings from this host to be fetched: {count:,}.")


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
    list_display = ["name", "url", "active", "waiting", "failed"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["secret"] if obj else []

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

    @admin.action(description="Send the selected deliveries again")
    def replay(self, request: HttpRequest, queryset: QuerySet[Delivery]) -> None:
        self.log_rows(request, Access.Kind.EXPORT, queryset, "Had webhook deliveries sent again")
        self.message_user(request, f"To be sent again: {webhooks.deliveries_replay(queryset):,}.")
