"""Daily counts behind the dashboard. They are a cache, which `services.dashboard.tallies` can rebuild."""

from django.db import models

from reviewer.models.users import ClientQuerySet


class Tally(models.Model):
    """The calls that arrived on one day, or for a reviewer, the decisions made on it."""

    class By(models.TextChoices):
        TOTAL = "total"
        FIELD = "field"
        PAYER = "payer"
        REVIEWER = "reviewer"
        AGREEMENT = "agreement"  # a reviewer's second reviews, on either side
        DELAY = "delay"  # the values that were settled about equally soon

    day = models.DateField(db_index=True)
    client = models.TextField(null=True, blank=True)  # noqa: DJ001  # null: all clients together
    by = models.CharField(max_length=10, choices=By)
    key = models.TextField(blank=True)  # the field, payer, user name or rung of delay

    calls = models.IntegerField(default=0)  # these two only in totals
    untouched_calls = models.IntegerField(default=0)
    pending = models.IntegerField(default=0)
    scored = models.IntegerField(default=0)
    auto_approved = models.IntegerField(default=0)
    waiting = models.IntegerField(default=0)
    oldest_waiting = models.DateTimeField(null=True, blank=True)
    settled = models.IntegerField(default=0)
    wrong = models.IntegerField(default=0)
    audited = models.IntegerField(default=0)
    audit_errors = models.IntegerField(default=0)
    approved_nulls = models.IntegerField(default=0)  # these three are not among `auto_approved` and `audited`
    audited_nulls = models.IntegerField(default=0)
    null_errors = models.IntegerField(default=0)
    auto_corrected = models.IntegerField(default=0)  # nor are these three
    audited_corrections = models.IntegerField(default=0)
    correction_errors = models.IntegerField(default=0)
    shadowed = models.IntegerField(default=0)  # as the audits, for what a switch of its own held in shadow
    shadow_errors = models.IntegerField(default=0)
    shadowed_nulls = models.IntegerField(default=0)
    shadow_null_errors = models.IntegerField(default=0)
    shadowed_corrections = models.IntegerField(default=0)
    shadow_correction_errors = models.IntegerField(default=0)
    reviewed = models.IntegerField(default=0)  # settled by a person

    delay_s = models.FloatField(default=0)  # these two only for delays: summed over `settled` and `reviewed`
    review_delay_s = models.FloatField(default=0)

    compared = models.IntegerField(default=0)  # with a second review
    agreed = models.IntegerField(default=0)
    changed_by_other = models.IntegerField(default=0)  # these two only for agreement
    let_through = models.IntegerField(default=0)

    decisions = models.IntegerField(default=0)  # these three only for reviewers
    timed = models.IntegerField(default=0)
    time_s = models.FloatField(default=0)

    objects = ClientQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "tallies"
        indexes = [models.Index(fields=["client", "by", "day"], name="tally_lookup")]

    def __str__(self) -> str:
        return f"{self.by} tally of {self.day}"


class TallyMark(models.Model):
    """The one row that says how far the tallies have got."""

    counted_at = models.DateTimeField()
    last_item_pk = models.BigIntegerField()
    time_zone = models.TextField()  # that of the days; when it is not the current one, all are recounted

    def __str__(self) -> str:
        return f"Counted at {self.counted_at}"


class StaleDay(models.Model):
    """A day whose tallies still count a call that has been erased."""

    day = models.DateField()

    def __str__(self) -> str:
        return f"Stale tallies of {self.day}"
