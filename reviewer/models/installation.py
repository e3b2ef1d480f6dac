"""What the operator sets: the installation's settings and its field definitions."""

from typing import Any, get_args

import pydantic
from django.contrib.postgres.fields import ArrayField
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from autoreview.schema.calls import MAX_ID_CHARS
from autoreview.schema.errors import describe
from autoreview.schema.forms import DEFAULT_PRECISION, FieldDefinition, Form, Kind, Locale

PRECISION_RANGE = [MinValueValidator(0.5), MaxValueValidator(0.9999)]
SHORTEST_RETENTION_DAYS = 7  # anything less is likelier a slip than a policy
LONGEST_RETENTION_DAYS = 36_500


class Installation(models.Model):
    """The one row of settings."""

    locale = models.CharField(
        max_length=10,
        choices=[(locale, locale) for locale in get_args(Locale)],
        default="en-US",
        help_text="Decides the order of day and month. Changing it suspends approval until a retrain.",
    )
    precision = models.FloatField(
        "precision target",
        default=DEFAULT_PRECISION,
        validators=PRECISION_RANGE,
        help_text="The share of auto-approved values that must be right. Applies from the next retrain.",
    )
    audit_rate = models.FloatField(
        default=0.05,
        validators=[MinValueValidator(0), MaxValueValidator(1)],
        help_text="The share of calls sent to a person by lottery, whatever their scores.",
    )
    retrain_after_labels = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text="Retrain by itself once this many values have been reviewed since the last retrain.",
    )
    retention_days = models.PositiveIntegerField(
        "retention period (days)",
        null=True,
        blank=True,
        validators=[
            MinValueValidator(
                SHORTEST_RETENTION_DAYS,
                "Give at least %(limit_value)s days, or leave it empty to keep calls.",
            ),
            MaxValueValidator(LONGEST_RETENTION_DAYS),
        ],
        help_text="Erase calls for good this long after they arrive, unless they still await review or "
        "delivery. Leave empty to keep them.",
    )

    class Meta:
        verbose_name = verbose_name_plural = "settings"
        constraints = [
            models.CheckConstraint(condition=models.Q(id=1), name="installation_is_single"),
            models.CheckConstraint(
                condition=models.Q(retention_days__gte=SHORTEST_RETENTION_DAYS), name="retention_is_not_brief"
            ),
        ]

    def __str__(self) -> str:
        return "Settings"

    @classmethod
    def load(cls) -> "Installation":
        return cls.objects.get_or_create(pk=1)[0]

    @classmethod
    def lock(cls) -> "Installation":
        """Until the transaction ends, nobody else changes the settings or which models are in use."""
        cls.load()
        return cls.objects.select_for_update().get()

    def form(self) -> Form:
        """The current field definitions, as the engine takes them."""
        fields = {field.name: field.definition for field in Field.objects.all()}
        return Form.model_validate({"locale": self.locale, "fields": fields})


def _phrases(help_text: str) -> Any:
    return ArrayField(models.CharField(max_length=200), default=list, blank=True, help_text=help_text)


class Field(models.Model):
    """A field's definition. After saving or deleting one, call `services.intake.fields.fields_changed`."""

    name = models.CharField(max_length=MAX_ID_CHARS, unique=True, help_text="As the bot sends it.")
    kind = models.CharField(max_length=20, choices=[(kind, kind) for kind in get_args(Kind)])
    label = models.TextField(blank=True)
    help = models.TextField(blank=True, help_text="Shown to reviewers beside the value.")
    triggers = _phrases("Phrases in the bot's question.")
    qualifiers = _phrases("Words that tell this field from its siblings, such as “in network”.")
    choices = _phrases("The allowed values of a choice field.")
    pattern = models.TextField(blank=True, help_text="A regular expression that the whole value must match.")
    critical = models.BooleanField(default=False, help_text="Certified alone, and checked twice.")
    precision = models.FloatField(
        null=True, blank=True, validators=PRECISION_RANGE, help_text="A critical field's own target."
    )
    optional = models.BooleanField(
        default=False, help_text="When null and never asked, it is settled as not given, without review."
    )

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    @property
    def definition(self) -> FieldDefinition:
        return FieldDefinition(**{name: getattr(self, name) for name in FieldDefinition.model_fields})

    @staticmethod
    def columns(definition: FieldDefinition) -> dict[str, Any]:
        """The inverse of `definition`."""
        return definition.model_dump(mode="json") | {"pattern": definition.pattern or ""}

    def clean(self) -> None:
        try:
            self.definition  # noqa: B018
        except pydantic.ValidationError as error:
            raise ValidationError(describe(error)) from None
