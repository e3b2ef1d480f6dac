"""A voice platform's extracted data into live values."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from autoreview.calls import MAX_VALUE_CHARS
from autoreview.fields import Form
from autoreview.formats.names import defined_field

Path = tuple[str, ...]


def live_values(
    extracted: dict[str, Any], gathered: dict[str, Any], form: Form | None
) -> dict[str, str | None]:
    """`{"plan": {"copay": 5}}` goes to a defined `plan_copay` or `copay`, or else to `plan.copay`."""
    claims: dict[str, list[tuple[Path, str | None]]] = {}
    for path, value in _flatten(extracted, ()):
        claims.setdefault(defined_field(path, form) or ".".join(path), []).append((path, value))
    values = {}
    for name, rivals in claims.items():
        rivals.sort(key=lambda rival: len(rival[0]))
        # Of `primary.copay` and `secondary.copay`, neither is known to be the field `copay`.
        if len(rivals) == 1 or len(rivals[0][0]) < len(rivals[1][0]):
            values[name] = rivals.pop(0)[1]
        values.update((".".join(path), value) for path, value in rivals)
    for path, value in _flatten(gathered, ()):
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


def _flatten(value: Any, path: Path) -> Iterator[tuple[Path, str | None]]:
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
