"""The rows of a sheet as text, and those of a CSV file."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple, TextIO

from autoreview.formats.documents import BrokenStream
from autoreview.formats.records import NOT_UTF8
from autoreview.formats.sheets.columns import HEADER_ROWS, is_header

MAX_LINE_CHARS = 1 << 20
MAX_COLUMNS = 4_096  # room for a live and a gold value of every field
MAX_ROWS = 1 << 20  # Excel's own limit
MOST_REREADS = 10  # of the file so far, after quotes that were never closed
TOO_LONG = f"a row is longer than {MAX_LINE_CHARS:,} characters"
TOO_MANY_COLUMNS = f"a row has more than {MAX_COLUMNS:,} columns"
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
        if len(line) - line.endswith("\n") > MAX_LINE_CHARS:
            raise BrokenStream(number, TOO_LONG)
        yield line.lstrip("\ufeff")


def _split(line: str, delimiter: str) -> list[str]:
    return [cell.strip().strip('"') for cell in line.split(delimiter, MAX_COLUMNS)]


def _csv_rows(lines: Iterator[str], delimiter: str) -> Iterator[Row]:
    """A stray quote spoils its own line alone: the lines that it swallowed are read again."""
    again: deque[str] = deque()
    taken: list[str] = []
    row_chars = reread_chars = done_chars = 0

    def take() -> str | None:
        nonlocal row_chars
        line = again.popleft() if again else next(lines, None)
        if line is not None:
            taken.append(line)
            row_chars += len(line)
        if row_chars > MAX_LINE_CHARS and len(taken) > 1:
            raise csv.Error
        return line

    number = 1
    while True:
        taken.clear()
        row_chars = 0
        try:
            reader = csv.reader(iter(take, None), delimiter=delimiter, skipinitialspace=True, strict=True)
            yield _checked(number, next(reader))
        except StopIteration:
            return
        except csv.Error:
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            reread_chars += row_chars - len(taken[0])
            if reread_chars > MOST_REREADS * (done_chars + MAX_LINE_CHARS):
                raise BrokenStream(number, "too many quotes are not closed") from None
            yield _loosely(number, taken[0], delimiter)
        done_chars += len(taken[0])
        number += len(taken)


def _loosely(number: int, line: str, delimiter: str) -> Row:
    """Accepts padding after a closing quote; any other break of the quoting rules is a fault."""
    padding = re.compile(f'" +(?={re.escape(delimiter)}|$)')
    try:
        reader = csv.reader([padding.sub('"', line)], delimiter=delimiter, skipinitialspace=True, strict=True)
        return _checked(number, next(reader))
    except csv.Error as error:
        fault = 'a quote is not closed; inside quotes, write a quote as ""'
        if "field limit" in str(error):
            fault = f"a cell is longer than {csv.field_size_limit():,} characters"
        return _checked(number, _split(line, delimiter), fault)


def _checked(number: int, cells: list[str], fault: str | None = None) -> Row:
    if any(cells[MAX_COLUMNS:]):
        raise BrokenStream(number, TOO_MANY_COLUMNS)
    try:
        if b"\0" in "".join(cells).encode():
            fault = "the row holds a NUL character"
    except UnicodeEncodeError:
        cells, fault = [cell.encode(errors="replace").decode() for cell in cells], NOT_UTF8
    return Row(number, list(map(str.strip, cells[:MAX_COLUMNS])), fault)
