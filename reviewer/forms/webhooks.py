"""A webhook's settings."""

from typing import Any

from django import forms

from reviewer.forms.inputs import LinesField, choices_of
from reviewer.models import Call


class WebhookForm(forms.ModelForm):
    clients = forms.MultipleChoiceField(
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Send only these clients' results. Name none for all.",
    )
    new_clients = LinesField("Clients that have had no call yet, spelled as their calls will be.", rows=2)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.known = choices_of(Call.objects.all(), "client", also=self.instance.clients)
        self.fields["clients"].choices = self.known  # type: ignore[attr-defined]

    def clean_new_clients(self) -> list[str]:
        known = dict(self.known)
        spellings = {name.casefold(): name for name in known}
        for name in self.cleaned_data["new_clients"]:
            if name not in known and name.casefold() in spellings:
                raise forms.ValidationError(f"Calls spell it “{spellings[name.casefold()]}”. Tick it above.")
        return self.cleaned_data["new_clients"]

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        given["clients"] = list(dict.fromkeys(given.get("clients", []) + given.get("new_clients", [])))
        super().clean()
        return given
