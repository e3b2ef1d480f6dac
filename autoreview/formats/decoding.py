"""Text as Excel and Notepad save it into UTF-8."""

import codecs
import io
import re
from typing import Any

from autoreview.schema.errors import InputError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # given a free choice, the detector reads "Muñoz" as "Muńoz"
BLOCK_BYTES = 1 << 16
DAMAGED = "the UTF-16 text is damaged or cut short; nothing after that was read"
_UTF8_IN_CP1252 = re.compile("Ã[\xa0-\xbf]|â€|ï»¿")


class AsUtf8(io.RawIOBase):
    """The first block that is not plain ASCII tells the encoding, however far into the file it comes."""

    def __init__(self, file: io.BufferedReader) -> None:
        self.file, self.ready = file, io.BytesIO()
        self.encoding = ""
        self.decoder: codecs.IncrementalDecoder | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if count := self.ready.readinto(buffer):
            return count
        self.ready = io.BytesIO(self._converted(self._block()))
        return self.ready.readinto(buffer)

    def _block(self) -> bytes:
        """It does not end inside a character."""
        block = bytearray(self.file.read(BLOCK_BYTES))
        while not block[-1:].isascii() and len(block) < 2 * BLOCK_BYTES and (more := self.file.read(2)):
            block += more
        return bytes(block)

    def _converted(self, block: bytes) -> bytes:
        if self.decoder is None:
            if block.isascii():
                return block
            self.encoding = _encoding_of(block)
            self.decoder = codecs.getincrementaldecoder(self.encoding)("surrogateescape")
        try:
            text = self.decoder.decode(block, final=not block)
        except UnicodeDecodeError:
            raise InputError(DAMAGED) from None
        if self.encoding == "cp1252" and text.startswith(("ÿþ", "þÿ")):  # UTF-16's byte-order mark
            raise InputError(DAMAGED)
        if self.encoding == "cp1252" and _UTF8_IN_CP1252.search(text):
            raise InputError("part of it is UTF-8 text and part is not; save it all as UTF-8")
        return text.encode(errors="surrogateescape")


def _encoding_of(block: bytes) -> str:
    from charset_normalizer import from_bytes

    # Codes and figures look like noise to it, so no reading is thrown out for that.
    found = from_bytes(block, cp_isolation=ENCODINGS, threshold=100, preemptive_behaviour=False)
    if not found:
        raise InputError("not UTF-8, UTF-16 or Windows-1252 text; save it as UTF-8")
    return min((match.encoding for match in found), key=ENCODINGS.index)  # valid UTF-8 is no accident
