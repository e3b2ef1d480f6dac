"""Forms, and their fields, groups and rules."""

from collections.abc import Iterable
from copy import copy
from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import NON_FIELD_ERRORS
from django.core.validators import RegexValidator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import URLPattern, path

from autoreview.schema.errors import InputError
from autoreview.schema.forms import MAX_FIELDS_FILE_BYTES, MAX_NAME_CHARS, NAME_PATTERN, parse_form
from reviewer.admin.site import BaseAdmin
from reviewer.forms.inputs import PLAIN_NAME, precision_field
from reviewer.models import DEFAULT_FORM, Call, Field, FieldGroup, Form, FormRule, User
from reviewer.services.intake import fields
from reviewer.services.promise import approval


def warn_of_suspensions(request: HttpRequest) -> None:
    if suspended := approval.suspended_fields():
        messages.warning(
            request, f"Not approved automatically until the next retrain: {', '.join(suspended)}."
        )


def _name_field(help_text: str) -> forms.CharField:
    plain = RegexValidator(NAME_PATTERN, PLAIN_NAME)
    return forms.CharField(max_length=MAX_NAME_CHARS, validators=[plain], help_text=help_text)


class PartForm(forms.ModelForm):
    """A field, group or rule. It is refused if its form would not hold together with it."""

    class Meta:
        error_messages = {NON_FIELD_ERRORS: {"unique_together": "This name already exists in the form."}}

    def clean_form(self) -> Form:
        return cast(Form, self.cleaned_data["form"] or Form.objects.get(pk=DEFAULT_FORM))

    def _post_clean(self) -> None:
        super()._post_clean()  # type: ignore[misc]  # only this fills in the instance
        if not self.errors and (mistake := fields.mistake_after(copy(self.instance).save)):
            self.add_error(None, mistake)


class PartAdmin(BaseAdmin):
    form = PartForm
    list_filter = ["form"]

    @admin.display(description="Form", ordering="form")
    def form_name(self, part: Field | FieldGroup | FormRule) -> str:
        return part.form_id

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        own = {"required": False, "empty_label": None, "initial": DEFAULT_FORM}
        return super().formfield_for_foreignkey(db_field, request, **kwargs | own)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.save()
        if form.has_changed():
            fields.fields_changed()
            warn_of_suspensions(request)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        listed, counts, permissions, protected = super().get_deleted_objects(objs, request)
        mistake = fields.mistake_after(self.model.objects.filter(pk__in=[obj.pk for obj in objs]).delete)
        return listed, counts, permissions, [*protected, mistake] if mistake else protected

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        self.delete_queryset(request, self.model.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet) -> None:
        queryset.delete()
        fields.fields_changed()
        warn_of_suspensions(request)


class FieldForm(PartForm):
    precision = precision_field(required=False, help_text="A critical field's own target.")

    class Meta(PartForm.Meta):
        widgets = {"label": forms.TextInput, "pattern": forms.TextInput, "help": forms.Textarea({"rows": 3})}


class LoadForm(forms.Form):
    file = forms.FileField(label="Fields file", widget=forms.FileInput({"accept": ".toml"}))
    replace = forms.BooleanField(label="Replace definitions that differ from the file", required=False)


def _deletion_cost(definitions: Iterable[Field]) -> str:
    waiting, settled = fields.values_of(definitions)
    return (
        f"Until the name is defined again, {waiting:,} waiting value{pluralize(waiting)} will be neither "
        f"reviewed nor delivered, and {settled:,} settled value{pluralize(settled)} cannot be corrected. "
        "No value is erased."
    )


@admin.register(Field)
class FieldAdmin(PartAdmin):
    form = FieldForm
    list_display = ["name", "form_name", "label", "kind", "pattern", "handling"]
    search_fields = ["name", "label"]
    fieldsets = [
        (None, {"fields": ["form", "name", "label", "help"]}),
        ("How it is read", {"fields": ["kind", "triggers", "qualifiers", "choices", "pattern"]}),
        ("How it is settled", {"fields": ["critical", "precision", "optional"]}),
    ]

    @admin.display(description="Handling")
    def handling(self, field: Field) -> str:
        return ", ".join(name for name in ("critical", "optional") if getattr(field, name))

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["form", "name"] if obj else []  # stored values are tied to them

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        listed, *rest = super().get_deleted_objects(objs, request)
        return [*listed, _deletion_cost(objs)], *rest

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet) -> None:
        messages.warning(request, _deletion_cost(queryset))
        super().delete_queryset(request, queryset)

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
            except fields.Differs as error:
                form.add_error("file", f"{error} To take the file's, tick the box and choose it again.")
            except InputError as error:
                form.add_error("file", str(error))
            else:
                messages.success(request, loaded)
                warn_of_suspensions(request)
                return redirect("admin:reviewer_field_changelist")
        context = {**self.admin_site.each_context(request), "title": "Load fields from a file", "form": form}
        return render(request, "admin/reviewer/field/load.html", context)


class GroupForm(PartForm):
    name = _name_field("Define its fields first, with names that begin with this one: claims.paid.")


@admin.register(FieldGroup)
class GroupAdmin(PartAdmin):
    form = GroupForm
    list_display = ["name", "form_name", "key"]
    fields = ["form", "name", "key"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["form"] if obj else []


class RuleForm(PartForm):
    class Meta(PartForm.Meta):
        widgets = {"expression": forms.TextInput({"size": 80})}


@admin.register(FormRule)
class RuleAdmin(PartAdmin):
    form = RuleForm
    list_display = ["expression", "form_name"]
    fields = ["form", "expression"]


class NamingForm(forms.ModelForm):
    name = _name_field("As calls give it in metadata.form. Then add its fields.")

    class Meta:
        error_messages = {"name": {"unique": "A form has this name already."}}


@admin.register(Form)
class FormAdmin(BaseAdmin):
    form = NamingForm
    list_display = ["name", "holds"]
    actions = None

    @admin.display(description="Holds")
    def holds(self, form: Form) -> str:
        counts = {"field": form.fields.count(), "group": form.groups.count(), "rule": form.rules.count()}
        return ", ".join(f"{count:,} {name}{pluralize(count)}" for name, count in counts.items())

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # calls are tied to its name, which is all that it has

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj is not None and obj.pk != DEFAULT_FORM and not Call.objects.filter(form=obj).exists()
