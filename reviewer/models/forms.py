"""Forms: the fields that a call may give, the groups that repeat, and the rules across them."""

from collections.abc import Collection
from typing import Any, get_args

import pydantic
from django.contrib.postgres.fields import ArrayField
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Case, Value, When
from django.db.models.functions import Concat

from autoreview.schema.calls import MAX_ID_CHARS
from autoreview.schema.errors import explain
from autoreview.schema.forms import DEFAULT_FORM, FieldDefinition, KindName, field_id

PRECISION_RANGE = [MinValueValidator(0.5), MaxValueValidator(0.9999)]
# For the rows that arrive in bulk. A constraint would have every importer lock the same row of `Form`.
OF_A_FORM: dict[str, Any] = {
    "on_delete": models.SET_DEFAULT,
    "default": DEFAULT_FORM,
    "related_name": "+",
    "db_constraint": False,
    "db_index": False,
}
# Of a `Field`: what `Item.field_id` holds.
FIELD_ID = Case(When(form=DEFAULT_FORM, then="name"), default=Concat("form", Value(":"), "name"))


class Form(models.Model):
    """Its name is its key, so that a call's or an item's `form_id` needs no join."""

    name = models.CharField(max_length=MAX_ID_CHARS, primary_key=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class FieldGroup(models.Model):
    """Fields that repeat, row by row. Their names begin with the group's: `claims.paid`."""

    form = models.ForeignKey(Form, models.CASCADE, related_name="groups", db_index=False)
    name = models.CharField(max_length=MAX_ID_CHARS)
    key = models.CharField(
        max_length=MAX_ID_CHARS, blank=True, help_text="The field that names a row, such as date_of_service."
    )

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["form", "name"], name="group_once_per_form")]

    def __str__(self) -> str:
        return self.name


class FormRule(models.Model):
    form = models.ForeignKey(Form, models.CASCADE, related_name="rules")
    expression = models.TextField(help_text="What must hold, such as claims.paid <= claims.allowed.")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.expression


def kind_choices() -> list[tuple[str, str]]:
    """A function, so that a new kind needs no migration."""
    return [(kind, kind) for kind in get_args(KindName)]


def _phrases(help_text: str) -> Any:
    return ArrayField(models.CharField(max_length=200), default=list, blank=True, help_text=help_text)


def checked_definition(**members: Any) -> FieldDefinition:
    """Raises Django's `ValidationError`, with each problem under the input that it is about."""
    try:
        return FieldDefinition(**members)
    except pydantic.ValidationError as error:
        raise ValidationError({about or NON_FIELD_ERRORS: text for about, text in explain(error)}) from None


class Field(models.Model):
    """A field's definition. After saving or deleting one, call `services.intake.fields.fields_changed`."""

    form = models.ForeignKey(
        Form, models.CASCADE, related_name="fields", default=DEFAULT_FORM, db_index=False
    )
    name = models.CharField(max_length=MAX_ID_CHARS, help_text="As the bot sends it.")
    kind = models.CharField(max_length=20, choices=kind_choices)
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
        default=False, help_text="A null that was never asked for or said is settled without review."
    )

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["form", "name"], name="field_once_per_form")]

    def __str__(self) -> str:
        return self.name

    @property
    def field_id(self) -> str:
        return field_id(self.form_id, self.name)

    @property
    def definition(self) -> FieldDefinition:
        return FieldDefinition(**{name: getattr(self, name) for name in FieldDefinition.model_fields})

    @staticmethod
    def columns(definition: FieldDefinition) -> dict[str, Any]:
        """The inverse of `definition`."""
        return definition.model_dump(mode="json") | {"pattern": definition.pattern or ""}

    def validate_constraints(self, exclude: Collection[str] | None = None) -> None:
        """A page that does not ask for the form must still refuse a name that is taken in it."""
        super().validate_constraints(set(exclude or ()) - {"form"})

    def clean(self) -> None:
        if self.kind:  # or the form has already asked for it
            checked_definition(**{name: getattr(self, name) for name in FieldDefinition.model_fields})
