"""How this recogniser mishears, as counts learned from pseudo-labels on top of general phonetics."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from autoreview.spoken.sounds import ALPHABET, NOTHING, Manner, Register, Sound, meanings
from autoreview.spoken.words import SOUND_ALIKES

Floats = NDArray[np.float32]

SIZE = len(ALPHABET)
DIGITS, LETTERS, SPACE = slice(0, 10), slice(10, 36), 36
ANY_DIGIT, ANY_LETTER, PADDING = SIZE, SIZE + 1, SIZE + 2  # further symbols that a target may hold
TARGET_SYMBOLS = ALPHABET + "#@"
IMPOSSIBLE = -1e4

_COLUMN = {char: index for index, char in enumerate(ALPHABET)} | {NOTHING: SIZE}
_PRIOR_COUNTS = 6.0  # how many observations the general phonetics are worth
_DROPS = {"single": 0.025, "double": 0.12, "gap": 0.5}


@dataclass(frozen=True)
class Costs:
    """Log scores for a list of sounds, against hearing them by chance."""

    gain: Floats  # [sound, target symbol]: for standing for that symbol rather than for nothing
    idle: Floats  # [sound]: for standing for nothing
    drop: Floats  # [doubled, target symbol]: for a symbol that left no sound


class Channel:
    def __init__(self, heard: Counter[tuple[str, str, str]] | None = None) -> None:
        """`heard` counts (register, a sound's notation, character). A dropped character has `-single`,
        `-double` or `-gap`, by its place; `=single` and so on count those that were heard."""
        self.heard = heard or Counter()
        self._counts: dict[tuple[str, str], Floats] = {}
        for (register, sound, char), count in self.heard.items():
            row = self._counts.setdefault((register, sound), np.zeros(SIZE + 1, np.float32))
            row[_COLUMN[char]] += count
        self._rows: dict[tuple[str, Sound], Floats] = {}
        self._confusions = {register: self._learn_confusions(register) for register in ("code", "name")}

    @classmethod
    def merged(cls, parts: Iterable[Counter[tuple[str, str, str]]]) -> Self:
        total: Counter[tuple[str, str, str]] = Counter()
        for part in parts:
            total.update(part)
        return cls(total)

    def to_json(self) -> list[Any]:
        return [[*key, count] for key, count in sorted(self.heard.items())]

    @classmethod
    def from_json(cls, rows: list[Any]) -> Self:
        return cls(Counter({(register, sound, char): count for register, sound, char, count in rows}))

    def costs(self, register: Register, sounds: Sequence[Sound]) -> Costs:
        """Row 0 of the result is for padding; `sounds[i]` is row `i + 1`."""
        if len(self._rows) > 100_000:
            self._rows.clear()
        meaning = np.array([self._meaning(register, sound) for sound in sounds], np.float32).reshape(
            -1, SIZE + 1
        )
        base = self._frequencies(register)
        gain = np.full((len(sounds) + 1, PADDING + 1), IMPOSSIBLE, np.float32)
        idle = np.zeros(len(sounds) + 1, np.float32)
        idle[1:] = np.log(meaning[:, SIZE])
        gain[1:, :SIZE] = np.log(meaning[:, :SIZE] / base)
        for symbol, chars in ((ANY_DIGIT, DIGITS), (ANY_LETTER, LETTERS)):
            gain[1:, symbol] = np.log(meaning[:, chars].sum(axis=1) / base[chars].sum())
        return Costs(gain - idle[:, None], idle, self._drops(register))

    def risks(self, register: Register) -> dict[str, float]:
        """For each character, the chance that hearing it means something else."""
        return dict(zip(ALPHABET, (1 - self._confusions[register].diagonal()).tolist(), strict=False))

    def _meaning(self, register: str, sound: Sound) -> Floats:
        """The chance of each character, and last of nothing, given the sound."""
        row = self._rows.get((register, sound))
        if row is None:
            confusions = self._confusions[register]
            row = np.zeros(SIZE + 1, np.float32)
            for char, p in meanings(sound).items():
                row += p * confusions[_COLUMN[char]]
            if sound.is_cued:
                row *= 0.2
                row[_COLUMN[sound.char]] += 0.8
            elif sound.manner is Manner.REPEATED:
                row *= 0.85
                row[SIZE] += 0.15
            # Other lone characters are already in the confusions.
            if sound.manner not in (Manner.BARE, Manner.GAP) or sound.char == "O":
                row = self._with_counts(register, sound.notation, row)
            self._rows[register, sound] = row
        return row

    def _with_counts(self, register: str, sound: str, prior: Floats, worth: float = _PRIOR_COUNTS) -> Floats:
        counts = self._counts.get((register, sound))
        return prior if counts is None else (counts + worth * prior) / (counts.sum() + worth)

    def _learn_confusions(self, register: str) -> Floats:
        table = _general_confusions().copy()
        for index, char in enumerate(ALPHABET[:SPACE]):
            if char != "O":
                table[index] = self._with_counts(register, char, table[index], 5 * _PRIOR_COUNTS)
        return table

    def _tally(self, register: str, sound: str) -> Floats:
        return self._counts.get((register, sound), np.zeros(SIZE + 1, np.float32))[:SIZE]

    def _frequencies(self, register: str) -> Floats:
        counts = np.full(SIZE, 4.0, np.float32)
        counts[DIGITS] = 20.0 if register == "code" else 4.0
        for place in _DROPS:
            counts += self._tally(register, f"={place}")
        return counts / counts.sum()

    def _drops(self, register: str) -> Floats:
        rates = {}
        for place, prior in _DROPS.items():
            dropped, kept = self._tally(register, f"-{place}"), self._tally(register, f"={place}")
            overall = (dropped.sum() + 20 * prior) / (dropped.sum() + kept.sum() + 20)
            rates[place] = np.append(
                (dropped + 40 * overall) / (dropped + kept + 40), [overall, overall, 1.0]
            )
        table = np.array([rates["single"], rates["double"]], np.float32)
        table[:, SPACE] = rates["gap"][SPACE]
        table[1, ANY_DIGIT:PADDING] = table[0, ANY_DIGIT:PADDING]
        return np.log(table)


@cache
def _general_confusions() -> Floats:
    """[character as heard, character as said], the last of each being nothing."""
    table = np.full((SIZE + 1, SIZE + 1), 0.0004, np.float32)
    table[DIGITS, DIGITS] = 0.001
    for group in SOUND_ALIKES:
        columns = [_COLUMN[char] for char in group]
        table[np.ix_(columns, columns)] += 0.03 / len(group) ** 0.75
    table[:, SIZE] = 0.015
    table[SIZE, :SIZE] = 0.002
    np.fill_diagonal(table, 0)
    np.fill_diagonal(table, 1 - table.sum(axis=1))
    return table
