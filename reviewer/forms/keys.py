"""Forms for keys that are stored whole."""

from typing import Any

from django import forms


class KeyForm(forms.ModelForm):
    """A stored key is never shown again."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.stored_key = self.instance.key
        self.initial["key"] = ""  # or keeping it would be logged as a change
        field = self.fields["key"]
        field.widget = forms.PasswordInput({"autocomplete": "new-password", "class": "vTextField"})
        if self.stored_key:
            field.required = False
            field.help_text = f"{field.help_text} Leave it empty to keep the stored one."

    def clean_key(self) -> str:
        return self.cleaned_data["key"] or self.stored_key


class OptionalKeyForm(KeyForm):
    remove_key = forms.BooleanField(label="Remove the stored key", required=False)

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.get("remove_key"):
            if "key" in self.changed_data:
                self.add_error("remove_key", "Give a new key or remove the stored one, not both.")
            self.cleaned_data["key"] = ""
        super().clean()
        return self.cleaned_data
