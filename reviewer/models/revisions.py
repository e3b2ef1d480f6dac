"""The revisions of a call that a later one has replaced. They are deleted with the call."""

from django.db import models
from pydantic_core import from_json

from autoreview.schema.calls import Call as EngineCall
from autoreview.schema.calls import FieldValue
from reviewer.models.calls import Call


class EarlierRevision(models.Model):
    """Kept to know it when it is sent again, and to certify on what was first scored."""

    call = models.ForeignKey(Call, models.CASCADE, related_name="earlier_revisions", db_index=False)
    number = models.PositiveIntegerField()
    content = models.TextField()  # the call as JSON, without gold values
    first_scored = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["call", "number"], name="revision_once_per_call")]

    def __str__(self) -> str:
        return f"Revision {self.number} of call {self.call_id}"

    @property
    def sent(self) -> EngineCall:
        """Its fields and metadata pass unchecked, since additions may have taken them past a limit."""
        given = from_json(self.content)
        fields = {name: FieldValue(**field) for name, field in given.pop("fields").items()}
        unchecked = {"fields": fields, "metadata": given.pop("metadata")}
        return EngineCall.model_validate(given).model_copy(update=unchecked)
