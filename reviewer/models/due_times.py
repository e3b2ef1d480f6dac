"""How soon each client's calls are due, where the sender does not say."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from autoreview.schema.calls import MAX_ID_CHARS

FEWEST_HOURS, MOST_HOURS = 0.01, 24 * 365


class DueTime(models.Model):
    client = models.CharField(
        max_length=MAX_ID_CHARS,
        unique=True,
        blank=True,
        help_text="Its exact name. Leave it empty for all calls that no other due time covers.",
    )
    hours = models.FloatField(
        "due within (hours)",
        validators=[MinValueValidator(FEWEST_HOURS), MaxValueValidator(MOST_HOURS)],
        help_text="From a call's arrival, nights and weekends included. A call's own due time comes first.",
    )

    def __str__(self) -> str:
        return self.client or "All other calls"
