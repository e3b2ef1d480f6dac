"""The field definitions that the set-up guide drafts, for an admin to correct."""

from collections.abc import Mapping
from typing import Any

import pydantic
from django import forms

from autoreview.schema.calls import MAX_ID_CHARS
from autoreview.schema.errors import describe
from autoreview.schema.forms import DEFAULT_FORM, MAX_NAME_CHARS, NAME_PATTERN, FieldDefinition
from reviewer.forms.inputs import LinesField
from reviewer.models.forms import kind_choices
from reviewer.services.supervision.drafts import Draft

MAX_DRAFTS = 100  # at a time; Django refuses a form of more than 1,000 inputs


class DraftForm(forms.Form):
    use = forms.BooleanField(required=False)
    form = forms.RegexField(NAME_PATTERN, max_length=MAX_NAME_CHARS, required=False, widget=forms.HiddenInput)
    name = forms.CharField(max_length=MAX_ID_CHARS, strip=False, widget=forms.HiddenInput)
    in_group = forms.BooleanField(required=False, widget=forms.HiddenInput)
    is_key = forms.BooleanField(required=False)
    label = forms.CharField(max_length=200, required=False)
    kind = forms.ChoiceField(choices=kind_choices)
    triggers = LinesField(rows=2)
    choices = LinesField(rows=2)

    @staticmethod
    def initial_for(draft: Draft) -> dict[str, Any]:
        place = {"form": draft.form, "name": draft.name, "in_group": "on" if draft.in_group else ""}
        return place | draft.definition.model_dump(mode="json")

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if data.get("use") and not self.errors:
            form = data["form"] or DEFAULT_FORM
            data["draft"] = Draft(form, data["name"], _definition(data), data["in_group"], data["is_key"])
        return data


def _definition(data: Mapping[str, Any]) -> FieldDefinition:
    choices = data["choices"] if data["kind"] == "choice" else ()
    try:
        return FieldDefinition(
            kind=data["kind"], label=data["label"], triggers=data["triggers"], choices=choices
        )
    except pydantic.ValidationError as error:
        raise forms.ValidationError(describe(error)) from None


Drafts = forms.formset_factory(DraftForm, extra=0, max_num=MAX_DRAFTS, absolute_max=MAX_DRAFTS)
