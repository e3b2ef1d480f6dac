"""Numbers the rows of a group, in a sheet that has a line for each of them."""

from collections.abc import Hashable, Sequence

from autoreview.schema.errors import InputError
from autoreview.schema.forms import MAX_ROWS, Form

ValueColumns = dict[tuple[str, str], int]  # by field and part


class GroupRows:
    """Those of one call, in the order of their first lines. Lines with the same key are one row."""

    def __init__(self, form: Form | None) -> None:
        self.form = form
        self._rows: dict[str, dict[Hashable, int]] = {}

    def placed(self, columns: ValueColumns, cells: Sequence[str]) -> ValueColumns:
        """With `claims.0.paid` for `claims.paid`. A line that leaves a group empty has no row of it."""
        if not (form := self.form) or not form.groups:
            return columns
        placed: ValueColumns = {}
        by_group: dict[str, ValueColumns] = {}
        # Numbered columns stand ready for the call with the most rows, and the others leave them empty.
        filled = form.rows(name for (name, _), index in columns.items() if cells[index])
        for (name, part), index in columns.items():
            group, place = form.group_of(name), form.place(name)
            if group and name in form.fields:
                by_group.setdefault(group, {})[name, part] = index
            elif not (group and place) or place.row in filled[group]:
                placed[name, part] = index
        for group, own in by_group.items():
            if any(cells[index] for index in own.values()):
                key = form.key_of(group)
                row = self._number(group, [cells[index] for (name, _), index in own.items() if name == key])
                # As a live value, a key shows up lines that are in another order than the call's rows.
                placed |= {
                    (form.value_name(name, row), "value" if name == key else part): index
                    for (name, part), index in own.items()
                    if name != key or cells[index]
                }
        return placed

    def _number(self, group: str, keys: list[str]) -> int:
        rows = self._rows.setdefault(group, {})
        row = rows.setdefault(next(filter(None, keys), len(rows)), len(rows))
        if row >= MAX_ROWS:
            raise InputError(f"a call has at most {MAX_ROWS} rows of {group}")
        return row
