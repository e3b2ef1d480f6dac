"""A voice platform's extracted data into live values."""

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from typing import Any

from pydantic_core import from_json

from autoreview.formats.names import defined_field, defined_group
from autoreview.schema.calls import MAX_FIELDS, MAX_ID_CHARS, MAX_NESTING, MAX_VALUE_CHARS, TOO_DEEP
from autoreview.schema.errors import InputError
from autoreview.schema.forms import Form

Path = tuple[str, ...]


def live_values(
    extracted: dict[str, Any], gathered: dict[str, Any], form: Form | None
) -> dict[str, str | None]:
    """`{"plan": {"copay": 5}}` goes to a defined `plan_copay` or `copay`, or else to `plan.copay`.

    A list of objects that is named for a group becomes its rows.
    """
    claims: dict[str, list[tuple[Path, str | None]]] = {}
    for path, value in _leaves(extracted, form):
        claims.setdefault(_value_name(path, form) or ".".join(path), []).append((path, value))
    values = {}
    for name, rivals in claims.items():
        rivals.sort(key=lambda rival: len(rival[0]))
        # Of `primary.copay` and `secondary.copay`, neither is known to be the field `copay`.
        if len(rivals) == 1 or len(rivals[0][0]) < len(rivals[1][0]):
            values[name] = rivals.pop(0)[1]
        values.update((".".join(path), value) for path, value in rivals)
    for path, value in _leaves(gathered, form):
        if (defined := _value_name(path, form)) and defined not in values:
            values[defined] = value
    return values


def drop_prose(values: dict[str, str | None], form: Form | None) -> list[str]:
    """Remove undefined entries too long to be values, such as summaries, and return their names."""
    long = [name for name, text in values.items() if len(text or "") > MAX_VALUE_CHARS]
    names = [name for name in long if not (form and form.place(name))]
    for name in names:
        del values[name]
    return names


def check_fields(count: int) -> None:
    if count > MAX_FIELDS:
        raise InputError(f"the extracted data has more than {MAX_FIELDS:,} fields")


def _value_name(path: Path, form: Form | None) -> str | None:
    """A group's field is nothing without its row."""
    name = defined_field(path, form)
    return name if form and name and form.place(name) else None


def _leaves(data: dict[str, Any], form: Form | None) -> list[tuple[Path, str | None]]:
    leaves = list(islice(_flatten(data, (), form), MAX_FIELDS + 1))
    check_fields(len(leaves))
    return leaves


def _flatten(value: Any, path: Path, form: Form | None) -> Iterator[tuple[Path, str | None]]:
    if len(path) > MAX_NESTING:
        raise InputError(f"the extracted data is {TOO_DEEP}")
    if path and len(path[-1]) > MAX_ID_CHARS:
        raise InputError(f"the extracted data has a key longer than {MAX_ID_CHARS} characters")
    if path and form and form.groups and defined_group(path[-1], form):
        value = _as_rows(value)
        if value in (None, "", []) and not form.place(path[-1]):
            return
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _flatten(item, (*path, key), form)
    elif not isinstance(value, list):
        yield path, _as_text(value)
    elif any(isinstance(item, dict | list) for item in value):
        for index, item in enumerate(value):
            yield from _flatten(item, (*path, str(index)), form)
    else:
        yield path, ", ".join(filter(None, map(_as_text, value))) or None


def _as_rows(value: Any) -> Any:
    """Retell's variables are all text, so its lists come as JSON. One row may come without a list."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with suppress(ValueError):
            value = from_json(value)
    is_one_row = isinstance(value, dict) and value and not any(map(str.isdecimal, value))
    return [value] if is_one_row and not any(isinstance(item, list) for item in value.values()) else value


def _as_text(value: str | float | bool | None) -> str | None:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{Decimal(repr(value)).normalize():f}"
    return None if value is None else str(value)
