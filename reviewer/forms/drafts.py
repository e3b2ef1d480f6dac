"""The field definitions that the set-up guide drafts, for an admin to correct."""

import re
from collections.abc import Container, Mapping
from typing import Any

from django import forms

from autoreview.schema.calls import MAX_ID_CHARS
from autoreview.schema.forms import DEFAULT_FORM, MAX_NAME_CHARS, NAME_PATTERN, FieldDefinition, field_id
from reviewer.forms.inputs import PLAIN_NAME, LinesField
from reviewer.models.forms import FIELD_ID, Field, checked_definition, kind_choices
from reviewer.services.supervision.drafts import Draft

MAX_DRAFTS = 100  # at a time; Django refuses a form of more than 1,000 inputs


class DraftForm(forms.Form):
    use = forms.BooleanField(required=False)
    form = forms.RegexField(NAME_PATTERN, max_length=MAX_NAME_CHARS, required=False, widget=forms.HiddenInput)
    name = forms.CharField(max_length=MAX_ID_CHARS, strip=False, required=False)
    is_guess = forms.BooleanField(required=False, widget=forms.HiddenInput)  # no call has the name yet
    in_group = forms.BooleanField(required=False, widget=forms.HiddenInput)
    is_key = forms.BooleanField(required=False)
    label = forms.CharField(max_length=200, required=False)
    kind = forms.ChoiceField(choices=kind_choices)
    triggers = LinesField(rows=2)
    choices = LinesField(rows=2)

    @staticmethod
    def initial_for(draft: Draft, declined: Container[str]) -> dict[str, Any]:
        """Without values from the bot, the drafts are all of its questions, and few will be wanted."""
        place = {"form": draft.form, "name": draft.name, "in_group": "on" if draft.in_group else ""}
        use = draft.is_sent and field_id(draft.form, draft.name) not in declined
        choice = {"use": use, "is_guess": "" if draft.is_sent else "on"}
        return place | choice | draft.definition.model_dump(mode="json")

    @property
    def field_id(self) -> str:
        name = self["name"].value() or ""
        return field_id(
            self["form"].value() or DEFAULT_FORM, name.strip() if self["is_guess"].value() else name
        )

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if data.get("use") and not self.errors:
            form, name = data["form"] or DEFAULT_FORM, self._name()
            data["draft"] = Draft(form, name, _definition(data), data["in_group"], data["is_key"])
        return data

    def _name(self) -> str:
        """One that the bot sends must stay exactly as it is."""
        name, is_guess = self.cleaned_data["name"], self.cleaned_data["is_guess"]
        if not name or (is_guess and not re.fullmatch(NAME_PATTERN, name.strip())):
            raise forms.ValidationError({"name": PLAIN_NAME})
        if is_guess and Field.objects.alias(key=FIELD_ID).filter(key=self.field_id).exists():
            raise forms.ValidationError({"name": "A field has this name already."})
        return name.strip() if is_guess else name


def _definition(data: Mapping[str, Any]) -> FieldDefinition:
    choices = data["choices"] if data["kind"] == "choice" else ()
    return checked_definition(
        kind=data["kind"], label=data["label"], triggers=data["triggers"], choices=choices
    )


class DraftSet(forms.BaseFormSet):
    def clean(self) -> None:
        ticked = [form for form in self.forms if "draft" in getattr(form, "cleaned_data", {})]
        for form in ticked:
            if any(other is not form and other.field_id == form.field_id for other in ticked):
                form.add_error("name", "Two ticked fields have this name.")

    @property
    def chosen(self) -> list[Draft]:
        """Those that are ticked and have no mistake."""
        return [
            form.cleaned_data["draft"] for form in self if form.is_valid() and "draft" in form.cleaned_data
        ]

    @property
    def declined(self) -> list[str]:
        """The ids of the fields that the bot sends, and that are not ticked."""
        return [form.field_id for form in self if not (form["use"].value() or form["is_guess"].value())]


Drafts = forms.formset_factory(DraftForm, DraftSet, extra=0, max_num=MAX_DRAFTS, absolute_max=MAX_DRAFTS)
