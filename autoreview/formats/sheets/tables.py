"""A sheet into calls, or into values for calls that came another way."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby, islice
from operator import itemgetter
from typing import Any, TypeVar

from pydantic import ValidationError

from autoreview.formats.assembly import as_turns
from autoreview.formats.documents import BrokenStream
from autoreview.formats.names import TAGS, defined_field, snake_case, squash
from autoreview.formats.records import Entry, Notice, Options, Problem, Record
from autoreview.formats.sheets import turns
from autoreview.formats.sheets.cells import CellReader, identifier, number, unwrap
from autoreview.formats.sheets.columns import (
    ABOUT_CALL,
    HEADER_ROWS,
    PARTS,
    WHOLE_TRANSCRIPT,
    Columns,
    is_header,
    read_header,
)
from autoreview.formats.sheets.groups import GroupRows
from autoreview.formats.sheets.rows import MAX_ROWS, Row, Sheet
from autoreview.formats.spool import Spool
from autoreview.formats.transcripts import Stretch
from autoreview.formats.vendors import KNOWN_FORMATS
from autoreview.schema.calls import (
    MAX_ALTERNATIVES,
    MAX_CALL_BYTES,
    MAX_FIELDS,
    MAX_ID_CHARS,
    MAX_TURNS,
    Alternative,
    Call,
)
from autoreview.schema.errors import InputError, TooLarge, describe

T = TypeVar("T")
MAX_CALL_ROWS = MAX_TURNS * MAX_ALTERNATIVES
MAX_CALL_CELLS = 4_000_000
TOO_MUCH = (
    f"past the limits for one call: {MAX_CALL_ROWS:,} rows, "
    f"{MAX_CALL_CELLS:,} cells, {MAX_CALL_BYTES >> 20} MB"
)
PART_CHARS = 1 << 20  # of the rows that are put aside together
NO_HEADER = (
    f"neither JSON nor a table: none of the first {HEADER_ROWS} rows is a header with an id column; "
    + KNOWN_FORMATS
)
TOO_WIDE = "more cells than the header has; put quotes around a cell that holds the delimiter"


def read_sheet(sheet: Sheet, source: str, options: Options) -> Iterator[Record]:
    """A call with a bad row is left out whole. Its rows need not be next to each other."""
    source = f"{source}, sheet {sheet.name}" if sheet.name else source
    header = next((row for row in islice(sheet.rows, HEADER_ROWS) if is_header(row.cells)), None)
    if header is None:
        yield (
            Notice(source, None, "skipped, as it has no id column")
            if sheet.name
            else Problem(source, None, NO_HEADER)
        )
        return
    try:
        if header.fault:
            raise InputError(header.fault)
        columns = read_header(header.cells, options)
    except InputError as error:
        yield Problem(source, header.line, str(error))
        return
    if columns.ignored:
        yield Notice(source, header.line, f"columns not used: {_listed(columns.ignored)}")
    cells = CellReader(options.form, sheet.comma_decimals)
    if undefined := [name for name, _ in columns.values if options.form and not cells.definition(name)]:
        yield Notice(source, header.line, f"columns that match no defined field: {_listed(undefined)}")
    table = _Table(source, columns, cells, options)
    with closing(Spool()) as spool:
        yield from table.gather(sheet.rows, spool)
        if not any(spool):
            yield Notice(source, None, "it has a header but no calls")
        for call_id in spool:
            yield from table.read_call(call_id, spool.latest_first(call_id))
    if any(one.cells.assumed_order for one in [table, *table.by_form.values()]) and options.form:
        order = "month" if options.form.locale == "en-US" else "day"
        yield Notice(source, None, f"dates were read {order} first, as the locale is {options.form.locale}")


class _Table:
    def __init__(self, source: str, columns: Columns, cells: CellReader, options: Options) -> None:
        self.source, self.columns, self.cells, self.options = source, columns, cells, options
        self.by_form: dict[str, _Table] = {}
        readers: dict[str, Callable[[str], Any]] = {
            "started_at": cells.moment,
            "due_at": cells.moment,
            "priority": number,
            "revision": number,
        }
        self.details = {
            role: readers.get(role, str) for role in columns.roles if role in ABOUT_CALL | WHOLE_TRANSCRIPT
        }
        self.times = [index for role, index in columns.roles.items() if role in ("started_at", "due_at")]
        self.dates = self._date_columns(columns.values)
        self.figures = {role: index for role, index in columns.roles.items() if role in turns.FIGURES}

    def gather(self, rows: Iterator[Row], spool: Spool) -> Iterator[Problem]:
        """File each run of rows under its call."""
        for call_id, run in groupby(self._tidied(rows), key=itemgetter(0)):
            if not call_id:
                yield from (
                    Problem(self.source, row.line, row.fault or "the row has no call id", call_id)
                    for _, row in run
                )
                continue
            for part in _in_parts(row for _, row in run):
                spool.add(call_id, part)
            if self.options.most_calls and len(spool) > self.options.most_calls:
                raise TooLarge(f"a sheet may hold at most {self.options.most_calls:,} calls")

    def _tidied(self, rows: Iterator[Row]) -> Iterator[tuple[str, Row]]:
        """Each row that holds something, as wide as the header, with the id of its call."""
        width = max(index for index, heading in enumerate(self.columns.headings) if heading) + 1
        headings, last_id = self.columns.headings[:width], ""
        for line, given, fault in _filled(rows, width, self.options.most_bytes):
            cells = list(map(unwrap, given[:width])) + [""] * (width - len(given))
            if cells == headings:
                continue
            if any(given[width:]):
                fault = fault or TOO_WIDE
            call_id = cells[self.columns.id]
            if not call_id and self._cell(cells, "text"):  # the call above would silently lose a turn
                call_id, fault = last_id, "a turn has no call id; fill it in on every row"
            last_id = call_id or last_id
            self.cells.observe_dates(self._dates(cells))
            yield call_id, Row(line, cells, fault)

    def read_call(self, call_id: str, parts: Iterator[list[Any]]) -> Iterator[Record]:
        rows, size = _rows_of(parts)
        named = next(filter(None, (self._cell(row.cells, "form") for row in rows)), None)
        try:
            table = self._of_form(named) if named else self
        except InputError as error:
            return iter([Problem(self.source, rows[0].line, str(error), call_id)])
        return table._read_call(call_id, rows, size)

    def _of_form(self, name: str) -> "_Table":
        """The same sheet, with its headings and cells read by one form's definitions."""
        options = self.options.for_form(name)
        if not options.form:
            return self
        if options.form.name not in self.by_form:
            columns, cells = (
                read_header(self.columns.headings, options),
                replace(self.cells, form=options.form),
            )
            self.by_form[options.form.name] = _Table(self.source, columns, cells, options)
        return self.by_form[options.form.name]

    def _read_call(self, call_id: str, rows: list[Row], size: int) -> Iterator[Record]:
        groups = GroupRows(self.options.form)
        content: dict[str, Any] = {"fields": {}, "metadata": {}}
        speech: list[turns.Speech] = []
        line = rows[0].line
        try:
            if _is_too_much(rows, size):
                raise InputError(TOO_MUCH)
            for line, cells, fault in rows:  # noqa: B007
                if fault:
                    raise InputError(fault)
                self._read_row(cells, content, speech, groups)
                if len(content["fields"]) > MAX_FIELDS:
                    raise InputError(f"a call has at most {MAX_FIELDS:,} fields")
            line = rows[0].line
            script = content.pop("script", None)
            stretches = turns.from_cell(script) if script else turns.from_rows(speech)
            content["turns"], warnings = as_turns(stretches, self.options)
            content["id"] = self._read(rows[0].cells, self.columns.id, identifier)
            call = Call.model_validate({key: value for key, value in content.items() if value != {}})
        except (InputError, ValidationError) as error:
            cause = describe(error) if isinstance(error, ValidationError) else str(error)
            yield Problem(self.source, line, cause, call_id)
            return
        yield from (Notice(self.source, line, warning) for warning in warnings)
        not_given = [name for name, field in call.fields.items() if field.reviewed and field.gold is None]
        yield Entry(self.source, line, call, not stretches, "Spreadsheet", size, not_given)

    def _read_row(
        self, cells: list[str], content: dict[str, Any], speech: list[turns.Speech], groups: GroupRows
    ) -> None:
        roles = self.columns.roles
        for role, reader in self.details.items():
            if (value := self._read(cells, roles[role], reader)) is not None:
                _set_once(content["metadata"] if role in TAGS else content, role, value, role)
        columns = self._value_columns(cells)
        for (name, part), index in (columns if "field" in roles else groups.placed(columns, cells)).items():
            is_foreign = self._cell(cells, "form") and self.options.form and not self.cells.definition(name)
            if cells[index] or (part == "value" and not is_foreign):
                self._read_value(cells, index, content["fields"].setdefault(name, {}), name, part)
        if "field" in roles and not squash(cells[roles["field"]]):
            raise InputError("the row names no field")
        if "text" in roles:
            speech.append(self._speech(cells))

    def _read_value(self, cells: list[str], index: int, field: dict[str, Any], name: str, part: str) -> None:
        if cells[index]:
            value = self._read(cells, index, lambda cell: self.cells.value(cell, name, gold=part == "gold"))
            _set_once(field, part, value, name)

    def _value_columns(self, cells: list[str]) -> dict[tuple[str, str], int]:
        roles = self.columns.roles
        if "field" not in roles:
            return self.columns.values
        given = cells[roles["field"]]
        name = defined_field([given], self.options.form) or snake_case(given)
        return {(name, part): roles[part] for part in PARTS if part in roles}

    def _dates(self, cells: list[str]) -> Iterator[str]:
        is_named_by_row = "field" in self.columns.roles
        dates = self._date_columns(self._value_columns(cells)) if is_named_by_row else self.dates
        return map(cells.__getitem__, self.times + dates)

    def _date_columns(self, columns: dict[tuple[str, str], int]) -> list[int]:
        definitions = ((self.cells.definition(name), index) for (name, _), index in columns.items())
        return [index for definition, index in definitions if definition and definition.kind == "date"]

    def _speech(self, cells: list[str]) -> turns.Speech:
        figure = {role: self._read(cells, index, number) for role, index in self.figures.items()}.get
        speaker, text = self._cell(cells, "speaker"), self._cell(cells, "text")
        if not (speaker or text):
            raise InputError("the row has neither a speaker nor text")
        heard = [Alternative(text=text, confidence=figure("confidence"))] if text else []
        reference = self._cell(cells, "reference") or None
        stretch = Stretch(turns.label(speaker), heard, figure("start"), figure("end"), reference)
        return turns.Speech(stretch, figure("turn"), figure("rank"))

    def _cell(self, cells: list[str], role: str) -> str:
        return cells[self.columns.roles[role]] if role in self.columns.roles else ""

    def _read(self, cells: list[str], index: int | None, reader: Callable[[str], T]) -> T | None:
        if index is None or not cells[index]:
            return None
        try:
            return reader(cells[index])
        except InputError as error:
            raise InputError(f"{self.columns.headings[index]}: {error}") from None


