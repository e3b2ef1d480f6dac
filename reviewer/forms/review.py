"""What the review screen sends."""

from typing import Any

from django import forms
from django.core.exceptions import BadRequest, PermissionDenied, ValidationError
from django.http import QueryDict

from autoreview.schema.calls import MAX_VALUE_CHARS
from reviewer.models import Reason, User
from reviewer.services.review.queue import QueueFilter

REVIEWER_REASONS = [reason for reason in Reason if reason not in (Reason.NOT_ASKED, Reason.CALL_FAILED)]
MAX_NOTE_CHARS = 2000
MAX_DURATION_S = 600  # longer than this, and the reviewer was away
MAX_CALLS_IN_HAND = 20


def key_field(**options: Any) -> forms.IntegerField:
    return forms.IntegerField(min_value=0, max_value=2**63 - 1, **options)


class KeysField(forms.Field):
    widget = forms.MultipleHiddenInput

    def clean(self, value: list[str]) -> list[int]:
        if len(value) > MAX_CALLS_IN_HAND:
            raise ValidationError("Too many calls.")
        return [key_field().clean(each) for each in value]


class PlaceForm(forms.Form):
    """Where the reviewer is: in a part of the queue, or on one item that they opened from its call."""

    field = forms.CharField(required=False, strip=False)
    payer = forms.CharField(required=False, strip=False)
    client = forms.CharField(required=False, strip=False)
    escalated = forms.BooleanField(required=False)
    item = key_field(required=False)
    single = forms.BooleanField(required=False)
    stamp = key_field(required=False)  # of the call as the page knows it

    @classmethod
    def read(cls, data: QueryDict) -> dict[str, Any]:
        """People never type these, so a fault in them is a bad request rather than something to explain."""
        form = cls(data)
        if not form.is_valid():
            raise BadRequest
        return form.cleaned_data


class DecisionForm(PlaceForm):
    item = key_field()
    version = key_field()
    duration_s = forms.FloatField(required=False, min_value=0)
    reason = forms.ChoiceField(required=False, choices=[(reason, reason) for reason in REVIEWER_REASONS])
    note = forms.CharField(required=False, max_length=2 * MAX_NOTE_CHARS)  # line ends may travel as two

    def clean_duration_s(self) -> float | None:
        duration_s = self.cleaned_data["duration_s"]
        return duration_s and min(duration_s, MAX_DURATION_S)


class UndoForm(PlaceForm):
    decision = key_field()


class WordsForm(PlaceForm):
    item = key_field()
    words = forms.CharField(max_length=MAX_VALUE_CHARS)


class RowForm(PlaceForm):
    call = key_field()
    group = forms.CharField()
    key = forms.CharField(required=False, max_length=MAX_VALUE_CHARS)
    rows = key_field()  # how many the page shows, so that a request sent twice adds one


class AddedRowForm(PlaceForm):
    item = key_field()  # any of its values


class NextForm(PlaceForm):
    ahead = forms.BooleanField(required=False)
    besides = KeysField()


class HoldForm(PlaceForm):
    """Calls: the one on screen, those that the page will turn to, and those that it has done with."""

    call = key_field(required=False)
    keep = KeysField()
    ahead = KeysField()
    leave = KeysField()
    second = KeysField()  # those among them that it has for a second review


def scope_of(data: dict[str, Any], user: User) -> QueueFilter:
    if data["escalated"] and not user.is_supervisor:
        raise PermissionDenied
    return QueueFilter(user, data["field"], data["payer"], data["client"], data["escalated"])
