"""What the operator sets: the installation's settings."""

from functools import cache
from typing import Any, get_args

from django.contrib.postgres.expressions import ArraySubquery
from django.contrib.postgres.fields import ArrayField
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import OuterRef
from django.db.models.functions import JSONObject

from autoreview.schema.forms import DEFAULT_FORM, DEFAULT_PRECISION, FieldDefinition, Form, Forms, Locale
from reviewer.models.forms import PRECISION_RANGE, Field, FieldGroup, FormRule
from reviewer.models.forms import Form as StoredForm

SHORTEST_RETENTION_DAYS = 7  # anything less is likelier a slip than a policy
LONGEST_RETENTION_DAYS = 36_500


def _of_its_form(model: Any, *columns: str) -> ArraySubquery:
    row = JSONObject(**{column: column for column in columns})
    return ArraySubquery(model.objects.filter(form=OuterRef("pk")).order_by("pk").values(json=row))


@cache
def _definitions() -> models.QuerySet[StoredForm, Any]:
    """Every decision needs this query, which takes longer to build than to run. Only its copies are run."""
    return StoredForm.objects.values_list(
        "name",
        _of_its_form(Field, "name", *FieldDefinition.model_fields),
        _of_its_form(FieldGroup, "name", "key"),
        _of_its_form(FormRule, "expression"),
    )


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
    auto_correct = models.BooleanField(
        "auto-correction",
        default=False,
        help_text="Replace a wrong value unseen where the model's own answer is as sure as an approval. "
        "Receivers must know the status auto_corrected. It begins with the next retrain, and ends at once.",
    )
    audit_rate = models.FloatField(
        default=0.05,
        validators=[MinValueValidator(0), MaxValueValidator(1)],
        help_text="The share of calls sent to a person by lottery, whatever their scores.",
    )
    second_review_rate = models.FloatField(
        default=0.02,
        validators=[MinValueValidator(0), MaxValueValidator(1)],
        help_text="The share of reviewers' decisions that a colleague makes again, without seeing them.",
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
    version_floor = models.IntegerField(
        default=0, editable=False
    )  # no result had more before the last restore
    # The ids of fields that the bot sends, whose drafts an admin has unticked in the guide.
    declined_drafts = ArrayField(models.TextField(), default=list, editable=False)
    second_factor_required = models.BooleanField(
        "require a second factor",
        default=False,
        help_text="Everyone who logs in with a password must set up an authenticator app before their next "
        "page, you included. With single sign-on, the provider asks for the second factor.",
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

    def forms(self, **which: str) -> Forms:
        """The current definitions, as the engine takes them, in one query. An empty form is left out."""
        return Forms(
            Form.model_validate(
                {
                    "form": name,
                    "locale": self.locale,
                    "fields": {field.pop("name"): field for field in fields},
                    "groups": {group["name"]: {"key": group["key"] or None} for group in groups},
                    "rules": [{"check": rule["expression"]} for rule in rules],
                }
            )
            for name, fields, groups, rules in _definitions().filter(**which)
            if fields or groups or rules
        )

    def form(self, name: str = DEFAULT_FORM) -> Form:
        """One of them, which may have no fields."""
        return self.forms(name=name).by_name.get(name) or Form(form=name, locale=self.locale, fields={})
