"""Setting a switch, and sending approved values back."""

from typing import Any

from django import forms
from django.db.models import QuerySet

from autoreview.schema.forms import MAX_FIELD_ID_CHARS
from reviewer.models import Field, Item, Mode, SwitchScope, Tally, User
from reviewer.models.forms import FIELD_ID
from reviewer.services.promise import audits


class FieldNamingForm(forms.Form):
    def __init__(self, data: Any, user: User) -> None:
        super().__init__(data)
        self.user = user

    def check_field(self, name: str) -> None:
        """A field whose definition was deleted may still have values."""
        counted = Tally.objects.visible_to(self.user).filter(by=Tally.By.FIELD, key=name)
        if not (Field.objects.alias(key=FIELD_ID).filter(key=name).exists() or counted.exists()):
            raise forms.ValidationError(f"No field is named “{name}”. Choose one from the list.")


class SwitchForm(FieldNamingForm):
    scope = forms.ChoiceField(choices=SwitchScope.choices)
    key = forms.CharField(label="Name", max_length=MAX_FIELD_ID_CHARS, required=False)
    field = forms.CharField(
        max_length=MAX_FIELD_ID_CHARS, required=False
    )  # the key, where it was picked from the list
    mode = forms.ChoiceField(choices=Mode.choices)

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if data.get("scope") == SwitchScope.FIELD:
            data["key"] = data.get("field") or data.get("key")
        if data.get("scope") == SwitchScope.ALL:
            data["key"] = ""
        elif not data.get("key"):
            raise forms.ValidationError("Name the field, payer or client.")
        elif (
            data.get("scope") == SwitchScope.FIELD and data.get("mode") != Mode.ON
        ):  # any switch can be lifted
            self.check_field(data["key"])
        return data


class SendBackForm(FieldNamingForm):
    since = forms.DateTimeField(
        label="Auto-approved since", widget=forms.DateTimeInput({"type": "datetime-local"})
    )
    field = forms.CharField(required=False)
    payer = forms.CharField(required=False)
    client = forms.CharField(required=False)

    def clean_field(self) -> str:
        if name := self.cleaned_data["field"]:
            self.check_field(name)
        return name

    def items(self) -> QuerySet[Item]:
        return audits.approved_since(user=self.user, **self.cleaned_data)
