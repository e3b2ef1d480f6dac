"""Lists the values that a form has room for in one call. Gold values are never looked at."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from autoreview.forms.rules import broken_rules
from autoreview.kinds import kind_of
from autoreview.schema.calls import MAX_FIELDS, Call, FieldValue
from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition, Form, Place

_NOTHING = FieldValue()


@dataclass(frozen=True, slots=True)
class FieldSlot:
    name: str  # as in calls and results: `claims.0.paid`
    field: str  # as in the form: `claims.paid`
    field_id: str  # as in history and certificates; see `Form.field_id`
    definition: FieldDefinition
    label: str
    row: int | None
    keys: tuple[str | None, ...]  # of its group, canonical and by row; None where a row has none
    given: bool  # false: the call lacks it
    live: str | None
    expected: str | None
    broken_rules: tuple[str, ...]  # those that its live value helps to break


def slots_of(call: Call, form: Form) -> list[FieldSlot]:
    """The call's defined values in its own order, and then those that it lacks. Keys get no slot.

    A group has the rows of which the call gives any value, and so none where it gives no value at all.
    """
    given = {name: place for name in call.fields if (place := form.place(name))}
    rows = form.rows(given)
    keys = {group: _keys(call, form, group, numbers) for group, numbers in rows.items()}
    checks: dict[str, list[str]] = {}
    for rule in broken_rules({name: call.fields[name].value for name in given}, form):
        for name in rule.names:
            checks.setdefault(name, []).append(rule.check)
    lacking = ((name, place) for name, place in _places(form, rows) if name not in given)
    return [
        FieldSlot(
            name,
            field,
            form.field_id(field),
            form.fields[field],
            form.label(field),
            row,
            keys.get(form.group_of(field) or "", ()),
            name in given,
            call.fields.get(name, _NOTHING).value,
            call.fields.get(name, _NOTHING).expected,
            tuple(checks.get(name, ())),
        )
        for name, (field, row) in [*given.items(), *islice(lacking, MAX_FIELDS)]
        if not form.is_key(field)
    ]


def _places(form: Form, rows: dict[str, list[int]]) -> Iterator[tuple[str, Place]]:
    for field in form.fields:
        group = form.group_of(field)
        for row in rows[group] if group else [None]:
            yield form.value_name(field, row), Place(field, row)


def _keys(call: Call, form: Form, group: str, rows: list[int]) -> tuple[str | None, ...]:
    key = form.key_of(group)
    return tuple(
        _canonical(call.fields.get(form.value_name(key, row), _NOTHING).value, key, form) if key else None
        for row in range(max(rows, default=-1) + 1)
    )


def _canonical(text: str | None, field: str, form: Form) -> str | None:
    definition = form.fields[field]
    try:
        return text and kind_of(definition).canonical(text, definition, form.locale)
    except InputError:
        return text
