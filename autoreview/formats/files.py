"""Opens a file, tells what it holds and hands it to the right reader."""

import gzip
import io
import re
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import IO, Any, TextIO

from autoreview.formats import captions
from autoreview.formats.decoding import AsUtf8
from autoreview.formats.documents import CHUNK_CHARS, BrokenStream, split_documents
from autoreview.formats.parsing import read_transcript
from autoreview.formats.pieces import Piece, Unread, read_files
from autoreview.formats.records import Entry, Options, Problem, Record
from autoreview.schema.calls import MAX_CALL_BYTES
from autoreview.schema.errors import InputError, TooLarge

GZIP_MAGIC = b"\x1f\x8b"
ZIP_MAGIC = b"PK\x03\x04"
OLD_EXCEL_MAGIC = b"\xd0\xcf\x11\xe0"
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
MAX_BLANK_BYTES = MAX_CALL_BYTES  # in a row


def suffix_of(source: str) -> str:
    return PurePath(source.lower().removesuffix(".gz")).suffix


def read_stream(
    file: IO[bytes], source: str, options: Options, *, name: str | None = None, is_json: bool = False
) -> Iterator[Record]:
    """Everything in one file, in order. Bad content never raises.

    `source` is the file's name. `name` stands in for it as the id of a transcript that brings none.
    """
    return read_files([(source, cut_stream(file, source, options, name, is_json))], options)


def cut_stream(
    file: IO[bytes], source: str, options: Options, name: str | None = None, is_json: bool = False
) -> Iterator[Piece]:
    try:
        plain = _decompressed(file, options.most_bytes)
        if plain.peek(4).startswith(ZIP_MAGIC):
            yield from _read_workbook(plain, source, options)
            return
        suffix = suffix_of(source)
        text, head = _as_text(plain, suffix)
        name = PurePath(source.removesuffix(".gz")).stem if name is None else name
        if (
            is_json
            or suffix in JSON_SUFFIXES
            or (suffix not in TABLE_SUFFIXES and re.match(r"\s*[\[{]", head))
        ):
            yield from _cut_json(text, head, source, name)
        elif suffix in captions.SUFFIXES or captions.matches(head):
            yield from _read_captions(text, head, source, name, options)
        else:
            yield from _read_csv(text, head, source, options)
    except BrokenStream as error:
        yield Problem(source, error.line, f"{error}; nothing after it was read")
    except InputError as error:
        yield Problem(source, None, str(error), too_large=isinstance(error, TooLarge))
    except (EOFError, zlib.error, gzip.BadGzipFile):
        yield Problem(source, None, "the gzip data is damaged or cut short; nothing after that was read")


def _decompressed(file: IO[bytes], most_bytes: int | None) -> io.BufferedReader:
    buffered: io.BufferedReader = io.BufferedReader(_Metered(file, None), CHUNK_CHARS)
    if not buffered.peek(2).startswith(GZIP_MAGIC):
        return buffered
    return io.BufferedReader(_Metered(gzip.GzipFile(fileobj=buffered), most_bytes), CHUNK_CHARS)


def _as_text(file: io.BufferedReader, suffix: str) -> tuple[TextIO, str]:
    """The stream, and its beginning, which has been read from it."""
    if file.peek(4).startswith(OLD_EXCEL_MAGIC):
        raise InputError("an .xls or password-protected workbook; save it as .xlsx or CSV")
    # JSON is UTF-8 by its standard, and so one bad byte spoils only its own line.
    if suffix in TABLE_SUFFIXES or not re.match(rb"(\xef\xbb\xbf)?\s*[\[{]", file.peek(4)):
        file = io.BufferedReader(AsUtf8(file), CHUNK_CHARS)
    text = io.TextIOWrapper(file, encoding="utf-8-sig", errors="surrogateescape")
    head = text.read(CHUNK_CHARS)
    if not head.strip() and len(head) < CHUNK_CHARS:
        raise InputError("it is empty")
    return text, head


def _cut_json(text: TextIO, head: str, source: str, name: str) -> Iterator[Unread]:
    for count, document in enumerate(split_documents(text, head), 1):
        yield Unread(source, document, f"{name}-{count}" if name and count > 1 else name)


def _read_captions(text: TextIO, head: str, source: str, name: str, options: Options) -> Iterator[Record]:
    content = head + text.read(captions.MAX_CHARS)
    for record in read_transcript(partial(captions.read, content), "Captions", options, source, None, name):
        yield replace(record, size=len(content)) if isinstance(record, Entry) else record


def _read_csv(text: TextIO, head: str, source: str, options: Options) -> Iterator[Record]:
    from autoreview.formats.sheets.rows import csv_sheet
    from autoreview.formats.sheets.tables import read_sheet

    return read_sheet(csv_sheet(text, head), source, options)


def _read_workbook(file: IO[bytes], source: str, options: Options) -> Iterator[Record]:
    from autoreview.formats.sheets.tables import read_sheet
    from autoreview.formats.sheets.workbooks import MAX_WORKBOOK_BYTES, workbook_sheets

    with tempfile.TemporaryFile() as copy:  # a zip is read from its end, and a pipe cannot seek
        shutil.copyfileobj(_Metered(file, MAX_WORKBOOK_BYTES), copy)
        for sheet in workbook_sheets(copy, options.most_bytes):
            yield from read_sheet(sheet, source, options)


class _Metered(io.RawIOBase):
    """Reads from a file without ever closing it, and stops at a limit."""

    def __init__(self, file: IO[bytes] | gzip.GzipFile, most_bytes: int | None) -> None:
        self.file, self.most_bytes, self.count, self.blanks = file, most_bytes, 0, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = (
            self.file.read1(len(buffer))
            if isinstance(self.file, gzip.GzipFile)
            else self.file.read(len(buffer))
        )
        self.count += len(chunk)
        if self.most_bytes and self.count > self.most_bytes:
            raise TooLarge(f"larger than {self.most_bytes >> 20} MB once decompressed; the rest was not read")
        self.blanks = self.blanks + len(chunk) if chunk.isspace() else 0
        if self.blanks > MAX_BLANK_BYTES:
            raise TooLarge(f"more than {MAX_BLANK_BYTES >> 20} MB of blanks in a row; the rest was not read")
        buffer[: len(chunk)] = chunk
        return len(chunk)
