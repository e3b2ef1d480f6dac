"""What holds approval back, and what supervisors are told."""

from django.db import models
from django.utils import timezone

from autoreview.schema.calls import MAX_ID_CHARS
from autoreview.schema.forms import MAX_FIELD_ID_CHARS
from autoreview.schema.profiles import Promise
from reviewer.models.users import User
from reviewer.models.versions import ModelVersion


class Mode(models.TextChoices):
    """From the freest to the strictest. Where several switches apply, the strictest wins."""

    ON = "on"
    SHADOW = "shadow"  # decide and record, but review anyway
    OFF = "off"


class SwitchScope(models.TextChoices):
    ALL = "all", "Everything"
    FIELD = "field"
    PAYER = "payer"
    CLIENT = "client"

    @property
    def column(self) -> str:
        """The one of `Item` that a switch's key is compared with."""
        return "field_id" if self is SwitchScope.FIELD else self.value


class Switch(models.Model):
    """One setting of a switch. It stands until `ended_at`, and then remains as history."""

    scope = models.CharField(max_length=10, choices=SwitchScope)
    key = models.CharField(max_length=MAX_FIELD_ID_CHARS, blank=True)
    mode = models.CharField(max_length=10, choices=Mode)
    set_by = models.ForeignKey(User, models.PROTECT, "+", null=True, blank=True)
    set_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True, blank=True)
    last_call_pk = models.BigIntegerField(null=True, blank=True)  # the latest arrival when it ended

    class Meta:
        verbose_name_plural = "switches"
        constraints = [
            models.UniqueConstraint(
                fields=["scope", "key"], condition=models.Q(ended_at=None), name="switch_stands_once"
            )
        ]

    def __str__(self) -> str:
        return "everything" if self.scope == SwitchScope.ALL else f"{self.scope} {self.key}"


class Pause(models.Model):
    """Audits showed that a model broke its promise. Only calls that arrive later can certify another.

    Ids say what is later, and never times: a clock can be set back.
    """

    model = models.ForeignKey(ModelVersion, models.PROTECT, "+", null=True, blank=True)  # null: restored away
    field = models.CharField(max_length=2 * MAX_ID_CHARS + 1, blank=True)  # empty: the ordinary fields
    nulls = models.BooleanField(default=False)  # the promise was the one for null values
    last_call_pk = models.BigIntegerField(default=0)  # the latest arrival when it began
    target = models.FloatField()
    audited = models.IntegerField()
    errors = models.IntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        values = Promise(self.field, self.nulls).describe(self.model.label if self.model else str)
        model = f"model {self.model_id}" if self.model else "a model"
        return (
            f"Audits found {self.errors:,} wrong among {self.audited:,} {values} that {model} "
            f"approved, which breaks its promise of {self.target * 100:g}% precision."
        )


class Alert(models.Model):
    """A banner and an email. It stays open while its cause lasts, and never quotes a call."""

    class Kind(models.TextChoices):
        PAUSE = "pause", "Approval is paused"
        PROBATION = "probation", "Calls are on probation"
        TRIGGER = "trigger", "A trigger has stopped matching"
        FLAG_RATE = "flag_rate", "The flag rate has jumped"
        OVERDUE = "overdue", "Values are overdue"
        REVIEWER = "reviewer", "A reviewer approves what others correct"
        RETRAIN = "retrain", "A retrain failed"
        OUTAGE = "outage", "A language model could not judge some fields"
        UNHEARD = "unheard", "Recordings are not being heard"
        RETIRE = "retire", "A retrain is due"
        OUTDATED = "outdated", "The model is outdated"
        RETENTION = "retention", "Calls are past the retention period"
        UNDELETED = "undeleted", "Recordings await deletion"
        WEBHOOK_OFF = "webhook_off", "A webhook was turned off"
        UNDELIVERED = "undelivered", "Webhook deliveries have failed"
        DISK = "disk", "The disk is full, or nearly"

    kind = models.CharField(max_length=20, choices=Kind)
    subject = models.CharField(max_length=MAX_FIELD_ID_CHARS, blank=True)  # a field's name, or an id
    message = models.TextField()
    raised_at = models.DateTimeField(default=timezone.now)
    emailed_at = models.DateTimeField(null=True, blank=True)
    dismissed_at = models.DateTimeField(null=True, blank=True)
    resolved_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["kind", "subject"], condition=models.Q(resolved_at=None), name="alert_open_once"
            )
        ]

    def __str__(self) -> str:
        return self.get_kind_display()
