"""What gold values look like. Clients share this, so nothing in it may give a value away."""

import math
from collections import Counter, defaultdict
from functools import cached_property, lru_cache
from string import ascii_uppercase, digits

import numpy as np

from autoreview.correct.channel import DIGITS, LETTERS, SIZE, Floats
from autoreview.spoken.sounds import ALPHABET

_SHAPES = str.maketrans(digits + ascii_uppercase, "#" * 10 + "@" * 26)
_TRUST_IN_OTHERS = 0.03  # how far one payer's formats say anything about the next payer's
_FEWEST_SHARING = 5  # distinct values; a character that fewer have in common belongs to them, not the format


def shape_of(code: str) -> str:
    return code.translate(_SHAPES)


def name_shape(name: str) -> str:
    return "".join(["I" if len(part) == 1 else "W" for part in name.split()])


class Formats:
    """The formats of one field for one payer or client, backed by those of all the others.

    `shared` says that some values are another client's than the reader's. Then only characters that many
    values have in common count, and at most half of a code's places are ever fixed.
    """

    def __init__(self, counts: Counter[str], parent: "Formats | None" = None, shared: bool = False) -> None:
        self.parent, self._shared = parent, shared
        self.layouts = Counter({value[1:]: n for value, n in counts.items() if is_layout(value)})
        self._values = [value for value in counts if not is_layout(value)]
        self.size = counts.total() - self.layouts.total()
        self.shape_chance = lru_cache(maxsize=1024)(self._shape_chance)
        self._profiles: dict[str, tuple[Floats, list[dict[str, float]]]] = {}
        self._templates: dict[int, list[str]] = {}

    def _common(self, counts: Counter[str]) -> Counter[str]:
        fewest = _FEWEST_SHARING if self._shared else 1
        return Counter({part: count for part, count in counts.items() if count >= fewest})

    @cached_property
    def _by_shape(self) -> dict[str, list[str]]:
        by_shape = defaultdict(list)
        for value in self._values:
            by_shape[shape_of(value)].append(value)
        return dict(by_shape)

    def _shape_chance(self, shape: str) -> float:
        general = _general_shape_chance(shape)
        if self.parent:
            general += _TRUST_IN_OTHERS * (self.parent.shape_chance(shape) - general)
        kinds = len(self._by_shape) + 0.5
        return (len(self._by_shape.get(shape, ())) + kinds * general) / (len(self._values) + kinds)

    def profile(self, shape: str) -> tuple[Floats, list[dict[str, float]]]:
        """The log chance of each character at each place of a code of this shape, as array and as dicts."""
        seen = self._by_shape.get(shape)
        if not seen:
            return _general_profile(shape)
        if shape not in self._profiles:
            chances = np.exp(_general_profile(shape)[0])
            for position, counts in enumerate(self._columns(seen)):
                chances[position] *= len(counts) + 0.5 + len(seen) - counts.total()
                for char, count in counts.items():
                    chances[position, ALPHABET.index(char)] += count
                chances[position] /= chances[position].sum()
            self._profiles[shape] = _as_profile(chances)
        return self._profiles[shape]

    def _columns(self, codes: list[str]) -> list[Counter[str]]:
        """The characters at each place of these codes, as far as they may be known."""
        columns = [self._common(Counter(column)) for column in zip(*codes, strict=True)]
        fixed = [counts for counts in columns if 2 * max(counts.values(), default=0) > len(codes)]
        for counts in fixed[len(columns) // 2 :] if self._shared else ():
            counts.clear()
        return columns

    def code_chance(self, code: str) -> tuple[float, float]:
        """The log chance of the code's shape, and of the code as one never seen."""
        shape = shape_of(code)
        log_shape = math.log(self.shape_chance(shape))
        places = list(map(dict.__getitem__, self.profile(shape)[1], code))
        # A code that opens with letters often opens with a familiar pair: a plan prefix, a postal area.
        if shape.startswith("@@") and (following := self._after_first.get(code[0])):
            kinds = len(following) + 1
            places[1] = math.log(
                (following[code[1]] + kinds * math.exp(places[1])) / (following.total() + kinds)
            )
        return log_shape, log_shape + sum(places)

    @cached_property
    def _after_first(self) -> dict[str, Counter[str]]:
        following: dict[str, Counter[str]] = defaultdict(Counter)
        for value in self._values:
            if value[:2].isalpha() and len(value) > 2:
                following[value[0]][value[1]] += 1
        return {first: self._common(seconds) for first, seconds in following.items()}

    @cached_property
    def _openings(self) -> Counter[str]:
        return self._common(Counter(map(_opening, self._values)))

    def opening_count(self, code: str) -> float:
        """How many known codes open with the same letters; NaN for a code that opens with a digit."""
        return self._openings[_opening(code)] if code[0].isalpha() else math.nan

    def templates(self, length: int) -> list[str]:
        """The commonest formats of about this length: fixed characters, `#` a digit, `@` a letter."""
        if length not in self._templates:
            rank = {s: len(seen) * 0.3 ** abs(len(s) - length) for s, seen in self._by_shape.items()}
            shapes = sorted((s for s in rank if abs(len(s) - length) <= 3), key=lambda s: (-rank[s], s))[:3]
            self._templates[length] = [
                "".join(
                    ALPHABET[row.argmax()] if row.max() > math.log(0.8) else symbol
                    for symbol, row in zip(shape, self.profile(shape)[0], strict=True)
                )
                for shape in shapes
                if rank[shape] > 0.05 * rank[shapes[0]]
            ]
        return self._templates[length]

    @cached_property
    def _name_shapes(self) -> Counter[str]:
        return Counter(map(name_shape, self._values))

    def name_shape_chance(self, name: str) -> float:
        shape, shapes = name_shape(name), self._name_shapes
        general = {"W": 0.3, "WI": 0.3, "WW": 0.3, "WIW": 0.02, "WWW": 0.02}.get(shape, 0.003)
        return (shapes.get(shape, 0) + 2 * general) / (len(self._values) + 2)


def is_layout(value: str) -> bool:
    """Whether a record holds the date's layout of a value built from a name and a date."""
    return value.startswith("={")


def _opening(code: str) -> str:
    return code[: len(code) - len(code.lstrip(ascii_uppercase))]


def _general_shape_chance(shape: str) -> float:
    switches = shape.count("#@") + shape.count("@#")
    return float(0.05 * 0.7 ** max(0, 4 - len(shape), len(shape) - 12) * 0.2**switches)


@lru_cache(maxsize=2048)
def _general_profile(shape: str) -> tuple[Floats, list[dict[str, float]]]:
    chances = np.full((len(shape), SIZE), 1e-6, np.float32)
    for row, symbol in zip(chances, shape, strict=True):
        row[DIGITS], row[LETTERS] = (0.1, 1e-4) if symbol == "#" else (2e-4, 1 / 26)
    return _as_profile(chances)


def _as_profile(chances: Floats) -> tuple[Floats, list[dict[str, float]]]:
    logs = np.log(chances)
    return logs, [dict(zip(ALPHABET, row, strict=True)) for row in logs.tolist()]
