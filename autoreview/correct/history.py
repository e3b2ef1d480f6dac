"""What people have found right before. Formats are shared; values and names stay with their client."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from autoreview.correct.shapes import Formats, is_layout
from autoreview.kinds.audible import identity
from autoreview.spoken import census

_SEARCHED = 2_000  # the commonest values, among which near misses are sought
_ACQUAINTED = 15
_ALL = "*"


class Record(NamedTuple):
    field: str
    payer: str
    client: str
    value: str  # audible; for a value built from a name and a date, the date's layout after "="


class FieldHistory:
    """One client's gold values of one field for one payer, backed by its values for all the others."""

    def __init__(self, counts: Counter[str], formats: Formats, parent: "FieldHistory | None" = None) -> None:
        self.formats, self.parent = formats, parent
        self.size, self.layouts = formats.size, formats.layouts  # over all clients
        self.values = Counter({value: n for value, n in counts.items() if not is_layout(value)})
        self.known: Counter[str] = Counter()
        for value, count in self.values.items():
            self.known[identity(value)] += count
        self._total = total = self.known.total()
        # The chance that the next value was seen before, from how often values have repeated so far.
        self.repeat_rate = (total - len(self.known) + 0.3) / (total + 1) if total else 0.0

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
        return math.log(self.repeat_rate * count / self._total + math.exp(log_new)) if count else log_new

    def near(self, value: str, most: int = 2) -> list[str]:
        """Known values that `value` may be a mishearing of."""
        if not self._total or not value:
            return []
        limit = max(1, min(3, len(value) // 3))
        found = process.extract(
            value, self._commonest, scorer=Levenshtein.distance, score_cutoff=limit, limit=most
        )
        return [known for known, _, _ in found]

    def source_of(self, value: str, heard: Collection[str]) -> str | None:
        """The known value that supplied `value`, or an unusual name in it, where the call itself did not."""
        history = self.widest
        if identity(value) in map(identity, heard):
            return None
        if identity(value) in history.known:
            return value
        said = {part for reading in heard for part in reading.split()}
        unusual = [part for part in value.split() if part not in said and not census.is_name(part)]
        return next(filter(None, map(history._holders.get, unusual)), None)

    @cached_property
    def _holders(self) -> dict[str, str]:
        """A known value for each word of them, initials aside."""
        return {part: value for value in self.values for part in value.split() if len(part) > 1}

    @cached_property
    def _commonest(self) -> list[str]:
        return [value for value, _ in self.values.most_common(_SEARCHED if self.repeat_rate > 0.02 else 200)]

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


@lru_cache(maxsize=50_000)
def _general_part_chance(part: str, first: bool) -> float:
    listed = 0.8 * census.shares(first).get(part, 0.0) + 0.02 * census.shares(not first).get(part, 0.0)
    return float(listed + 0.1 * census.spelling_chance(part))


class _Selection(NamedTuple):
    field: str
    owner: str
    without: str | None  # an owner whose values are left out


class History:
    def __init__(self, records: Counter[Record] | None = None) -> None:
        self.records = records or Counter()
        # By field and owner, then by client, which is matched exactly, as it is for who may see a call.
        self._values: dict[tuple[str, str], dict[str, Counter[str]]] = defaultdict(
            lambda: defaultdict(Counter)
        )
        for record, count in self.records.items():
            for owner in {_ALL, _owner(record.payer, record.client)}:
                self._values[record.field, owner][record.client][record.value] += count
        self._scopes: dict[tuple[_Selection, str | None], FieldHistory] = {}
        self._formats: dict[tuple[_Selection, bool], Formats] = {}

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
        if owner != _ALL and (field, owner) not in self._values:
            owner, as_stranger = "?", False
        # Clients with no values here all get the same, so that their number costs no memory.
        known = client if client in self._values.get((field, _ALL), ()) else None
        return self._scope(_Selection(field, owner, owner if as_stranger and owner != _ALL else None), known)

    def _scope(self, selection: _Selection, client: str | None) -> FieldHistory:
        if (selection, client) not in self._scopes:
            parent = None if selection.owner == _ALL else self._scope(selection._replace(owner=_ALL), client)
            clients = self._values.get(selection[:2], {}).keys()
            key = selection, bool(clients - {client})
            if key not in self._formats:
                pooled = self._counts(selection, clients)
                self._formats[key] = Formats(pooled, parent.formats if parent else None, shared=key[1])
            own = self._counts(selection, clients & {client})
            self._scopes[selection, client] = FieldHistory(own, self._formats[key], parent)
        return self._scopes[selection, client]

    def _counts(self, selection: _Selection, clients: Iterable[str]) -> Counter[str]:
        field, owner, without = selection
        counts: Counter[str] = Counter()
        for client in clients:
            counts.update(self._values[field, owner][client])
            if without:
                counts.subtract(self._values[field, without].get(client))
        return +counts


def _owner(payer: str, client: str) -> str:
    """Formats are the payer's; on calls that name no payer, the client's."""
    return f"payer {payer.casefold()}" if payer else f"client {client.casefold()}" if client else _ALL
