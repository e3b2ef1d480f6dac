"""What the speech model made of each recording. It holds the speaker's words, so it goes with its call."""

from django.db import models
from pydantic import TypeAdapter

from autoreview.schema.hearings import Hearings
from reviewer.models.calls import Call
from reviewer.models.outbox import Retried

HEARINGS = TypeAdapter(Hearings)


class Hearing(Retried):
    call = models.OneToOneField(Call, models.CASCADE, primary_key=True, related_name="hearing")
    turns_hash = models.CharField(max_length=64, blank=True)  # a revision may bring other turns and times
    content = models.TextField(blank=True)  # JSON
    holding = models.BooleanField(default=False)  # values that would be settled wait for it
    late = models.BooleanField(default=False)  # values that it reopens had been judged without it

    class Meta:
        indexes = [
            models.Index(fields=["due_at"], condition=models.Q(state="waiting"), name="hearing_due"),
            models.Index(fields=["created_at"], condition=models.Q(holding=True), name="hearing_holding"),
        ]

    def __str__(self) -> str:
        return f"Hearing of call {self.pk}"

    @property
    def found(self) -> Hearings:
        return HEARINGS.validate_json(self.content) if self.content else Hearings()

    @staticmethod
    def encode(found: Hearings) -> str:
        return HEARINGS.dump_json(found).decode()