def _listed(names: list[str], most: int = 30) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(name[:MAX_ID_CHARS] for name in names[:most]) + more


def _filled(rows: Iterator[Row], width: int, most_cells: int | None) -> Iterator[Row]:
    """The rows that hold something. A short row costs as much as the header is wide."""
    empty = count = 0
    for row in rows:
        empty = 0 if any(row.cells) else empty + 1
        if empty > MAX_ROWS:
            raise BrokenStream(row.line, f"more than {MAX_ROWS:,} empty rows in a row")
        if empty:
            continue
        count += 1
        if most_cells and (count > MAX_ROWS or count * width > most_cells):
            raise TooLarge(f"a sheet may have at most {MAX_ROWS:,} rows and {most_cells:,} cells")
        yield row


def _in_parts(rows: Iterator[Row]) -> Iterator[list[Any]]:
    """Each part is the characters that its rows hold, and then the rows."""
    part: list[Any] = []
    size = 0
    for row in rows:
        part.append(tuple(row))
        size += sum(map(len, row.cells))
        if size + 8 * len(part) * len(row.cells) > PART_CHARS:
            yield [size, part]
            part, size = [], 0
    if part:
        yield [size, part]


def _rows_of(latest_first: Iterator[list[Any]]) -> tuple[list[Row], int]:
    """A call's rows and their characters. It stops once they are past the limits."""
    rows: list[Row] = []
    total = 0
    for size, part in latest_first:
        rows += [Row(*row) for row in reversed(part)]
        total += size
        if _is_too_much(rows, total):
            break
    return rows[::-1], total


def _is_too_much(rows: list[Row], size: int) -> bool:
    return (
        len(rows) > MAX_CALL_ROWS or len(rows) * len(rows[0].cells) > MAX_CALL_CELLS or size > MAX_CALL_BYTES
    )


def _set_once(target: dict[str, Any], key: str, value: Any, name: str) -> None:
    if target.setdefault(key, value) != value:
        raise InputError(f"{name} differs from an earlier row of the same call")
