"""Keeps replies, so that nothing is paid for twice, and counts each day's tokens."""

import sqlite3
import weakref
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from autoreview.schema.errors import InputError


class Reply(NamedTuple):
    key: str
    call: str  # replies hold health data, so each is filed under the call that it is about
    content: str


class Store(Protocol):
    """Used only from the thread that asks."""

    def find(self, keys: Sequence[str]) -> dict[str, str]: ...

    def keep(self, replies: Iterable[Reply]) -> None: ...

    def spend(self, tokens: int) -> int:
        """Add to today's tokens in one atomic step, and return their total. A refund is negative."""


class FileStore:
    """An SQLite file that only its owner may read; without a path, memory."""

    def __init__(self, path: Path | None = None) -> None:
        try:
            if path:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch(mode=0o600)
            self._database = sqlite3.connect(path or ":memory:", timeout=30, check_same_thread=False)
            weakref.finalize(self, self._database.close)
            self._database.executescript(
                "CREATE TABLE IF NOT EXISTS reply (key TEXT PRIMARY KEY, call TEXT, content TEXT);"
                "CREATE TABLE IF NOT EXISTS spending (day TEXT PRIMARY KEY, tokens INTEGER);"
            )
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"{path}: cannot keep the LLM's replies here ({error})") from None

    def find(self, keys: Sequence[str]) -> dict[str, str]:
        query = "SELECT key, content FROM reply WHERE key = ?"
        return dict(row for key in keys for row in self._database.execute(query, (key,)))

    def keep(self, replies: Iterable[Reply]) -> None:
        with self._database:
            self._database.executemany("INSERT OR REPLACE INTO reply VALUES (?, ?, ?)", replies)

    def spend(self, tokens: int) -> int:
        with self._database:
            rows = self._database.execute(
                "INSERT INTO spending VALUES (date('now'), ?) "
                "ON CONFLICT DO UPDATE SET tokens = tokens + excluded.tokens RETURNING tokens",
                (tokens,),
            ).fetchall()
        return int(rows[0][0])
