"""Which results to export, from the page or the command."""

from datetime import date, timedelta
from typing import Any, cast

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator

from reviewer.forms.inputs import choices_of
from reviewer.models import Call, Installation, Status, User
from reviewer.services.clock import midnight
from reviewer.services.delivery import exports

STATUSES = [(value, label) for value, label in Status.choices if value != Status.UNDEFINED]
ALL = [("", "All")]


def _time_field() -> forms.DateTimeField:
    return forms.DateTimeField(required=False, input_formats=["%Y-%m-%d"])


def _day_field(label: str) -> forms.DateField:
    return forms.DateField(
        label=label,
        required=False,
        input_formats=["%Y-%m-%d"],
        widget=forms.DateInput({"type": "date"}),
        validators=[MinValueValidator(date(1900, 1, 1)), MaxValueValidator(date(2999, 12, 31))],
    )


class TimesForm(forms.Form):
    """The command's periods, which leave out their ends."""

    since = _time_field()
    before = _time_field()
    arrived_since = _time_field()
    arrived_before = _time_field()


class ExportForm(forms.Form):
    """The page's, which offers only what `user` may see. Its periods take in their last day."""

    field = forms.ChoiceField(required=False)
    payer = forms.ChoiceField(required=False)
    client = forms.ChoiceField(required=False)
    format = forms.ChoiceField(choices=[("csv", "CSV"), ("jsonl", "JSON Lines")])
    arrived_since = _day_field("Arrived from")
    arrived_until = _day_field("Arrived up to")
    since = _day_field("Decided from")
    until = _day_field("Decided up to")
    status = forms.MultipleChoiceField(choices=STATUSES, required=False, widget=forms.CheckboxSelectMultiple)
    no_history = forms.BooleanField(
        label="Leave out values that were imported already reviewed", required=False
    )

    def __init__(self, *args: Any, user: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user
        defined, calls = Installation.load().forms(), Call.objects.visible_to(user)
        lists = {name: choices_of(calls, name) for name in ("payer", "client")}
        lists["field"] = [(field_id, defined.label(field_id)) for field_id in defined.fields]
        for name, choices in lists.items():
            cast(forms.ChoiceField, self.fields[name]).choices = ALL + choices

    def clean(self) -> None:
        for prefix in ("", "arrived_"):
            first, last = (self.cleaned_data.get(prefix + end) for end in ("since", "until"))
            if first and last and last < first:
                self.add_error(f"{prefix}until", "This period ends before it begins.")
        if not self.errors and not exports.items_matching(self.filters(), self.user).exists():
            raise forms.ValidationError("No result matches all of these filters, so there is no file.")

    def filters(self) -> exports.Filters:
        given = dict(self.cleaned_data)
        for prefix in ("", "arrived_"):
            first, last = given[f"{prefix}since"], given.pop(f"{prefix}until")
            given[f"{prefix}since"] = first and midnight(first)
            given[f"{prefix}before"] = last and midnight(last + timedelta(days=1))
        return cast(exports.Filters, given)
