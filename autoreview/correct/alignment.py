"""Weighted alignment of candidate values with heard sounds, thousands of pairs at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from autoreview.correct.channel import PADDING, SIZE, SPACE, TARGET_SYMBOLS, Channel, Costs, Floats
from autoreview.link.evidence import FieldEvidence
from autoreview.spoken.codes import MAX_SOUNDS
from autoreview.spoken.sounds import Register, Sound, Sounds

Ints = NDArray[np.intp]

MAX_TARGET = MAX_SOUNDS + 2
_PER_ATTEMPT = 6  # distinct hearings kept
_CHUNK = 4096
_CUT_SHORT = -4.5  # the recording stops in mid-value
_PART_SKIPPED = -1.5  # only one part of a name is spelled
_UNRELATED = -4.0  # the attempt is about something else altogether
_CODES = np.full(256, PADDING, np.intp)
_CODES[np.frombuffer(TARGET_SYMBOLS.encode(), np.uint8)] = np.arange(len(TARGET_SYMBOLS))


class Hearings:
    """The sounds of many fields, packed. A field has attempts, and an attempt has weighted hearings."""

    def __init__(self, fields: Sequence[FieldEvidence], register: Register) -> None:
        self.register = register
        self.sounds: list[Sounds] = []
        weights: list[float] = []
        first_of_attempt: list[bool] = []
        counts = []
        for evidence in fields:
            before = len(self.sounds)
            for attempt in _distinct(evidence) or [[((), 1.0)]]:
                for index, (sounds, weight) in enumerate(attempt):
                    self.sounds.append(sounds)
                    weights.append(weight)
                    first_of_attempt.append(index == 0)
            counts.append(len(self.sounds) - before)
        self.weights = np.array(weights, np.float32)
        self.first_of_attempt = np.array(first_of_attempt, bool)
        self.counts = np.array(counts, np.intp)
        self.starts = np.cumsum(self.counts) - self.counts
        self.lengths = np.array([len(sounds) for sounds in self.sounds], np.intp)
        rows: dict[Sound, int] = {}
        flat = [rows.setdefault(sound, len(rows) + 1) for sounds in self.sounds for sound in sounds]
        self.vocabulary = list(rows)
        self.rows = np.zeros((len(self.sounds), max(1, int(self.lengths.max(initial=0)))), np.intp)
        self.rows[np.arange(self.rows.shape[1]) < self.lengths[:, None]] = flat

    def costs(self, channel: Channel) -> Costs:
        return channel.costs(self.register, self.vocabulary)


def _distinct(evidence: FieldEvidence) -> list[list[tuple[Sounds, float]]]:
    attempts = []
    for attempt in evidence.attempts:
        pooled: dict[Sounds, float] = {}
        for heard in attempt:
            for sounds, share in heard.reading.sounds:
                pooled[sounds] = pooled.get(sounds, 0.0) + share * heard.weight
        if pooled:
            attempts.append(sorted(pooled.items(), key=lambda item: -item[1])[:_PER_ATTEMPT])
    return attempts


@dataclass(frozen=True)
class Alignment:
    """Each target against every hearing of its field; such a pairing is a pair."""

    symbols: Ints  # [target, position]
    likelihood: Floats  # [target]: log ratio over all attempts
    worst_attempt: Floats  # [target]
    target: Ints  # [pair]
    hearing: Ints  # [pair]
    score: Floats  # [pair]
    attempt_starts: Ints  # first pair of each (target, attempt)
    target_starts: Ints  # first (target, attempt) of each target
    source: Ints  # [pair, position]: index of the sound that stands for it; -1 dropped, -2 never reached


def align(
    hearings: Hearings, costs: Costs, targets: Sequence[Sequence[str]], trace: bool = False
) -> Alignment:
    """`targets[i]` holds at least one candidate for field `i`, over `TARGET_SYMBOLS`."""
    texts = [text[:MAX_TARGET] for field in targets for text in field]
    lengths = np.array([len(text) for text in texts], np.intp)
    width = max(1, int(lengths.max()))
    packed = "".join([text.ljust(width, "~") for text in texts]).encode("ascii", "replace")
    symbols = _CODES[np.frombuffer(packed, np.uint8)].reshape(len(texts), width)
    field = np.repeat(np.arange(len(targets)), [len(field) for field in targets])
    counts = hearings.counts[field]
    target = np.repeat(np.arange(len(texts)), counts)
    first_pair = np.cumsum(counts) - counts
    hearing = hearings.starts[field][target] + np.arange(len(target)) - first_pair[target]

    score = np.empty(len(target), np.float32)
    source = np.full((len(target) if trace else 0, width), -2, np.intp)
    # Pairs of like size go together, so that little is padding.
    order = np.argsort(hearings.lengths[hearing] // 3 * 64 + lengths[target], kind="stable")
    for start in range(0, len(order), _CHUNK):
        pairs = order[start : start + _CHUNK]
        sizes = lengths[target[pairs]]
        n, m = max(1, int(hearings.lengths[hearing[pairs]].max())), max(1, int(sizes.max()))
        heard, said = hearings.rows[hearing[pairs], :n].T.copy(), symbols[target[pairs], :m].T.copy()
        table, drops, ends = _viterbi(heard, said, sizes, costs)
        score[pairs] = ends.max(axis=0) + costs.idle[heard].sum(axis=0)
        if trace:
            source[pairs, :m] = _backtrace(table, drops, ends.argmax(axis=0), said).T

    attempt_starts = np.flatnonzero(hearings.first_of_attempt[hearing])
    target_starts = np.searchsorted(attempt_starts, first_pair)
    weighted = score.astype(np.float64) + np.log(hearings.weights[hearing])
    by_attempt = np.log(np.add.reduceat(np.exp(weighted), attempt_starts) + np.exp(_UNRELATED)).astype(
        np.float32
    )
    likelihood, worst = (
        np.add.reduceat(by_attempt, target_starts),
        np.minimum.reduceat(by_attempt, target_starts),
    )
    return Alignment(
        symbols, likelihood, worst, target, hearing, score, attempt_starts, target_starts, source
    )


def _viterbi(heard: Ints, said: Ints, sizes: Ints, costs: Costs) -> tuple[Floats, Floats, Floats]:
    """`table[j, i]` is the best score of the first j symbols against the first i sounds.

    Gains are counted from a sound standing for nothing, so passing over a sound is free.
    """
    (n, pairs), m = heard.shape, len(said)
    doubled = np.zeros(said.shape, np.intp)
    doubled[1:] = said[1:] == said[:-1]
    drops = costs.drop[doubled, said]
    gains, offsets = costs.gain.ravel(), heard * costs.gain.shape[1]
    table = np.zeros((m + 1, n + 1, pairs), np.float32)
    is_gap = said == SPACE
    for j in range(m):
        above, row = table[j], table[j + 1]
        if is_gap[j].any():
            above = np.where(is_gap[j], np.maximum(above, np.float32(_PART_SKIPPED)), above)
        np.add(above, drops[j], out=row)
        np.maximum(row[1:], above[:-1] + gains.take(offsets + said[j]), out=row[1:])
        for i in range(n):
            np.maximum(row[i], row[i + 1], out=row[i + 1])
    stop = np.where(np.arange(m + 1)[:, None] >= sizes, 0, _CUT_SHORT).astype(np.float32)
    stop[:-1][is_gap] = _PART_SKIPPED
    return table, drops, table[:, n] + stop


def _backtrace(table: Floats, drops: Floats, stops: Ints, said: Ints) -> Ints:
    m, pairs = said.shape
    lane, column = np.arange(pairs), np.full(pairs, table.shape[1] - 1)
    source = np.full((m, pairs), -2, np.intp)
    skipped = np.zeros(pairs, bool)
    for j in range(m - 1, -1, -1):
        active = (j < stops) & ~skipped
        value = table[j + 1, column, lane]
        column = np.where(active, (table[j + 1] < value).sum(axis=0), column)
        is_gap = said[j] == SPACE
        above = table[j, column, lane]
        dropped = np.where(is_gap, np.maximum(above, np.float32(_PART_SKIPPED)), above) + drops[j] == value
        source[j] = np.where(active, np.where(dropped, -1, column - 1), -2)
        column = np.where(active & ~dropped, column - 1, column)
        skipped |= active & is_gap & (table[j, column, lane] < _PART_SKIPPED)
    return source


def votes(hearings: Hearings, costs: Costs, alignment: Alignment) -> Floats:
    """[target, position, character]: the log evidence of all hearings for each character at each place."""
    ratio = np.exp(costs.gain[:, :SIZE] + costs.idle[:, None])
    ratio[0] = 1.0
    source = alignment.source
    rows = np.where(source >= 0, hearings.rows[alignment.hearing[:, None], np.maximum(source, 0)], 0)
    # An alternative that fits the target badly has its sounds in the wrong places, and so says less.
    best = np.maximum.reduceat(alignment.score, alignment.attempt_starts)
    sizes = np.diff(alignment.attempt_starts, append=len(rows))
    weights = hearings.weights[alignment.hearing] * np.exp(0.2 * (alignment.score - np.repeat(best, sizes)))
    weights /= np.repeat(np.add.reduceat(weights, alignment.attempt_starts), sizes)
    width = source.shape[1]
    attempt = np.repeat(np.arange(len(sizes)), sizes)
    live = alignment.symbols[alignment.target] != PADDING
    pair, position = np.nonzero(live)
    mixing = csr_array(
        (weights[pair], (attempt[pair] * width + position, rows[live])),
        shape=(len(sizes) * width, len(ratio)),
    )
    used = np.diff(mixing.indptr) > 0
    slot = np.repeat(np.arange(len(alignment.symbols)), np.diff(alignment.target_starts, append=len(sizes)))
    places = (slot[:, None] * width + np.arange(width)).ravel()[used]
    summing = csr_array(
        (np.ones(len(places), np.float32), (places, np.arange(len(places)))),
        shape=(len(alignment.symbols) * width, len(places)),
    )
    result: Floats = summing @ np.log(mixing[used] @ ratio)
    return result.reshape(len(alignment.symbols), width, SIZE)
