"""Where a call names the rows of a group, by the words of their keys."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autoreview.link.pieces import Pieces
from autoreview.link.queries import Query, phrase_pieces
from autoreview.spoken.words import FRAME, MONTHS, ORDINALS, TENS, UNITS

KEY_MARKS = 6
_DATE = re.compile(r"\d{4}-(\d\d)-(\d\d)")
_BESIDE = 10  # pieces


def row_inputs(queries: Sequence[Query], call: Pieces) -> dict[str, Any]:
    """The pointer's inputs for each distinct row, and the row of each query. Fields of no group share one."""
    rows = {(query.keys, query.row): query for query in queries}
    marks = {keys: _key_marks(keys, call) for keys in {keys for keys, _ in rows}}
    numbers = {row: number for number, row in enumerate(rows)}
    return {
        "keys": np.stack([marks[keys][row] for keys, row in rows]),
        "places": np.array([query.traits[1] for query in rows.values()], np.int64),
        "rows": np.array([numbers[query.keys, query.row] for query in queries], np.int64),
    }


def _key_marks(keys: tuple[str, ...], call: Pieces) -> NDArray[np.float32]:
    """For each row and piece, three signs that it names this row, each followed by the same of any other.

    They are a word of the key, two such words together, and a word that was first said beside the key.
    """
    marks = np.zeros((len(keys) or 1, len(call), KEY_MARKS), np.float32)
    if not keys:
        return marks
    said = np.array([list(map(words.__contains__, call.words)) for words in map(_key_words, keys)])
    firsts = {word: at for at, word in reversed(list(enumerate(call.words)))}
    first = np.array([firsts[word] for word in call.words])
    paired = np.zeros_like(said)
    for gap in (1, 2):
        pairs = said[:, gap:] & said[:, :-gap] & (first[gap:] != first[:-gap])
        paired[:, gap:] |= pairs
        paired[:, :-gap] |= pairs
    is_telling = np.array([len(word) > 2 and word not in FRAME for word in call.words])
    named = np.where(paired.any(1, keepdims=True), paired, said)
    recalled = _nearest(named, call)[:, first] & is_telling & (first < np.arange(len(call)) - _BESIDE)
    for index, sign in enumerate((said, paired, recalled)):
        marks[..., 2 * index], marks[..., 2 * index + 1] = sign, sign.sum(0) > sign
    return marks


def _nearest(named: NDArray[np.bool_], call: Pieces) -> NDArray[np.bool_]:
    """For each piece, the rows that are named nearest to it in its turn."""
    nearest = np.zeros_like(named)
    for gap in sorted(range(-_BESIDE, _BESIDE + 1), key=abs):
        at = np.clip(np.arange(len(call)) + gap, 0, len(call) - 1)
        nearest |= named[:, at] & (call.turn[at] == call.turn) & ~nearest.any(0)
    return nearest


def in_spoken_order(queries: list[Query], call: Pieces) -> list[Query]:
    """Rows take their places from the order in which the call first names their keys, if it names all."""
    orders = {keys: _spoken_order(keys, call) for keys in {query.keys for query in queries} if len(keys) > 1}
    return [
        replace(query, keys=tuple(query.keys[row] for row in order), row=order.index(query.row))
        if (order := orders.get(query.keys))
        else query
        for query in queries
    ]


def _spoken_order(keys: tuple[str, ...], call: Pieces) -> list[int]:
    first = {word: at for at, word in reversed(list(enumerate(call.words)))}
    telling = [
        {
            word
            for word in _key_words(key)
            if len(word) > 3 and word not in UNITS and word not in ORDINALS and word not in TENS
        }
        for key in keys
    ]
    counts = Counter(word for words in telling for word in words)
    named = [min((first[w] for w in words if counts[w] == 1 and w in first), default=0) for words in telling]
    return sorted(range(len(keys)), key=named.__getitem__) if all(named) else []


def _key_words(key: str) -> set[str]:
    if date := _DATE.fullmatch(key):
        month, day = int(date[1]), int(date[2])
        parts = {day} if day <= 20 or day == 30 else {day - day % 10, day % 10}
        words = {word for word, n in MONTHS.items() if n == month}
        words |= {word for word, n in ORDINALS.items() if n in parts and (n == day or n < 10)}
        words |= {word for word, n in TENS.items() if n in parts}
        return words | {str(month), *date.groups(), *(f"{day}{end}" for end in ("", "st", "nd", "rd", "th"))}
    words = set(phrase_pieces(key).words) - {""}
    words |= {word[-size:] for word in words if word.isdigit() for size in (3, 4)}
    return words | {word for word, n in UNITS.items() if str(n) in key}
