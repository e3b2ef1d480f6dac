"""Cuts a stream of JSON into documents, holding only one at a time."""

import json
import re
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple, TextIO

from autoreview.schema.calls import MAX_CALL_BYTES, TOO_DEEP
from autoreview.schema.errors import InputError

CHUNK_CHARS = 1 << 16
MOST_SKIPPED_CHARS = 8 * MAX_CALL_BYTES
MAX_CONTAINERS = 500_000
MAX_COMMAS = 2_000_000
MOST_READ_CHARS = 4 << 20  # at once, and so before the limits are checked again
TOO_LARGE = (
    f"past the limits for one call: {MAX_CALL_BYTES >> 20} MB, "
    f"{MAX_CONTAINERS:,} objects and lists, {MAX_COMMAS:,} commas"
)

_SPACE = re.compile(r"[\s\ufeff]*")
# A pretty-printed object ends its first line on an opening or a comma, and no object starts the next.
_SPREAD_OBJECT = re.compile(r"\s*\{(?:[^\n]*[,\[{])?[ \t]*\n\s*?(?:[ \t]\{|[\"}])")
_ARRAY = re.compile(r"\s*\[")
_DECODER = json.JSONDecoder()


class Document(NamedTuple):
    line: int
    text: str
    element: int | None = None  # its place in an array, which may be all on one line


class BrokenStream(InputError):
    """A fault past which the next document cannot be found."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


def is_too_large(text: str) -> bool:
    """Parsed, a text of nothing but `{},` would take a hundred times its size, so those are counted too."""
    return len(text) > MAX_CONTAINERS and (
        len(text) > MAX_CALL_BYTES
        or text.count("{") + text.count("[") > MAX_CONTAINERS
        or text.count(",") > MAX_COMMAS
        or (not text.isascii() and len(text.encode(errors="replace")) > MAX_CALL_BYTES)
    )


def split_documents(stream: TextIO, head: str = "") -> Iterator[Document]:
    """The documents of JSON Lines, an array or pretty-printed objects.

    `head` is what has been read from `stream` already.
    """
    head += stream.read(CHUNK_CHARS)
    if _ARRAY.match(head) or _SPREAD_OBJECT.match(head):
        return _Scanner(stream, head).documents()
    return _lines(stream, head)


def _lines(stream: TextIO, head: str) -> Iterator[Document]:
    number = 1
    while block := head + stream.readline(MAX_CALL_BYTES + 1):
        # Without a head it is one line, which need not be searched for its end.
        if not block.isspace():
            lines = enumerate(block.split("\n") if head else [block.removesuffix("\n")], number)
            yield from (Document(line, text) for line, text in lines if text and not text.isspace())
        number += block.count("\n") if head else block.endswith("\n")
        if len(block) > MAX_CALL_BYTES and not block.endswith("\n"):
            _skip_line(stream, number)
            number += 1
        head = stream.read(CHUNK_CHARS) if block.isspace() else ""  # blank lines go by in bulk


def _skip_line(stream: TextIO, number: int) -> None:
    for _ in range(MOST_SKIPPED_CHARS // CHUNK_CHARS):
        rest = stream.readline(CHUNK_CHARS)
        if not rest or rest.endswith("\n"):
            return
    raise BrokenStream(number, f"the line has no end within {MOST_SKIPPED_CHARS >> 20} MB")


class _Scanner:
    """Walks over values that may span lines, entering the arrays at the top level."""

    def __init__(self, stream: TextIO, head: str) -> None:
        self.stream, self.buffer, self.at, self.line = stream, head, 0, 1

    def documents(self) -> Iterator[Document]:
        while mark := self._peek():
            if mark == "[":
                yield from self._elements()
            else:
                yield Document(self.line, self._value())

    def _elements(self) -> Iterator[Document]:
        self._take(self.at + 1)
        for element in count():
            if (mark := self._peek()) == "]":
                break
            if not mark:
                raise BrokenStream(self.line, "the file ends before its array does")
            yield Document(self.line, self._value(), element)
            if self._peek() == ",":
                self._take(self.at + 1)
        self._take(self.at + 1)

    def _value(self) -> str:
        while True:
            try:
                return self._take(_DECODER.raw_decode(self.buffer, self.at)[1])
            except RecursionError:
                raise BrokenStream(self.line, TOO_DEEP) from None
            except json.JSONDecodeError as error:
                cut_short = error.msg.startswith("Unterminated") or len(self.buffer) - error.pos < 16
                line = self.line + self.buffer.count("\n", self.at, error.pos)
                if not (cut_short and self._fill()):
                    raise BrokenStream(line, f"not valid JSON: {error.msg.lower()}") from None
            except ValueError:
                raise BrokenStream(self.line, "not valid JSON: a number has too many digits") from None

    def _peek(self) -> str:
        """The next character that is not a space; empty at the end."""
        while True:
            space = _SPACE.match(self.buffer, self.at)
            self._take(space.end() if space else self.at)
            if self.at < len(self.buffer) or not self._fill():
                return self.buffer[self.at : self.at + 1]

    def _take(self, end: int) -> str:
        text, self.at = self.buffer[self.at : end], end
        self.line += text.count("\n")
        return text

    def _fill(self) -> bool:
        held = len(self.buffer) - self.at
        if is_too_large(self.buffer[self.at :]):
            raise BrokenStream(self.line, TOO_LARGE)
        more = self.stream.read(min(max(held, 4 * CHUNK_CHARS), MOST_READ_CHARS, MAX_CALL_BYTES + 1 - held))
        self.buffer, self.at = self.buffer[self.at :] + more, 0
        return bool(more)
