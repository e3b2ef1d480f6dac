"""The installation's forms: loading them from files, and checking changes to them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from django.db import transaction
from pydantic import ValidationError

from autoreview.schema.calls import MAX_FIELDS
from autoreview.schema.errors import InputError, explain
from autoreview.schema.forms import FieldDefinition, Form, Forms, OneOrMoreForms
from reviewer.models import DEFAULT_FORM, OPEN, SETTLED, Field, Installation, Item, User
from reviewer.models import Form as StoredForm
from reviewer.services.access import change_log
from reviewer.services.dashboard.tallies import tallies_expire
from reviewer.services.intake.placing import items_place
from reviewer.services.scoring.scorer import calls_rescan


class Differs(InputError):
    """A fields file contradicts the stored definitions."""


@dataclass(frozen=True)
class Loaded:
    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)  # only rules ever are
    kept: list[str] = field(default_factory=list)  # defined here, but not in the file
    form: str = DEFAULT_FORM

    def __str__(self) -> str:
        lists = {
            "added": self.added,
            "changed": self.changed,
            "dropped": self.dropped,
            "also kept": self.kept,
        }
        parts = [f"{verb} {', '.join(names)}" for verb, names in lists.items() if names]
        whose = "" if self.form == DEFAULT_FORM else f" of the form {self.form}"
        return f"Fields{whose}: {'; '.join(parts) or 'unchanged'}."


@transaction.atomic
def fields_load(forms: OneOrMoreForms, *, replace: bool = False, user: User | None = None) -> str:
    """`fields_define`, with its entry in the access log, which it returns. No `user` means a command."""
    summary = " ".join(map(str, fields_define(forms, replace=replace)))
    change_log(summary, user)
    return summary


@transaction.atomic
def fields_define(forms: OneOrMoreForms, *, replace: bool = False) -> list[Loaded]:
    """Add the files' definitions. No field is ever dropped, and what is stored changes only with `replace`.

    Raises `Differs`, having changed nothing, if a file contradicts it and `replace` is not set.
    """
    installation, given = Installation.lock(), Forms.of(forms)
    if len({form.locale for form in given if "locale" in form.model_fields_set}) > 1:
        raise InputError("The files give different locales, and an installation has only one.")
    loaded = [_form_define(form, installation, replace) for form in given]
    if Field.objects.count() > MAX_FIELDS:
        raise InputError(f"At most {MAX_FIELDS:,} fields can be defined, with the stored ones.")
    if any(one.added or one.changed or one.dropped for one in loaded):
        fields_changed()
    return loaded


def _form_define(form: Form, installation: Installation, replace: bool) -> Loaded:
    stored = installation.form(form.name)
    differences = _differences(stored, form)
    relocated = "locale" in form.model_fields_set and form.locale != installation.locale
    if relocated and Field.objects.exists():
        differences["locale"] = f"{installation.locale} here, {form.locale} in the file"
    if differences and not replace:
        listed = "; ".join(f"{name} ({difference})" for name, difference in differences.items())
        raise Differs(f"The fields file differs from the stored definitions in: {listed}.")

    row, _ = StoredForm.objects.get_or_create(name=form.name)
    for name, definition in form.fields.items():
        if definition != stored.fields.get(name):
            row.fields.update_or_create(name=name, defaults=Field.columns(definition))
    for name in form.groups:
        key = (form.key_of(name) or "").removeprefix(f"{name}.")
        row.groups.update_or_create(name=name, defaults={"key": key})
    for rule in dict.fromkeys(rule for rule in form.rules if rule not in stored.rules):
        row.rules.create(expression=rule.check)
    # A rule has no name, so one that was edited would otherwise stay beside its new wording.
    dropped = [rule.check for rule in stored.rules if replace and form.rules and rule not in form.rules]
    row.rules.filter(expression__in=dropped).delete()
    if relocated:
        installation.locale = form.locale
        installation.save(update_fields=["locale"])
    before, given, gone = _parts(stored), _parts(form), [_rule_name(check) for check in dropped]
    added = [name for name in given if name not in before]
    kept = [name for name in before if name not in given and name not in gone]
    return Loaded(added, list(differences), gone, kept, form.name)


def _parts(form: Form) -> dict[str, None]:
    groups = [f"the group {name}" for name in form.groups]
    return dict.fromkeys([*form.fields, *groups, *(_rule_name(rule.check) for rule in form.rules)])


def _rule_name(check: str) -> str:
    return f"the rule “{check}”"


def _differences(stored: Form, loaded: Form) -> dict[str, str]:
    def keys(old: FieldDefinition, new: FieldDefinition) -> str:
        return ", ".join(key for key, value in old if getattr(new, key) != value)

    fields = {name: keys(stored.fields.get(name, new), new) for name, new in loaded.fields.items()}
    groups = loaded.groups.keys() & stored.groups.keys()
    rekeyed = {f"the group {name}": "key" for name in groups if stored.key_of(name) != loaded.key_of(name)}
    return {name: changed for name, changed in fields.items() if changed} | rekeyed


@transaction.atomic
def fields_changed() -> None:
    """Call after any change to the forms or the locale, to bring the stored items in line.

    Raises `InputError` if the forms no longer hold together, as when a rule names a field that is gone.
    """
    items_place(_checked_forms())
    calls_rescan()
    tallies_expire()


def mistake_after(change: Callable[[], object]) -> str | None:
    """What would be wrong with the forms after `change`, which is tried and taken back."""
    with transaction.atomic():
        change()
        try:
            _checked_forms()
        except InputError as error:
            return str(error)
        finally:
            transaction.set_rollback(True)
    return None


def _checked_forms() -> Forms:
    try:
        return Installation.lock().forms()
    except ValidationError as error:
        raise InputError(" ".join(sentence for _, sentence in explain(error))) from None


def values_of(definitions: Iterable[Field]) -> tuple[int, int]:
    """How many open and how many settled values these definitions have."""
    items = Item.objects.filter(field_id__in=[definition.field_id for definition in definitions])
    return items.filter(status__in=OPEN).count(), items.filter(status__in=SETTLED).count()
