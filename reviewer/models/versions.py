"""Trained models. They live in Postgres, so that workers need no shared disk."""

from functools import cached_property

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from autoreview.schema.certificates import POLICY, Certificate
from autoreview.schema.forms import Form, Forms
from autoreview.schema.profiles import Promise
from reviewer.models.forms import PRECISION_RANGE
from reviewer.models.users import User


def current_policy() -> int:
    """A function, so that a new policy needs no migration."""
    return POLICY


class ModelVersion(models.Model):
    """One retrain, from its request to the frozen model and its certificate."""

    class State(models.TextChoices):
        QUEUED = "queued"
        TRAINING = "training"
        READY = "ready"
        FAILED = "failed"
        RETIRED = "retired"  # its file is gone, and it cannot be activated again

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    active = models.BooleanField(default=False)
    precision = models.FloatField("precision target", validators=PRECISION_RANGE)
    extras = ArrayField(
        models.TextField(), default=list, blank=True
    )  # "audio", "llm", "lora": what it was asked to try
    requested_by = models.ForeignKey(User, models.PROTECT, "+", null=True, blank=True)
    requested_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)
    activated_at = models.DateTimeField(null=True, blank=True)
    stage = models.TextField(blank=True)
    progress = models.FloatField(default=0)  # from 0 to 1
    error = models.TextField(blank=True)  # never quotes a call

    call_count = models.IntegerField("calls", default=0)
    label_count = models.IntegerField("labels", default=0)
    pseudo_label_count = models.IntegerField("pseudo-labels", default=0)
    certified = models.BooleanField(default=False)
    policy = models.IntegerField(default=current_policy)  # the engine's, when it was trained
    listener = models.TextField(blank=True)  # the speech model that it takes evidence from, if any
    after_pause = models.BigIntegerField(default=0)  # the id of the pause that its fair calls followed, or 0
    certificate_json = models.JSONField(null=True, blank=True)
    form_json = models.JSONField(null=True, blank=True)  # the forms that it is frozen with
    findings = ArrayField(
        models.TextField(), default=list, blank=True
    )  # which language models it uses, and why

    class Meta:
        verbose_name = "model"
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["active"], condition=models.Q(active=True), name="one_active_model"
            ),
            models.UniqueConstraint(
                fields=["state"], condition=models.Q(state="queued"), name="one_queued_retrain"
            ),
        ]

    def __str__(self) -> str:
        return f"Model {self.pk}"

    @classmethod
    def current(cls) -> "ModelVersion | None":
        return cls.objects.filter(active=True).first()

    @property
    def certificate(self) -> Certificate | None:
        return Certificate.model_validate(self.certificate_json) if self.certificate_json else None

    @cached_property
    def forms(self) -> Forms:
        """As they were when it was trained. Version 0.1.0 stored one, and no list."""
        given = self.form_json or []
        return Forms(map(Form.model_validate, [given] if isinstance(given, dict) else given))

    @cached_property
    def promises(self) -> dict[Promise, float]:
        """The target of each promise that its certificate makes."""
        if not (certificate := self.certificate):
            return {}
        return certificate.promises(self.forms)

    def promise_for(self, field_id: str, null: bool) -> tuple[Promise, float]:
        """The one under which it approves such a value, with its target."""
        promise = Promise.covering(field_id, null, self.promises)
        return promise, self.promises.get(promise, self.precision)

    def label(self, field: str) -> str:
        return self.forms.label(field)

    @property
    def outdated(self) -> bool:
        """Whether its certificate speaks for other code than this. It then only suggests."""
        return self.policy != POLICY

    @property
    def is_running(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.TRAINING)


class ModelFile(models.Model):
    """The bulk of a model. Its history holds gold values from the calls in `trained_on`."""

    version = models.OneToOneField(ModelVersion, models.CASCADE, primary_key=True, related_name="file")
    format_version = models.IntegerField()
    content = models.TextField()  # JSON
    trained_on = ArrayField(models.BigIntegerField(), default=list)  # primary keys of calls

    def __str__(self) -> str:
        return f"File of model {self.pk}"
