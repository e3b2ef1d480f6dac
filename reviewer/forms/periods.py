"""The client and the days that a report covers."""

from datetime import timedelta
from typing import Any

from django import forms
from django.utils import timezone

from reviewer.models import Call, User
from reviewer.services.dashboard import rows
from reviewer.services.delivery.exports import FORMATS

DEFAULT_DAYS = 30
MAX_DAYS = 3660


class PeriodForm(forms.Form):
    client = forms.CharField(required=False)
    start = forms.DateField(label="From", required=False)
    end = forms.DateField(label="To", required=False)

    def __init__(self, *args: Any, user: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user

    def clean_client(self) -> str:
        """One that this person may not see is refused in the same words as one that does not exist."""
        name, calls = self.cleaned_data["client"], Call.objects.visible_to(self.user)
        if name and name not in self.user.clients and not calls.filter(client=name).exists():
            raise forms.ValidationError(f"None of your calls is for a client called “{name}”.")
        return name

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        end = data["end"] = data.get("end") or timezone.localdate()
        if not 2000 <= end.year <= 3000:
            raise forms.ValidationError("The period must end in a year from 2000 to 3000.")
        start = data["start"] = data.get("start") or end - timedelta(days=DEFAULT_DAYS - 1)
        if start > end:
            raise forms.ValidationError("The period ends before it starts.")
        if (end - start).days > MAX_DAYS:
            raise forms.ValidationError("A period has at most ten years.")
        return data


class RowsForm(PeriodForm):
    """One figure of the dashboard, which makes these links."""

    figure = forms.ChoiceField(choices=list(rows.TITLES.items()))
    by = forms.ChoiceField(required=False, choices=[(name, name) for name in ("field", "payer", "reviewer")])
    key = forms.CharField(required=False, strip=False)
    format = forms.ChoiceField(required=False, choices=[(name, name) for name in FORMATS])

    def clean(self) -> dict[str, Any]:
        data = super().clean()
        if data.get("by") == "reviewer" and data.get("figure") in rows.NOW | rows.VALUES:
            raise forms.ValidationError("That figure is not counted by reviewer.")
        return data
