"""A voice platform's extracted data into live values."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import Any

from autoreview.formats.names import defined_field
from autoreview.schema.calls import MAX_FIELDS, MAX_ID_CHARS, MAX_NESTING, MAX_VALUE_CHARS, TOO_DEEP
from autoreview.schema.errors import InputError
from autoreview.schema.forms import Form

Path = tuple[str, ...]


def live_values(
    extracted: dict[str, Any], gathered: dict[str, Any], form: Form | None
) -> dict[str, str | None]:
    """`{"plan": {"copay": 5}}` goes to a defined `plan_copay` or `copay`, or else to `plan.copay`."""
    claims: dict[str, list[tuple[Path, str | None]]] = {}
    for path, value in _leaves(extracted):
        claims.setdefault(defined_field(path, form) or ".".join(path), []).append((path, value))
    values = {}
    for name, rivals in claims.items():
        rivals.sort(key=lambda rival: len(rival[0]))
        # Of `primary.copay` and `secondary.copay`, neither is known to be the field `copay`.
        if len(rivals) == 1 or len(rivals[0][0]) < len(rivals[1][0]):
            values[name] = rivals.pop(0)[1]
        values.update((".".join(path), value) for path, value in rivals)
    for path, value in _leaves(gathered):
        if (defined := defined_field(path, form)) and defined not in values:
            values[defined] = value
    return values


def drop_prose(values: dict[str, str | None], form: Form | None) -> list[str]:
    """Remove undefined entries too long to be values, such as summaries, and return their names."""
    defined = form.fields if form else {}
    names = [
        name for name, text in values.items() if len(text or "") > MAX_VALUE_CHARS and name not in defined
    ]
    for name in names:
        del values[name]
    return names


def check_fields(count: int) -> None:
    if count > MAX_FIELDS:
        raise InputError(f"the extracted data has more than {MAX_FIELDS:,} fields")


def _leaves(data: dict[str, Any]) -> list[tuple[Path, str | None]]:
    leaves = list(islice(_flatten(data, ()), MAX_FIELDS + 1))
    check_fields(len(leaves))
    return leaves


def _flatten(value: Any, path: Path) -> Iterator[tuple[Path, str | None]]:
    if len(path) > MAX_NESTING:
        raise InputError(f"the extracted data is {TOO_DEEP}")
    if path and len(path[-1]) > MAX_ID_CHARS:
        raise InputError(f"the extracted data has a key longer than {MAX_ID_CHARS} characters")
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _flatten(item, (*path, key))
    elif not isinstance(value, list):
        yield path, _as_text(value)
    elif any(isinstance(item, dict | list) for item in value):
        for index, item in enumerate(value):
            yield from _flatten(item, (*path, str(index)))
    else:
        yield path, ", ".join(filter(None, map(_as_text, value))) or None


def _as_text(value: str | float | bool | None) -> str | None:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{Decimal(repr(value)).normalize():f}"
    return None if value is None else str(value)
