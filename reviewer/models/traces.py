"""Where things of a call lie outside its own rows, so that erasure can follow them."""

from django.db import models

from reviewer.models.calls import Call


class Recollection(models.Model):
    """A suggestion that came from another call's gold value. It may stay only while such a call does."""

    call = models.ForeignKey(Call, models.CASCADE, related_name="+", db_index=False)
    field = models.TextField()
    suggestion = models.TextField()
    gold = models.TextField()
    source = models.ForeignKey(Call, models.SET_NULL, related_name="+", null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["call", "field", "suggestion"], name="recalled_once")]

    def __str__(self) -> str:
        return f"Recollection {self.pk}"


class RecordingPlace(models.Model):
    """The one folder or bucket that holds this database's recordings. Backups leave it out."""

    key = models.TextField()
    name = models.TextField()  # for people
    is_trial = models.BooleanField(default=False)  # another installation may have recordings of these names

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="recording_place_is_single")]

    def __str__(self) -> str:
        return self.name
