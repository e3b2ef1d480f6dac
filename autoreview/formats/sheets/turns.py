"""A spreadsheet's rows of speech into turns."""

import re
from dataclasses import dataclass

from autoreview.formats.names import squash
from autoreview.formats.speakers import ROLES
from autoreview.formats.transcripts import Stretch, check_turns, from_script
from autoreview.schema.errors import InputError

FIGURES = ("start", "end", "confidence", "turn", "rank")
_LABEL = re.compile(r"^ *([^\W\d]\w{0,15}(?: \w{1,15})?) ?:", re.MULTILINE)


@dataclass
class Speech:
    """One row: a turn, or one alternative of a turn."""

    stretch: Stretch
    turn: float | None
    rank: float | None


def from_rows(rows: list[Speech]) -> list[Stretch]:
    """In order of turn number, or else of time. Ranked rows of one turn become its alternatives."""
    if all(row.turn is not None for row in rows):
        rows = sorted(rows, key=lambda row: (row.turn, row.rank or 0))
    elif all(row.stretch.start is not None for row in rows):
        rows = sorted(rows, key=lambda row: (row.stretch.start, row.rank or 0))
    stretches: list[Stretch] = []
    for last, row in zip([None, *rows], rows, strict=False):
        same_turn = last and last.turn == row.turn and row.stretch.speaker in (last.stretch.speaker, None)
        if last and same_turn and last.rank is not None and (row.rank or 0) > last.rank:
            stretches[-1].alternatives += row.stretch.alternatives
        elif last and same_turn and row.turn is not None and last.stretch == row.stretch:
            continue  # a repeated row is not a second attempt
        else:
            stretches.append(row.stretch)
            check_turns(len(stretches))
    if len({stretch.speaker is None for stretch in stretches}) > 1:
        raise InputError("a turn has no speaker")
    return stretches


def from_cell(script: str) -> list[Stretch]:
    return from_script(script, {squash(name): name for name in _LABEL.findall(script)})


def label(speaker: str) -> str | None:
    """`Bot` and `BOT` are one speaker."""
    return speaker.lower() if speaker.lower() in ROLES else speaker or None
