"""A workbook's zip file, which stops openpyxl before it holds too much.

openpyxl keeps every XML element that it reads, except the insides of a sheet's rows and of shared strings.
So each part passes through a parser that only counts.
"""

import io
import zipfile
from typing import IO, Any
from xml.parsers import expat

from autoreview.formats.sheets.rows import MAX_ROWS
from autoreview.schema.errors import InputError, TooLarge

MAX_DIRECTORY_BYTES = 1 << 20  # the zip's list of parts; zipfile holds an object for each
MAX_KEPT_ELEMENTS = 200_000  # styles, merged cells, links and the like
MAX_KEPT_BYTES = 32 << 20
MAX_ITEM_BYTES = 4 << 20  # of one row or one shared string
MAX_STRINGS_BYTES = 64 << 20
METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # the others give out all that a block holds at once

_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_ITEMS = {f"{_MAIN} worksheet": f"{_MAIN} row", f"{_MAIN} sst": f"{_MAIN} si"}  # by the root element
_CHUNK_BYTES = 1 << 14


def directory_bytes(file: IO[bytes]) -> int:
    end = zipfile._EndRecData(file)  # type: ignore[attr-defined]
    return end[zipfile._ECD_SIZE] if end else 0  # type: ignore[attr-defined]


class Archive(zipfile.ZipFile):
    def __init__(self, file: IO[bytes], most_bytes: int) -> None:
        self.fp = None  # for __del__
        if directory_bytes(file) > MAX_DIRECTORY_BYTES:
            raise TooLarge(f"the workbook's list of parts is larger than {MAX_DIRECTORY_BYTES >> 20} MB")
        super().__init__(file)
        self.most_bytes = most_bytes
        self.read_bytes = self.text_chars = self.kept_elements = self.kept_bytes = self.strings_bytes = 0
        self.check_size(sum(member.file_size for member in self.infolist()))

    def check_size(self, size: int) -> None:
        if size > self.most_bytes:
            raise TooLarge(f"larger than {self.most_bytes >> 20} MB once decompressed")

    def count_text(self, chars: int) -> None:
        self.text_chars += chars
        self.check_size(self.text_chars)

    def open(self, name: Any, *args: Any, **options: Any) -> Any:
        """openpyxl streams what it opens."""
        return _Part(self, name, is_streamed=True)

    def read(self, name: Any, pwd: Any = None) -> bytes:
        with _Part(self, name, is_streamed=False) as part:
            return part.readall()


class _Part(io.RawIOBase):
    def __init__(self, archive: Archive, name: str, *, is_streamed: bool) -> None:
        if archive.getinfo(name).compress_type not in METHODS:
            raise zipfile.BadZipFile
        self.archive, self.source = archive, zipfile.ZipFile.open(archive, name)
        self.is_streamed = is_streamed
        self.item: str | None = None  # the element that openpyxl lets go of when it ends
        self.size = self.items = self.inside = self.mark = 0  # `mark`: where the open item or gap began
        self.parser = expat.ParserCreate(namespace_separator=" ")
        self.parser.StartDoctypeDeclHandler = _refuse_doctype
        self.parser.StartElementHandler, self.parser.EndElementHandler = self._root, self._end

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self.source.read(min(len(buffer), _CHUNK_BYTES))
        self.parser.Parse(chunk)
        self.size += len(chunk)
        self.archive.read_bytes += len(chunk)  # several sheets may name one part
        if self.item == f"{_MAIN} si":
            self.archive.strings_bytes += len(chunk)
        self._check()
        if not chunk:
            self._end_gap(self.size)
        buffer[: len(chunk)] = chunk
        return len(chunk)

    def _check(self) -> None:
        archive, pending = self.archive, self.size - self.mark
        archive.check_size(archive.read_bytes)
        unparsed = self.size - self.parser.CurrentByteIndex  # of a tag that has not ended yet
        if (pending if self.inside else unparsed) > MAX_ITEM_BYTES:
            raise TooLarge(f"a row or a text in the workbook is larger than {MAX_ITEM_BYTES >> 20} MB")
        if archive.kept_elements > MAX_KEPT_ELEMENTS or archive.kept_bytes + pending > MAX_KEPT_BYTES:
            raise TooLarge(
                f"the workbook has more than {MAX_KEPT_ELEMENTS:,} elements or {MAX_KEPT_BYTES >> 20} MB "
                "besides its cells, such as styles; save it as CSV"
            )
        if self.items > MAX_ROWS or archive.strings_bytes > MAX_STRINGS_BYTES:
            raise TooLarge(
                f"the workbook has more than {MAX_ROWS:,} rows in a sheet, or than {MAX_ROWS:,} "
                f"or {MAX_STRINGS_BYTES >> 20} MB of different texts; save it as CSV"
            )

    def _root(self, name: str, attributes: dict[str, str]) -> None:
        self.item = _ITEMS.get(name) if self.is_streamed else None
        self.parser.StartElementHandler = self._start

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if name == self.item:
            if not self.inside:
                self._end_gap(self.parser.CurrentByteIndex)
            self.inside += 1
            self.items += 1
        elif not self.inside:
            self.archive.kept_elements += 1

    def _end(self, name: str) -> None:
        if name == self.item:
            self.inside -= 1
            if not self.inside:
                self.mark = self.parser.CurrentByteIndex

    def _end_gap(self, at: int) -> None:
        self.archive.kept_bytes += max(at - self.mark - len("</x:row>\r\n"), 0)
        self.mark = at


def _refuse_doctype(*declaration: Any) -> None:
    raise InputError("the workbook declares XML entities, which no spreadsheet writes")
