"""Groups things by call id without holding them in memory."""

import os
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from typing import Any

import pydantic_core

IN_MEMORY_BYTES = 8 << 20


class Spool:
    """Past a few megabytes, items wait in a private, nameless temporary file; only the ids stay in memory."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        self._last: dict[str, int] = {}  # each item points back to the one before it

    def add(self, key: str, item: Any) -> None:
        previous, self._last[key] = self._last.get(key), self._file.seek(0, os.SEEK_END)
        self._file.write(pydantic_core.to_json([previous, item]) + b"\n")

    def get(self, key: str) -> list[Any]:
        return list(self.latest_first(key))[::-1]

    def latest_first(self, key: str) -> Iterator[Any]:
        offset = self._last.get(key)
        while offset is not None:
            self._file.seek(offset)
            offset, item = pydantic_core.from_json(self._file.readline())
            yield item

    def __len__(self) -> int:
        return len(self._last)

    def __iter__(self) -> Iterator[str]:
        """The keys, in order of first appearance."""
        return iter(self._last)

    def close(self) -> None:
        self._file.close()
