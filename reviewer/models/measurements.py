"""How well each reviewed call was recognised. It holds misheard words, so it goes with its call."""

from django.db import models
from pydantic import TypeAdapter

from autoreview.schema.measures import Measure
from reviewer.models.calls import Call
from reviewer.models.outbox import Retried

MEASURES = TypeAdapter(list[Measure])


class Measurement(Retried):
    """A cache. It is used only while its `stamp` is that of the call as it now stands."""

    call = models.OneToOneField(Call, models.CASCADE, primary_key=True, related_name="+")
    stamp = models.CharField(max_length=64)
    content = models.TextField(blank=True)  # JSON

    class Meta:
        indexes = [
            models.Index(fields=["due_at"], condition=models.Q(state="waiting"), name="measurement_due")
        ]

    def __str__(self) -> str:
        return f"Measurement of call {self.pk}"

    @property
    def measures(self) -> list[Measure]:
        return MEASURES.validate_json(self.content) if self.content else []

    @staticmethod
    def encode(measures: list[Measure]) -> str:
        return MEASURES.dump_json(measures).decode()
