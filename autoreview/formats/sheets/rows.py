"""The rows of a CSV file or an Excel sheet, as text."""

import csv
import io
import re
import warnings
import zipfile
from collections import deque
from collections.abc import Iterator
from datetime import date, time, timedelta
from decimal import Decimal
from itertools import chain, islice
from typing import IO, Any, NamedTuple, TextIO

from autoreview.errors import InputError
from autoreview.formats.documents import BrokenStream
from autoreview.formats.records import NOT_UTF8
from autoreview.formats.sheets.columns import HEADER_ROWS, is_header

MAX_LINE_CHARS = 1 << 20
MAX_COLUMNS = 2_000
MAX_ROWS = 1 << 20  # Excel's own limit
MAX_WORKBOOK_BYTES = 512 << 20
DELIMITERS = ",;\t|"


class Row(NamedTuple):
    line: int
    cells: list[str]
    fault: str | None = None


class Sheet(NamedTuple):
    name: str
    rows: Iterator[Row]
    comma_decimals: bool = False  # likely saved where 1,5 means one and a half


def csv_sheet(stream: TextIO, head: str) -> Sheet:
    """The delimiter is the one that splits an early line into a header."""
    lines = _lines(stream, head)
    early = list(islice(lines, HEADER_ROWS))
    fitting = (mark for line in early for mark in DELIMITERS if is_header(_split(line, mark)))
    delimiter = next(fitting, ",")
    return Sheet("", _csv_rows(chain(early, lines), delimiter), comma_decimals=delimiter == ";")


def _lines(stream: TextIO, head: str) -> Iterator[str]:
    rest = iter(lambda: stream.readline(MAX_LINE_CHARS + 1), "")
    for number, line in enumerate(chain(io.StringIO(head + next(rest, "")), rest), 1):
        if len(line) > MAX_LINE_CHARS:
            raise BrokenStream(number, f"a row is longer than {MAX_LINE_CHARS:,} characters")
        yield line.lstrip("\ufeff")


def _split(line: str, delimiter: str) -> list[str]:
    return [cell.strip().strip('"') for cell in line.split(delimiter)]


def _csv_rows(lines: Iterator[str], delimiter: str) -> Iterator[Row]:
    """A stray quote spoils its own line alone: the lines that it swallowed are read again."""
    again: deque[str] = deque()
    taken: list[str] = []

    def take() -> str | None:
        line = again.popleft() if again else next(lines, None)
        if line is not None:
            taken.append(line)
        return line

    number = 1
    while True:
        taken.clear()
        try:
            reader = csv.reader(iter(take, None), delimiter=delimiter, skipinitialspace=True, strict=True)
            yield _checked(number, next(reader))
        except StopIteration:
            return
        except csv.Error:
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            yield _loosely(number, taken[0], delimiter)
        number += len(taken)


def _loosely(number: int, line: str, delimiter: str) -> Row:
    """Accepts padding after a closing quote; any other break of the quoting rules is a fault."""
    padding = re.compile(f'" +(?={re.escape(delimiter)}|$)')
    try:
        reader = csv.reader([padding.sub('"', line)], delimiter=delimiter, skipinitialspace=True, strict=True)
        return _checked(number, next(reader))
    except csv.Error:
        fault = 'a quote is not closed, or a cell is too long; inside quotes, write a quote as ""'
        return _checked(number, _split(line, delimiter), fault)


def _checked(number: int, cells: list[str], fault: str | None = None) -> Row:
    try:
        if b"\0" in "".join(cells).encode():
            fault = "the row holds a NUL character"
    except UnicodeEncodeError:
        cells, fault = [cell.encode(errors="replace").decode() for cell in cells], NOT_UTF8
    return Row(number, list(map(str.strip, cells)), fault)


def workbook_sheets(file: IO[bytes], most_bytes: int | None) -> Iterator[Sheet]:
    """Every visible sheet. A formula gives the result that was saved with it."""
    import openpyxl

    limit = min(most_bytes or MAX_WORKBOOK_BYTES, MAX_WORKBOOK_BYTES)
    try:
        with zipfile.ZipFile(file) as archive:
            size = sum(member.file_size for member in archive.infolist())
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True) if size <= limit else None
    except Exception:  # openpyxl lets through whatever the zip and XML layers raise
        raise InputError("not a readable .xlsx workbook; save it as .xlsx or CSV") from None
    if book is None:
        raise InputError(f"larger than {limit >> 20} MB once decompressed")
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    for sheet in visible:
        yield Sheet(sheet.title if len(visible) > 1 else "", _excel_rows(sheet))


def _excel_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs state a size that cuts the data off
    number = 0
    try:
        for number, cells in enumerate(islice(sheet.iter_rows(), MAX_ROWS), 1):
            yield Row(number, [_as_text(cell) for cell in cells[:MAX_COLUMNS]])
    except Exception:
        raise BrokenStream(number + 1, "the sheet is damaged") from None


def _as_text(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, str | bool):
        return "" if value is None else str(value).strip()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return str(value.total_seconds())
    number = Decimal(f"{value:.15g}")
    if abs(number) >= 10**15:  # Excel has rounded off the last digits
        return f"{number:.5E}"
    if cell.number_format.endswith("%"):
        return f"{(number * 100).normalize():f}%"
    shown_digits = cell.number_format.count("0") if re.fullmatch(r"[0\\\- ]+", cell.number_format) else 0
    return f"{number:f}".zfill(shown_digits)
