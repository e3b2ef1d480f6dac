"""The installation's field definitions."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db import transaction

from autoreview.schema.calls import MAX_FIELDS
from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition, Form
from reviewer.models import (
    DEFAULT_FORM,
    OPEN,
    SETTLED,
    Call,
    Decision,
    Field,
    Installation,
    Item,
    Status,
    User,
)
from reviewer.models import Form as StoredForm
from reviewer.models.bulk import update_rows
from reviewer.services.access import change_log
from reviewer.services.dashboard.tallies import tallies_expire
from reviewer.services.decisions import items_set_aside, without_definition
from reviewer.services.delivery.webhooks import webhooks_queue
from reviewer.services.intake.amending import item_define
from reviewer.services.scoring.scorer import calls_rescan


class Differs(InputError):
    """A fields file contradicts the stored definitions."""


@dataclass(frozen=True)
class Loaded:
    added: list[str]
    changed: list[str]
    kept: list[str]  # defined here, but not in the file

    def __str__(self) -> str:
        parts = [
            f"{verb} {', '.join(names)}"
            for verb, names in [("added", self.added), ("changed", self.changed), ("also kept", self.kept)]
            if names
        ]
        return f"Fields: {'; '.join(parts) or 'unchanged'}."


@transaction.atomic
def fields_load(form: Form, *, replace: bool = False, user: User | None = None) -> Loaded:
    """`fields_define`, with its entry in the access log. Without a `user`, a command did it."""
    loaded = fields_define(form, replace=replace)
    change_log(str(loaded), user)
    return loaded


@transaction.atomic
def fields_define(form: Form, *, replace: bool = False) -> Loaded:
    """Add a file's definitions. None is ever dropped, and stored ones change only with `replace`.

    Raises `Differs`, having changed nothing, if the file contradicts them and `replace` is not set.
    """
    Installation.load()
    installation = Installation.objects.select_for_update().get()
    stored = installation.form().fields
    differences = {
        name: _differences(stored[name], definition)
        for name, definition in form.fields.items()
        if name in stored and stored[name] != definition
    }
    relocated = "locale" in form.model_fields_set and form.locale != installation.locale
    if relocated and stored:
        differences["locale"] = f"{installation.locale} here, {form.locale} in the file"
    if differences and not replace:
        listed = "; ".join(f"{name} ({difference})" for name, difference in differences.items())
        raise Differs(f"The fields file differs from the stored definitions in: {listed}.")

    added = [name for name in form.fields if name not in stored]
    if len(stored) + len(added) > MAX_FIELDS:
        raise InputError(f"At most {MAX_FIELDS:,} fields can be defined, with the stored ones.")
    row, _ = StoredForm.objects.get_or_create(name=DEFAULT_FORM)
    for name, definition in form.fields.items():
        if name in added or name in differences:
            row.fields.update_or_create(name=name, defaults=Field.columns(definition))
    if relocated:
        installation.locale = form.locale
        installation.save(update_fields=["locale"])
    if added or differences:
        fields_changed()
    return Loaded(added, list(differences), [name for name in stored if name not in form.fields])


@transaction.atomic
def fields_changed() -> None:
    """Call after any change to the definitions or the locale, to bring the stored items in line."""
    form = Installation.load().form()
    newcomers = Item.objects.filter(status=Status.UNDEFINED, field__in=form.fields)
    _orphans_set_aside()
    while call_pks := list(newcomers.values_list("call_id", flat=True)[:2000]):
        Call.objects.filter(pk__in=call_pks).only("pk").lock()
        items = list(newcomers.filter(call_id__in=call_pks))
        for item in items:
            item_define(item, form)
        update_rows(items, ["status", "value", "imported_gold", "source", "decided_at", "historical"])
    calls_rescan()
    tallies_expire()


def values_of(definitions: Iterable[Field]) -> tuple[int, int]:
    """How many open and how many settled values these definitions have."""
    items = Item.objects.filter(field_id__in=[definition.field_id for definition in definitions])
    return items.filter(status__in=OPEN).count(), items.filter(status__in=SETTLED).count()


def _orphans_set_aside() -> None:
    """A call that waited only for a deleted field is now complete, and its other results are due."""
    orphans = without_definition(Item.objects.filter(status__in=OPEN))
    while call_pks := list(orphans.values_list("call_id", flat=True)[:2000]):
        Call.objects.filter(pk__in=call_pks).only("pk").lock()
        items_set_aside(Item.objects.filter(call__in=call_pks))
        settlings = Decision.objects.filter(
            call__in=call_pks, previous_status__in=OPEN, item__status__in=SETTLED
        )
        webhooks_queue(list(settlings.select_related("item").order_by("pk")))


def _differences(stored: FieldDefinition, loaded: FieldDefinition) -> str:
    return ", ".join(key for key, value in stored if getattr(loaded, key) != value)
