"""Reads a large import's documents on several cores, and gives their records in order.

Calls come back with their turns packed, since unpickling each word would cost as much as reading it.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from multiprocessing.process import BaseProcess
from typing import NamedTuple

from autoreview.formats.pieces import Piece, Unread, read_piece
from autoreview.formats.records import Entry, Options, Record
from autoreview.schema.packing import PackedTurns

MOST_PROCESSES = 4  # the one that stores the calls cannot keep up with more
ALONE_CHARS = 16 << 20  # so much is read in about the time that another process takes to start
BUNDLE_CHARS = 1 << 20
AHEAD_CHARS = 16 << 20  # enough work to last while a batch is stored
LEAST_CHARS = 2_000  # what a piece weighs, however short
SWITCH_S = 0.0005  # results come through a pipe 64 KB at a time, and each read waits for the interpreter

Read = list[list[Record]]


def read_packed(pieces: Iterable[Piece], options: Options) -> Iterator[list[Record]]:
    """A `Reader` whose entries have `packed` turns. A small input starts no process."""
    ahead: deque[_Bundle] = deque()
    unread_chars = 0
    with closing(_Processes(options)) as processes:
        for bundle in _bundles(pieces):
            unread_chars += bundle.chars * bundle.is_unread
            is_shared = bundle.is_unread and unread_chars > ALONE_CHARS
            ahead.append(bundle._replace(reading=processes.begin(bundle.pieces)) if is_shared else bundle)
            while ahead and (not ahead[0].reading or sum(one.chars for one in ahead) > AHEAD_CHARS):
                yield from ahead.popleft().records(options)
        while ahead:
            yield from ahead.popleft().records(options)


class _Bundle(NamedTuple):
    pieces: list[Piece]
    chars: int
    reading: "Future[Read] | None" = None

    @property
    def is_unread(self) -> bool:
        return any(isinstance(piece, Unread) for piece in self.pieces)

    def records(self, options: Options) -> Read:
        if self.reading:
            with suppress(BrokenExecutor):  # a process was killed, or could not start
                return self.reading.result()
        return _read(self.pieces, options)


def _bundles(pieces: Iterable[Piece]) -> Iterator[_Bundle]:
    held: list[Piece] = []
    chars = 0
    for piece in pieces:
        held.append(piece)
        size = len(piece.document.text) if isinstance(piece, Unread) else getattr(piece, "size", 0)
        chars += max(size, LEAST_CHARS)
        if chars >= BUNDLE_CHARS:
            yield _Bundle(held, chars)
            held, chars = [], 0
    yield _Bundle(held, chars)


def _read(pieces: list[Piece], options: Options) -> Read:
    return [list(map(_packed, read_piece(piece, options))) for piece in pieces]


def _packed(record: Record) -> Record:
    if not isinstance(record, Entry) or record.values_only:
        return record
    return replace(
        record, call=record.call.model_copy(update={"turns": []}), packed=PackedTurns.of(record.call)
    )


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Processes:
    """They start with the first work. Without them an import is only slower."""

    def __init__(self, options: Options) -> None:
        self.options, self.count = options, min(cores(), MOST_PROCESSES)
        self.pool: ProcessPoolExecutor | None = None
        self.usual_switch_s = sys.getswitchinterval()
        sys.setswitchinterval(SWITCH_S)

    def begin(self, pieces: list[Piece]) -> "Future[Read] | None":
        if self.count < 2:
            return None
        try:
            # Not forked: a copy of this process would share its database connection and its locks.
            self.pool = self.pool or ProcessPoolExecutor(
                self.count, multiprocessing.get_context("spawn"), _set_up, (self.options,)
            )
            return self.pool.submit(_read_there, pieces)
        except (BrokenExecutor, NotImplementedError, OSError):
            self.count = 0
            return None

    def close(self) -> None:
        sys.setswitchinterval(self.usual_switch_s)
        if self.pool:
            self.pool.shutdown(cancel_futures=True)


_options = Options()  # in a reading process


def _set_up(options: Options) -> None:
    global _options
    _options = options
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    threading.Thread(target=_end_with, args=[multiprocessing.parent_process()], daemon=True).start()
    gc.set_threshold(100_000)  # a call's words come and go without making cycles


def _end_with(parent: BaseProcess) -> None:
    """The pool's processes would wait for ever for work from one that was killed."""
    parent.join()
    os._exit(1)


def _read_there(pieces: list[Piece]) -> Read:
    return _read(pieces, _options)
