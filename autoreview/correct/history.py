"""What people have found right before: each payer's formats, known values, names. Gold values only."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from string import ascii_uppercase, digits
from typing import Any, NamedTuple, Self

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from autoreview.correct.channel import DIGITS, LETTERS, SIZE, Floats
from autoreview.kinds.audible import identity
from autoreview.spoken import census
from autoreview.spoken.sounds import ALPHABET

_SHAPES = str.maketrans(digits + ascii_uppercase, "#" * 10 + "@" * 26)
_SEARCHED = 2_000  # the commonest values, among which near misses are sought
_ACQUAINTED = 15
_TRUST_IN_OTHERS = 0.03  # how far one payer's formats say anything about the next payer's


class Record(NamedTuple):
    field: str
    payer: str
    client: str
    value: str  # audible; for a value built from a name and a date, the date's layout after "="


def shape_of(code: str) -> str:
    return code.translate(_SHAPES)


def name_shape(name: str) -> str:
    return "".join(["I" if len(part) == 1 else "W" for part in name.split()])


class FieldHistory:
    """The gold values of one field for one payer or client, backed by those of all the others."""

    def __init__(self, counts: Counter[str], parent: "FieldHistory | None" = None) -> None:
        self.parent = parent
        self.layouts = Counter({value[1:]: n for value, n in counts.items() if value.startswith("={")})
        self.values = Counter({value: n for value, n in counts.items() if not value.startswith("={")})
        self.known: Counter[str] = Counter()
        for value, count in self.values.items():
            self.known[identity(value)] += count
        self.size = self.known.total()
        # The chance that the next value was seen before, from how often values have repeated so far.
        self.repeat_rate = (self.size - len(self.known) + 0.3) / (self.size + 1) if self.size else 0.0
        self._profiles: dict[str, tuple[Floats, list[dict[str, float]]]] = {}
        self.shape_chance = lru_cache(maxsize=1024)(self._shape_chance)
        self._templates: dict[int, list[str]] = {}

    @property
    def payer_is_new(self) -> bool:
        """A payer or client with too few gold values for its formats to be known."""
        return self.parent is not None and self.size < _ACQUAINTED

    def with_known(self, value: str, log_new: float) -> float:
        """The log chance of `value`, given its log chance as a value never seen."""
        if self.parent:
            log_new = float(np.logaddexp(self.parent.with_known(value, log_new), log_new)) - math.log(2)
        count = self.known.get(identity(value))
        log_new += math.log1p(-self.repeat_rate)
        return math.log(self.repeat_rate * count / self.size + math.exp(log_new)) if count else log_new

    def near(self, value: str, most: int = 2) -> list[str]:
        """Known values that `value` may be a mishearing of."""
        if not self.size or not value:
            return []
        limit = max(1, min(3, len(value) // 3))
        found = process.extract(
            value, self._commonest, scorer=Levenshtein.distance, score_cutoff=limit, limit=most
        )
        return [known for known, _, _ in found]

    @cached_property
    def _commonest(self) -> list[str]:
        return [value for value, _ in self.values.most_common(_SEARCHED if self.repeat_rate > 0.02 else 200)]

    @cached_property
    def _by_shape(self) -> dict[str, list[str]]:
        by_shape = defaultdict(list)
        for value in self.values:
            by_shape[shape_of(value)].append(value)
        return dict(by_shape)

    def _shape_chance(self, shape: str) -> float:
        general = _general_shape_chance(shape)
        if self.parent:
            general += _TRUST_IN_OTHERS * (self.parent.shape_chance(shape) - general)
        kinds = len(self._by_shape) + 0.5
        return (len(self._by_shape.get(shape, ())) + kinds * general) / (len(self.values) + kinds)

    def profile(self, shape: str) -> tuple[Floats, list[dict[str, float]]]:
        """The log chance of each character at each place of a code of this shape, as array and as dicts."""
        seen = self._by_shape.get(shape)
        if not seen:
            return _general_profile(shape)
        if shape not in self._profiles:
            chances = np.exp(_general_profile(shape)[0])
            for position, column in enumerate(zip(*seen, strict=True)):
                counts = Counter(column)
                chances[position] *= len(counts) + 0.5
                for char, count in counts.items():
                    chances[position, ALPHABET.index(char)] += count
                chances[position] /= chances[position].sum()
            self._profiles[shape] = _as_profile(chances)
        return self._profiles[shape]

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
        for value in self.values:
            if value[:2].isalpha() and len(value) > 2:
                following[value[0]][value[1]] += 1
        return dict(following)

    @cached_property
    def _openings(self) -> Counter[str]:
        return Counter(map(_opening, self.values))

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
        return Counter(map(name_shape, self.values))

    @cached_property
    def _parts(self) -> tuple[Counter[str], Counter[str]]:
        """Later parts and first parts of the distinct names."""
        names = [name.split() for name in self.values]
        return Counter(part for parts in names for part in parts[1:]), Counter(parts[0] for parts in names)

    @cached_property
    def _part_lists(self) -> tuple[list[str], ...]:
        return tuple([part for part, _ in parts.most_common(_SEARCHED)] for parts in self._parts)

    @cached_property
    def _part_totals(self) -> tuple[int, ...]:
        return tuple(parts.total() for parts in self._parts)

    @property
    def widest(self) -> "FieldHistory":
        return self.parent or self

    def name_shape_chance(self, name: str) -> float:
        shape, shapes = name_shape(name), self._name_shapes
        general = {"W": 0.3, "WI": 0.3, "WW": 0.3, "WIW": 0.02, "WWW": 0.02}.get(shape, 0.003)
        return (shapes.get(shape, 0) + 2 * general) / (len(self.values) + 2)

    def part_count(self, part: str, first: bool) -> int:
        return self._parts[first].get(part, 0)

    def part_chance(self, part: str, first: bool) -> float:
        if len(part) == 1:
            return 1 / 26
        seen = self._parts[first]
        return (seen.get(part, 0) + (len(seen) + 1) * _general_part_chance(part, first)) / (
            self._part_totals[first] + len(seen) + 1
        )

    def parts_near(self, part: str, first: bool) -> list[str]:
        limit = 1 if len(part) < 5 else 2
        found = process.extract(
            part, self._part_lists[first], scorer=Levenshtein.distance, score_cutoff=limit, limit=2
        )
        return [known for known, _, _ in found]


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


@lru_cache(maxsize=50_000)
def _general_part_chance(part: str, first: bool) -> float:
    listed = 0.8 * census.shares(first).get(part, 0.0) + 0.02 * census.shares(not first).get(part, 0.0)
    return float(listed + 0.1 * census.spelling_chance(part))


class History:
    def __init__(self, records: Counter[Record] | None = None) -> None:
        self.records = records or Counter()
        self._values: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for record, count in self.records.items():
            for owner in {"*", _owner(record.payer, record.client)}:
                self._values[record.field, owner][record.value] += count
        self._scopes: dict[tuple[str, str, bool], FieldHistory] = {}

    @classmethod
    def merged(cls, parts: Iterable[Counter[Record]]) -> Self:
        total: Counter[Record] = Counter()
        for part in parts:
            total.update(part)
        return cls(total)

    def to_json(self) -> list[Any]:
        return [[*record, count] for record, count in self.records.items()]

    @classmethod
    def from_json(cls, rows: list[Any]) -> Self:
        return cls(Counter({Record(*row[:4]): row[4] for row in rows}))

    def scope(self, field: str, payer: str, client: str, as_stranger: bool = False) -> FieldHistory:
        """`as_stranger` gives what this payer would get if none of its calls had been seen."""
        owner = _owner(payer, client)
        if owner != "*" and (field, owner) not in self._values:
            owner, as_stranger = "?", False
        key = field, owner, as_stranger and owner != "*"
        if key not in self._scopes:
            own = self._values.get((field, owner), Counter())
            if key[2]:
                self._scopes[key] = FieldHistory(Counter(), FieldHistory(self._values[field, "*"] - own))
            else:
                self._scopes[key] = FieldHistory(own, None if owner == "*" else self.scope(field, "", ""))
        return self._scopes[key]


def _owner(payer: str, client: str) -> str:
    """Formats are the payer's; on calls that name no payer, the client's."""
    return f"payer {payer.casefold()}" if payer else f"client {client.casefold()}" if client else "*"
