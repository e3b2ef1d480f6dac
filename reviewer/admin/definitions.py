"""Field definitions and the installation's settings."""

from collections.abc import Iterable
from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import URLPattern, path

from autoreview.schema.errors import InputError
from autoreview.schema.forms import MAX_FIELDS_FILE_BYTES, parse_form
from reviewer.admin.site import BaseAdmin
from reviewer.forms.inputs import PercentField, precision_field
from reviewer.models import Field, Installation, User
from reviewer.models.installation import LONGEST_RETENTION_DAYS, SHORTEST_RETENTION_DAYS
from reviewer.services.intake import fields
from reviewer.services.promise import approval
from reviewer.services.retention import expiry


def _warn_of_suspensions(request: HttpRequest) -> None:
    if suspended := approval.suspended_fields():
        messages.warning(
            request, f"Not approved automatically until the next retrain: {', '.join(suspended)}."
        )


def _deletion_cost(definitions: Iterable[Field]) -> str:
    waiting, settled = fields.values_of(definitions)
    return (
        f"Until the name is defined again, {waiting:,} waiting value{pluralize(waiting)} will be neither "
        f"reviewed nor delivered, and {settled:,} settled value{pluralize(settled)} cannot be corrected. "
        "No value is erased."
    )


class FieldForm(forms.ModelForm):
    precision = precision_field(required=False, help_text="A critical field's own target.")

    class Meta:
        widgets = {"label": forms.TextInput, "pattern": forms.TextInput, "help": forms.Textarea({"rows": 3})}


class LoadForm(forms.Form):
    file = forms.FileField(label="Fields file", widget=forms.FileInput({"accept": ".toml"}))
    replace = forms.BooleanField(label="Replace definitions that differ from the file", required=False)


@admin.register(Field)
class FieldAdmin(BaseAdmin):
    form = FieldForm
    list_display = ["name", "kind", "asked_by", "pattern", "handling"]
    search_fields = ["name", "label"]
    fieldsets = [
        (None, {"fields": ["name", "label", "help"]}),
        ("How it is read", {"fields": ["kind", "triggers", "qualifiers", "choices", "pattern"]}),
        ("How it is settled", {"fields": ["critical", "precision", "optional"]}),
    ]

    @admin.display(description="Triggers")
    def asked_by(self, field: Field) -> str:
        return " · ".join(field.triggers)

    @admin.display(description="Handling")
    def handling(self, field: Field) -> str:
        return ", ".join(name for name in ("critical", "optional") if getattr(field, name))

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["name"] if obj else []  # stored values are tied to it

    def save_model(self, request: HttpRequest, obj: Field, form: Any, change: bool) -> None:
        obj.save()
        if form.has_changed():
            fields.fields_changed()
            _warn_of_suspensions(request)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        listed, *rest = super().get_deleted_objects(objs, request)
        return [*listed, _deletion_cost(objs)], *rest

    def delete_model(self, request: HttpRequest, obj: Field) -> None:
        self.delete_queryset(request, Field.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet) -> None:
        messages.warning(request, _deletion_cost(queryset))
        queryset.delete()
        fields.fields_changed()
        _warn_of_suspensions(request)

    def get_urls(self) -> list[URLPattern]:
        load = path("load/", self.admin_site.admin_view(self.load_view), name="reviewer_field_load")
        return [load, *super().get_urls()]

    def load_view(self, request: HttpRequest) -> HttpResponse:
        form = LoadForm(request.POST, request.FILES) if request.method == "POST" else LoadForm()
        if form.is_valid():
            file = form.cleaned_data["file"]
            try:
                definitions = parse_form(file.read(MAX_FIELDS_FILE_BYTES + 1), file.name)
                loaded = fields.fields_load(
                    definitions, replace=form.cleaned_data["replace"], user=cast(User, request.user)
                )
            except InputError as error:
                form.add_error("file", str(error))
            else:
                messages.success(request, str(loaded))
                _warn_of_suspensions(request)
                return redirect("admin:reviewer_field_changelist")
        context = {**self.admin_site.each_context(request), "title": "Load fields from a file", "form": form}
        return render(request, "admin/reviewer/field/load.html", context)


class InstallationForm(forms.ModelForm):
    precision = precision_field(help_text=Installation._meta.get_field("precision").help_text)
    audit_rate = PercentField(
        label="Audit rate (%)",
        min_value=0,
        max_value=100,
        help_text=Installation._meta.get_field("audit_rate").help_text,
    )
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
            _warn_of_suspensions(request)
        if not obj.audit_rate:
            messages.warning(request, "Without audits, nothing checks the promise or certifies later models.")

    def response_change(self, request: HttpRequest, obj: Installation) -> HttpResponse:
        messages.success(request, "The settings are saved.")
        return self.changelist_view(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
