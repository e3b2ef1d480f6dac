"""Files are first cut into pieces, which is quick. Reading those is slow, and each can be read on its own."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from autoreview.formats import redaction
from autoreview.formats.documents import Document
from autoreview.formats.parsing import read_document
from autoreview.formats.records import Entry, Notice, Options, Problem, Record

MAX_PROBLEMS_IN_A_ROW = 10_000


class Unread(NamedTuple):
    source: str
    document: Document
    name: str  # the id for a transcript that brings none


Piece = Unread | Record  # spreadsheets and captions are read as they are cut
# Gives the records of each piece, in order. It may take pieces ahead of time.
Reader = Callable[[Iterable[Piece], Options], Iterator[list[Record]]]


def read_piece(piece: Piece, options: Options) -> list[Record]:
    records: list[Record] = []
    for record in _parsed(piece, options) if isinstance(piece, Unread) else [piece]:
        if isinstance(record, Entry):
            redaction.black_out(record.call)
            if record.call.redacted:
                records.append(
                    Notice(record.source, record.line, f"call {record.call.id}: {redaction.WARNING}")
                )
        records.append(record)
    return records


def read_one_by_one(pieces: Iterable[Piece], options: Options) -> Iterator[list[Record]]:
    return (read_piece(piece, options) for piece in pieces)


def read_files(
    files: Iterable[tuple[str, Iterable[Piece]]], options: Options, reader: Reader = read_one_by_one
) -> Iterator[Record]:
    """Everything in the files, each given as its name and its pieces, in order."""
    origins: deque[_File] = deque()  # of the pieces that the reader has taken, and not yet given back

    def pieces() -> Iterator[Piece]:
        for source, cut in files:
            file = _File(source)
            for piece in cut:
                origins.append(file)
                yield piece
                if file.is_hopeless:
                    break

    for records in reader(pieces(), options):
        yield from origins.popleft().counted(records)


def _parsed(piece: Unread, options: Options) -> list[Record]:
    line, text, element = piece.document
    return [
        record
        if element is None or isinstance(record, Entry)
        else replace(record, cause=f"[{element}]: {record.cause}")
        for record in read_document(text, options, piece.source, line, piece.name)
    ]


@dataclass
class _File:
    source: str
    problems: int = 0  # since its last call

    @property
    def is_hopeless(self) -> bool:
        return self.problems > MAX_PROBLEMS_IN_A_ROW

    def counted(self, records: list[Record]) -> Iterator[Record]:
        for record in records:
            if self.is_hopeless:
                return
            yield record
            self.problems = 0 if isinstance(record, Entry) else self.problems + isinstance(record, Problem)
            if self.is_hopeless:
                cause = f"more than {MAX_PROBLEMS_IN_A_ROW:,} errors in a row; nothing after them was read"
                yield Problem(self.source, record.line, cause)
