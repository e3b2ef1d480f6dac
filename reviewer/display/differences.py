"""Marking where texts differ."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

# Digits count singly, so "eight 5-0" and "850" agree. A point between digits is not mere punctuation.
TOKEN = re.compile(r"\d|(?<=\d)\.(?=\d)|[^\W\d_]+(?:['’][^\W\d_]+)?")
DIGITS = dict(
    zip(
        ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"),
        "0123456789",
        strict=True,
    )
)
CONTEXT_CHARS = 28


class Run(NamedTuple):
    text: str
    kind: str = ""  # "differs"; "gap" where something is missing; "blank" where only another row has more


def tokens(text: str) -> tuple[str, ...]:
    return tuple(DIGITS.get(token, token) for token in map(str.casefold, TOKEN.findall(text)))


def align_characters(anchor: str, others: Sequence[str]) -> list[list[Run]]:
    """One row for `anchor` and one for each other, padded with gaps so that their columns line up.

    The others are marked where they differ from the anchor, and the anchor where it differs from the first.
    """
    rows = [_against(anchor, text) for text in (anchor, *others)]
    widths = [max(map(len, slot)) for slot in zip(*rows, strict=True)]
    grid = [
        [char for slot, width in zip(row, widths, strict=True) for char in _pad(slot, width)] for row in rows
    ]
    references = [grid[1] if others else grid[0], *[grid[0]] * len(others)]
    return [_merge(map(_cell, row, reference)) for row, reference in zip(grid, references, strict=True)]


def mark_words(text: str, best: str) -> list[Run]:
    """`text` with the words marked that `best` lacks, and a gap wherever it drops some of `best`."""
    spans = [match.span() for match in TOKEN.finditer(text)]
    runs, at = [], 0
    edits = Levenshtein.opcodes(tokens(best), tokens(text))
    marked = {end for edit in edits if edit.tag == "replace" for end in (edit.dest_start, edit.dest_end)}
    for edit in edits:
        if edit.tag == "delete" and edit.dest_start not in marked:
            start = end = spans[edit.dest_start - 1][1] if edit.dest_start else 0
            runs += [Run(text[at:start]), Run("", "gap")]
            at = end
        elif edit.tag in ("replace", "insert"):
            start, end = spans[edit.dest_start][0], spans[edit.dest_end - 1][1]
            between = text[at:start]
            joins = runs and runs[-1].kind == "differs" and not TOKEN.search(between)
            runs += [Run(between, "differs" if joins else ""), Run(text[start:end], "differs")]
            at = end
    return _merge(run for run in [*runs, Run(text[at:])] if run.text or run.kind)


def shorten(runs: Sequence[Run]) -> list[Run]:
    """Cut the middle out of long unmarked stretches, keeping the words next to each difference."""
    shortened = []
    for index, run in enumerate(runs):
        if not run.kind and len(run.text) > 3 * CONTEXT_CHARS:
            head = run.text[:CONTEXT_CHARS].rpartition(" ")[0] if index else ""
            tail = run.text[-CONTEXT_CHARS:].partition(" ")[2] if index < len(runs) - 1 else ""
            run = Run(f"{head} … {tail}")
        shortened.append(run)
    return shortened


def _against(anchor: str, text: str) -> list[str]:
    """`text` in slots: what it inserts before each character of `anchor`, then what stands in its place."""
    slots = [""] * (2 * len(anchor) + 1)
    for edit in Levenshtein.opcodes([char.casefold() for char in anchor], [char.casefold() for char in text]):
        piece = text[edit.dest_start : edit.dest_end]
        if edit.tag == "insert":
            slots[2 * edit.src_start] += piece
        else:
            for offset, char in enumerate(piece):
                slots[2 * (edit.src_start + offset) + 1] = char
    return slots


def _pad(slot: str, width: int) -> list[str]:
    return [*slot, *[""] * (width - len(slot))]


def _cell(char: str, reference: str) -> Run:
    if not char:
        return Run(" ", "gap" if reference else "blank")
    return Run(char, "" if char.casefold() == reference.casefold() else "differs")


def _merge(runs: Iterable[Run]) -> list[Run]:
    return [
        Run("".join(run.text for run in group), kind) for kind, group in groupby(runs, lambda run: run.kind)
    ]
