"""The client and the days that a report covers."""

from datetime import timedelta
from typing import Any

from django import forms
from django.utils import timezone

DEFAULT_DAYS = 30
MAX_DAYS = 3660


class PeriodForm(forms.Form):
    client = forms.CharField(required=False)
    start = forms.DateField(label="From", required=False)
    end = forms.DateField(label="To", required=False)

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
