"""The field definitions that the set-up guide drafts, for an admin to correct."""

from typing import Any

import pydantic
from django import forms

from autoreview.schema.calls import MAX_ID_CHARS
from autoreview.schema.errors import describe
from autoreview.schema.forms import FieldDefinition
from reviewer.forms.inputs import LinesField
from reviewer.models.forms import kind_choices

MAX_DRAFTS = 150  # at a time; Django refuses a form of more than 1,000 inputs


class DraftForm(forms.Form):
    use = forms.BooleanField(required=False)
    name = forms.CharField(max_length=MAX_ID_CHARS, strip=False, widget=forms.HiddenInput)
    kind = forms.ChoiceField(choices=kind_choices)
    triggers = LinesField(rows=2)
    choices = LinesField(rows=2)

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if data.get("use") and not self.errors:
            choices = data["choices"] if data["kind"] == "choice" else ()
            try:
                definition = FieldDefinition(kind=data["kind"], triggers=data["triggers"], choices=choices)
            except pydantic.ValidationError as error:
                raise forms.ValidationError(describe(error)) from None
            data["definition"] = definition
        return data


Drafts = forms.formset_factory(DraftForm, extra=0, max_num=MAX_DRAFTS, absolute_max=MAX_DRAFTS)
