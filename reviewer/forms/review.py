"""What the review screen sends."""

from typing import Any

from django import forms
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import QueryDict

from reviewer.models import Reason, User
from reviewer.services.review.queue import QueueFilter

REVIEWER_REASONS = [reason for reason in Reason if reason not in (Reason.NOT_ASKED, Reason.CALL_FAILED)]
MAX_NOTE_CHARS = 2000
MAX_DURATION_S = 600  # longer than this, and the reviewer was away


def key_field(**options: Any) -> forms.IntegerField:
    return forms.IntegerField(min_value=0, max_value=2**63 - 1, **options)


class PlaceForm(forms.Form):
    """Where the reviewer is: in a part of the queue, or on one item that they opened from its call."""

    field = forms.CharField(required=False, strip=False)
    payer = forms.CharField(required=False, strip=False)
    client = forms.CharField(required=False, strip=False)
    escalated = forms.BooleanField(required=False)
    item = key_field(required=False)
    single = forms.BooleanField(required=False)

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
    note = forms.CharField(required=False, max_length=2 * MAX_NOTE_CHARS)  # line ends travel as two
    insist = forms.BooleanField(required=False)

    def clean_duration_s(self) -> float | None:
        duration_s = self.cleaned_data["duration_s"]
        return duration_s and min(duration_s, MAX_DURATION_S)


class UndoForm(PlaceForm):
    decision = key_field()


class UnskipForm(PlaceForm):
    skipped = key_field(required=False)


def scope_of(data: dict[str, Any], user: User) -> QueueFilter:
    if data["escalated"] and not user.is_supervisor:
        raise PermissionDenied
    return QueueFilter(user, data["field"], data["payer"], data["client"], data["escalated"])
