"""Calls that no certificate speaks for, and how far their audits have got."""

from django.db import models
from django.utils import timezone

from autoreview.schema.calls import MAX_ID_CHARS
from autoreview.schema.profiles import Profile, Promise


class Probation(models.Model):
    """One promise, for the calls of one profile. Its audits are the items that point to it.

    It lasts through retrains, but a new target, a new policy or a pause begins another.
    """

    profile_json = models.JSONField()
    field = models.CharField(max_length=2 * MAX_ID_CHARS + 1, blank=True)  # empty: the ordinary fields
    nulls = models.BooleanField(default=False)
    target = models.FloatField()
    policy = models.IntegerField()
    after_pause = models.BigIntegerField()  # like `ModelVersion.after_pause`
    started_at = models.DateTimeField(default=timezone.now)
    passed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["profile_json", "field", "nulls", "target", "policy", "after_pause"],
                name="probation_once",
            )
        ]

    def __str__(self) -> str:
        return f"Probation {self.pk}"

    @property
    def profile(self) -> Profile:
        return Profile.model_validate(self.profile_json)

    @property
    def promise(self) -> Promise:
        return Promise(self.field, self.nulls)
