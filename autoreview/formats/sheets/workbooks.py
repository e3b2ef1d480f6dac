"""The sheets of an Excel workbook, as text."""

import re
import warnings
from collections.abc import Iterator
from datetime import date, time, timedelta
from decimal import Decimal
from types import SimpleNamespace
from typing import IO, Any

from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.worksheet._reader import WorkSheetParser

from autoreview.formats.documents import BrokenStream
from autoreview.formats.sheets.archives import Archive
from autoreview.formats.sheets.rows import MAX_COLUMNS, MAX_LINE_CHARS, TOO_LONG, TOO_MANY_COLUMNS, Row, Sheet
from autoreview.schema.errors import InputError, TooLarge

MAX_WORKBOOK_BYTES = 512 << 20
MAX_SHEETS = 1_000


def workbook_sheets(file: IO[bytes], most_bytes: int | None) -> Iterator[Sheet]:
    """Every visible sheet. A formula gives the result that was saved with it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            archive = Archive(file, min(most_bytes or MAX_WORKBOOK_BYTES, MAX_WORKBOOK_BYTES))
            reader = ExcelReader(file, read_only=True, data_only=True, keep_links=False)
            reader.archive = archive
            parts = _open(reader)
    except InputError:
        raise
    except Exception:  # openpyxl lets through whatever the zip and XML layers raise
        raise InputError("not a readable .xlsx workbook; save it as .xlsx or CSV") from None
    if len(parts) > MAX_SHEETS:
        raise TooLarge(f"a workbook has at most {MAX_SHEETS:,} sheets")
    for name, part in parts:
        yield Sheet(name if len(parts) > 1 else "", _rows(reader, part))


def _open(reader: Any) -> list[tuple[str, str]]:
    """The name and part of each visible sheet. `load_workbook` would hold a whole sheet to measure it."""
    reader.read_manifest()
    reader.read_strings()
    reader.read_workbook()
    apply_stylesheet(reader.archive, reader.wb)
    return [
        (sheet.name, link.target)
        for sheet, link in reader.parser.find_sheets()
        if sheet.state == "visible" and "chartsheet" not in link.Type
    ]


def _rows(reader: Any, part: str) -> Iterator[Row]:
    """Only the rows and cells that the file holds, whatever size it claims to have."""
    book, number = reader.wb, 0
    try:
        with reader.archive.open(part) as source:
            parser = WorkSheetParser(
                source, reader.shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats
            )
            sheet = SimpleNamespace(parent=book)  # where a cell looks for its format
            for number, cells in parser.parse():
                parser.row_dimensions.clear()
                row = _row(number, [ReadOnlyCell(sheet, **c) for c in cells if c["value"] is not None])
                # A shared string is stored once, however many cells show it.
                reader.archive.count_text(len(row.cells) + sum(map(len, row.cells)))
                yield row
    except InputError:
        raise
    except Exception:
        raise BrokenStream(number + 1, "the sheet is damaged") from None


def _row(number: int, filled: list[Any]) -> Row:
    texts = {cell.column - 1: text for cell in filled if (text := _as_text(cell))}
    width = max(texts, default=-1) + 1
    if width > MAX_COLUMNS:
        raise BrokenStream(number, TOO_MANY_COLUMNS)
    if sum(map(len, texts.values())) > MAX_LINE_CHARS:
        raise BrokenStream(number, TOO_LONG)
    cells = [""] * width
    for index, text in texts.items():
        cells[index] = text
    return Row(number, cells)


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
