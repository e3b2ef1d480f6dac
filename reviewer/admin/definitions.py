"""The installation's settings."""

from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize

from reviewer.admin.forms import warn_of_suspensions
from reviewer.admin.site import BaseAdmin
from reviewer.forms.inputs import PercentField, precision_field
from reviewer.models import Installation, ModelVersion
from reviewer.models.installation import LONGEST_RETENTION_DAYS, SHORTEST_RETENTION_DAYS
from reviewer.services.intake import fields
from reviewer.services.promise import approval
from reviewer.services.retention import expiry


def _rate_field(name: str, label: str) -> PercentField:
    stored: Any = Installation._meta.get_field(name)
    return PercentField(label=label, min_value=0, max_value=100, help_text=stored.help_text)


class InstallationForm(forms.ModelForm):
    precision = precision_field(help_text=Installation._meta.get_field("precision").help_text)
    audit_rate = _rate_field("audit_rate", "Audit rate (%)")
    second_review_rate = _rate_field("second_review_rate", "Second reviews (%)")
    confirm_retention = forms.CharField(label="its confirmation", required=False, widget=forms.HiddenInput)

    def clean(self) -> dict[str, Any]:
        """A new or shorter period is saved only once its cost has been shown and accepted."""
        days, before = self.cleaned_data.get("retention_days"), self.instance.retention_days
        shortened = days and SHORTEST_RETENTION_DAYS <= days < (before or LONGEST_RETENTION_DAYS + 1)
        if shortened and self.cleaned_data.get("confirm_retention") != str(days):
            self._ask_to_confirm(cast(int, days))
        return self.cleaned_data

    def _ask_to_confirm(self, days: int) -> None:
        """The box carries the number, so that it cannot vouch for another one typed afterwards."""
        count, kept = expiry.calls_expired(days).count(), expiry.calls_overdue(days).count()
        box = self["confirm_retention"]
        box.field.widget = forms.CheckboxInput({"value": days}, check_test=lambda value: False)
        box.label = f"Erase calls after {days:,} days"
        self.data = {name: self.data[name] for name in self.data if name != "confirm_retention"}
        cost = f"This erases {count:,} call{pluralize(count)} now, and others as they come of age, for good."
        if kept:
            cost += f" {kept:,} more will go once reviewed and delivered."
        self.add_error("confirm_retention", f"{cost} Tick the box and save again.")


@admin.register(Installation)
class InstallationAdmin(BaseAdmin):
    form = InstallationForm

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:reviewer_installation_change", Installation.load().pk)

    def save_model(self, request: HttpRequest, obj: Installation, form: Any, change: bool) -> None:
        obj.save()
        if "locale" in form.changed_data:
            fields.fields_changed()
            warn_of_suspensions(request)
        if "auto_correct" in form.changed_data:  # an empty message is not shown
            messages.info(request, approval.correction_notice(ModelVersion.current()))
        if not obj.audit_rate:
            messages.warning(request, "Without audits, nothing checks the promise or certifies later models.")

    def response_change(self, request: HttpRequest, obj: Installation) -> HttpResponse:
        messages.success(request, "The settings are saved.")
        return self.changelist_view(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
