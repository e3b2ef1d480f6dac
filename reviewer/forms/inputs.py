"""Form fields that take settings the way people write them."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from django import forms
from django.contrib.postgres.forms import SimpleArrayField
from django.db.models import QuerySet

PLAIN_NAME = "Use letters, digits, spaces, hyphens and underscores for the name."


class PercentField(forms.DecimalField):
    """Shows and takes 99.5; holds 0.995."""

    def __init__(self, *, min_value: Decimal | int, max_value: Decimal | int, **options: Any) -> None:
        wanted = f"Give a percentage from {min_value} to {max_value}."
        options["error_messages"] = dict.fromkeys(["invalid", "min_value", "max_value"], wanted)
        super().__init__(min_value=min_value, max_value=max_value, **options)

    def prepare_value(self, value: Any) -> Any:
        return f"{value * 100:g}" if isinstance(value, float) else value

    def has_changed(self, initial: Any, data: Any) -> bool:
        shown = self.prepare_value(initial)
        return super().has_changed(shown and Decimal(shown), data)

    def clean(self, value: Any) -> float | None:
        percent = super().clean(value)
        return None if percent is None else float(percent / 100)


def precision_field(**options: Any) -> PercentField:
    return PercentField(label="Precision target (%)", min_value=50, max_value=Decimal("99.99"), **options)


def choices_of(rows: QuerySet, column: str, also: Iterable[str] = ()) -> list[tuple[str, str]]:
    """The payers or clients of `rows`, to pick from: typed, a name must match in its case too."""
    names = {*rows.order_by().values_list(column, flat=True).distinct(), *also} - {""}
    return [(name, name) for name in sorted(names, key=str.casefold)]


class LinesField(SimpleArrayField):
    """A list, one entry a line, since a phrase or a client's name may hold a comma."""

    def __init__(self, help_text: str = "", rows: int = 3, **options: Any) -> None:
        super().__init__(
            forms.CharField(max_length=200, error_messages={"max_length": "it has over 200 characters."}),
            error_messages={"item_invalid": "Entry %(nth)s cannot be used:"},
            delimiter="\n",
            required=False,
            widget=forms.Textarea({"rows": rows}),
            help_text=f"{help_text} One per line." if help_text else "",
            **options,
        )

    def to_python(self, value: Any) -> Any:
        lines = value.splitlines() if isinstance(value, str) else value or []
        return super().to_python([line for line in lines if line.strip()])
