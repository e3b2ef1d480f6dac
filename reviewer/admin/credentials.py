"""Admin pages for what other systems prove themselves with: tokens and vendors' keys."""

from typing import Any
from uuid import uuid4

from django import forms
from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from reviewer.admin.site import BaseAdmin
from reviewer.forms.keys import KeyForm
from reviewer.models import Installation, Token, VendorKey
from reviewer.services.access import via_token
from reviewer.services.accounts import tokens


class TokenForm(forms.ModelForm):
    scopes = forms.MultipleChoiceField(
        choices=Token.Scope.choices, initial=Token.USUAL_SCOPES, widget=forms.CheckboxSelectMultiple
    )
    sent_as = forms.UUIDField(initial=uuid4, required=False, widget=forms.HiddenInput)


@admin.register(Token)
class TokenAdmin(BaseAdmin):
    form = TokenForm
    list_display = ["name", "state", "number", "hint", "allowed", "created_at", "used_at", "revoked_at"]
    actions = ["revoke"]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        if obj is None:
            return ["name", "scopes", "sent_as"]
        facts = ["revoked_at", "name", "allowed"] if obj.revoked_at else ["name", "scopes"]
        return ["state", *facts, "number", "hint", "created_at", "used_at"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["state", "revoked_at", "allowed", "number", "hint", "created_at", "used_at"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request, obj) and not (obj and obj.revoked_at)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # the access log names tokens by number

    @transaction.atomic
    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        """A browser that reloads the new token's page sends its form again."""
        form = self.get_form(request)(request.POST)
        if form.is_valid() and (nonce := form.cleaned_data["sent_as"]):
            Installation.lock()  # a double click sends two at once
            if token := Token.objects.filter(nonce=nonce).first():
                advice = "Its secret cannot be shown again: if you lack it, revoke this one and add another."
                messages.warning(request, f"This token was already made. {advice}")
                return redirect("admin:reviewer_token_change", token.pk)
        return super().add_view(request, form_url, extra_context)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if change:
            obj.save(update_fields=["name", "scopes"])
        else:
            obj.nonce = form.cleaned_data["sent_as"]
            obj.secret = tokens.token_issue(obj)

    def construct_change_message(self, request: HttpRequest, form: Any, *args: Any, **kwargs: Any) -> Any:
        form.fields.pop("sent_as")  # it differs each time, and would be logged as a change
        return super().construct_change_message(request, form, *args, **kwargs)

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> HttpResponse:
        """A page of its own, since a message would put the secret in a cookie."""
        context = self.admin_site.each_context(request) | {"title": f"Token for {obj}", "secret": obj.secret}
        return TemplateResponse(request, "admin/token_created.html", context)

    def state(self, token: Token) -> str:
        return "Revoked" if token.revoked_at else "Live"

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


@admin.register(VendorKey)
class VendorKeyAdmin(BaseAdmin):
    form = KeyForm
    list_display = ["name", "vendor"]
