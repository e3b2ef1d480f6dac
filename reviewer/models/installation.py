"""What the operator sets: the installation's settings."""

from collections import defaultdict
from typing import Any, get_args

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from autoreview.schema.forms import DEFAULT_FORM, DEFAULT_PRECISION, Form, Forms, Locale
from reviewer.models.forms import PRECISION_RANGE, Field, FieldGroup, FormRule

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

    def forms(self) -> Forms:
        """The current definitions, as the engine takes them. A form without fields is left out."""
        return Forms(map(Form.model_validate, self.form_contents().values()))

    def form(self, name: str = DEFAULT_FORM) -> Form:
        """One of them, which may have no fields."""
        empty = {"form": name, "locale": self.locale, "fields": {}}
        return Form.model_validate(self.form_contents(form=name).get(name, empty))

    def form_contents(self, **which: str) -> dict[str, dict[str, Any]]:
        """What each form's file would hold, by name, not yet checked as a whole."""
        contents: dict[str, dict[str, Any]] = defaultdict(lambda: {"fields": {}, "groups": {}, "rules": []})
        for field in Field.objects.filter(**which):
            contents[field.form_id]["fields"][field.name] = field.definition
        for group in FieldGroup.objects.filter(**which):
            contents[group.form_id]["groups"][group.name] = {"key": group.key or None}
        for rule in FormRule.objects.filter(**which):
            contents[rule.form_id]["rules"].append({"check": rule.expression})
        return {name: {"form": name, "locale": self.locale, **parts} for name, parts in contents.items()}
