"""The learned reader: for each field, which words of a call give its value. `teaching/` builds it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from autoreview.link.pieces import HUMAN, WEIGHTS, Pieces
from autoreview.link.queries import Query, padded, phrase_pieces
from autoreview.link.rows import row_inputs
from autoreview.spoken.words import SECOND_THOUGHTS

Floats = NDArray[np.float32]

SKIM_STRIDE = 4
MAX_PIECES = 6_000  # that are encoded of one call
MAX_POINTED = 400_000  # fields times pieces, of one call
MAX_SKIMMED = 8_000_000  # likewise
_READ_WHOLE = 40  # pieces for each field; a longer call is skimmed first
_MATTERS = -1.5  # the skimmer's logit above which an exchange is read
_UNEXPECTED = 1.5  # how much more it takes for a field that the bot left out
_AT_ONCE = 20_000  # fields times pieces


@dataclass(frozen=True, slots=True)
class Pointing:
    """What the reader makes of one field. The arrays have a row for each piece that was read."""

    read: Pieces
    chances: Floats  # that the value is given here; with `not_given` they sum to 1
    not_given: float
    roles: Floats  # the chance of each `Role`
    choices: Floats  # the chance of each choice, supposing that the piece gives one
    states: tuple[Floats, Floats]  # for an installation's own heads to learn from
    whole: bool  # all that bears on the field was read


class Request(NamedTuple):
    call: Pieces
    queries: Sequence[Query]
    asked: Sequence[int] = ()  # turns that are known to matter


class _Selection(NamedTuple):
    """The pieces to read, and for each query whether they hold all that matters to it, and whether any."""

    read: Pieces
    whole: list[bool]
    touched: list[bool]


def point(requests: Sequence[Request]) -> list[Iterable[Pointing | None]]:
    """For each request a reply to each query, which depends on that call alone.

    The reply is None past the call's budget, and for an unexpected field that nothing read bears on.
    Each network goes through all the calls while its weights are in the processor's cache. The last
    call's replies are made only as they are taken, so it may be of any size.
    """
    selections = [_worth_reading(*request) for request in requests]
    states = [_encoded_call(selection.read) for selection in selections]
    *earlier, last = map(_replies, (request.queries for request in requests), selections, states)
    return [*map(list, earlier), last]


def _replies(queries: Sequence[Query], selection: _Selection, states: Floats) -> Iterator[Pointing | None]:
    read, whole, touched = selection
    vectors = _vectors(read.ids)
    count, step = min(len(whole), MAX_POINTED // len(read)), max(1, _AT_ONCE // len(read))
    for start in range(0, count, step):
        end = min(start + step, count)
        own = [n for n in range(start, end) if touched[n] or queries[n].expected]
        replies = _pointed(read, vectors, states, tuple(queries[n] for n in own), [whole[n] for n in own])
        yield from (next(replies) if touched[n] or queries[n].expected else None for n in range(start, end))
    yield from [None] * (len(queries) - count)


def _worth_reading(call: Pieces, queries: Sequence[Query], asked: Sequence[int]) -> _Selection:
    if not queries:  # a selection is never empty
        return _Selection(call.only(np.arange(len(call)) == 0), [], [])
    queries = queries[: MAX_SKIMMED // len(call)]
    if len(call) <= min(_READ_WHOLE * (sum(query.expected for query in queries) + 3), MAX_PIECES):
        return _Selection(call, [True] * len(queries), [True] * len(queries))
    starts = call.exchanges()
    sizes = np.diff(starts, append=len(call))
    matters = np.concatenate(list(_skimmed(call, queries, starts, sizes)))
    bears = matters > _MATTERS
    matters -= _UNEXPECTED * np.array([[not query.expected] for query in queries], np.float32)
    most = matters.max(0)
    # Words that take a value back need not name its field.
    may_retract = np.fromiter(map(SECOND_THOUGHTS.__contains__, call.words), bool) & (
        call.marks[:, 0] == HUMAN
    )
    most[np.logical_or.reduceat(may_retract | np.isin(call.turn, asked), starts) & (most <= _MATTERS)] = (
        _MATTERS + 0.1
    )
    order = np.argsort(-most, kind="stable")
    fits = np.zeros(len(starts), bool)
    fits[order] = np.cumsum(sizes[order]) <= MAX_PIECES
    kept = np.repeat(fits & (most > _MATTERS), sizes)
    if not kept.any():
        kept[starts[order[0]] :][: min(sizes[order[0]], MAX_PIECES)] = True
    whole, touched = ((matters <= _MATTERS) | fits).all(1), (bears & kept[starts]).any(1)
    return _Selection(call.only(kept), np.asarray(whole).tolist(), np.asarray(touched).tolist())


def _skimmed(call: Pieces, queries: Sequence[Query], starts: Any, sizes: Any) -> Iterator[Floats]:
    """How much each exchange matters to each query."""
    step = max(1, SKIM_STRIDE * _AT_ONCE // len(call))
    stretches = [slice(at, at + _AT_ONCE) for at in range(0, len(call), _AT_ONCE)]
    for start in range(0, len(queries), step):
        fields = _fields(tuple(queries[start : start + step]))
        logits = np.hstack([_skimmed_stretch(call.ids[at], call.marks[at], fields) for at in stretches])
        yield np.add.reduceat(logits.repeat(SKIM_STRIDE, 1)[:, : len(call)], starts, 1) / sizes


def _skimmed_stretch(ids: Any, marks: Any, fields: dict[str, Any]) -> Floats:
    distinct, order = np.unique(ids, return_inverse=True)
    return _run("skimmer", distinct=_vectors(distinct), order=order, marks=marks, **fields)[0]


def _pointed(
    read: Pieces, vectors: Floats, states: Floats, queries: tuple[Query, ...], whole: list[bool]
) -> Iterator[Pointing]:
    choices = tuple(choice for query in queries for choice in query.choices)
    roles, pointer, not_given, chosen, own, shared, _ = _run(
        "pointer",
        vectors=vectors,
        states=states,
        **row_inputs(queries, read),
        **_fields(queries),
        **_described("choice", choices or ("none",)),
    )
    roles, chances = _softmax(roles), _softmax(np.column_stack([pointer, not_given]))
    firsts = [0, *accumulate(len(query.choices) for query in queries)]
    for n in range(len(queries)):
        of_choices = _softmax(chosen[firsts[n] : firsts[n + 1]].T)
        yield Pointing(
            read, chances[n, :-1], float(chances[n, -1]), roles[n], of_choices, (own[n], shared), whole[n]
        )


def _fields(queries: tuple[Query, ...]) -> dict[str, Any]:
    traits = np.array([query.traits for query in queries], np.int64)
    return {"traits": traits, **_described("field", tuple(query.wording for query in queries))}


@lru_cache(maxsize=16)
def _described(what: str, phrases: tuple[str, ...]) -> dict[str, Floats]:
    ids, real = padded(list(map(phrase_pieces, phrases)))
    vectors = _vectors(ids)
    states = np.zeros_like(vectors)
    for row, own in zip(states, map(_encoded_phrase, phrases), strict=True):
        row[: len(own)] = own
    return {f"{what}_vectors": vectors, f"{what}_states": states, f"{what}_real": real}


@lru_cache(maxsize=4_000)
def _encoded_phrase(text: str) -> Floats:
    pieces = phrase_pieces(text)
    return _encoded(_vectors(pieces.ids), pieces.marks)


def _encoded_call(read: Pieces) -> Floats:
    return np.concatenate([_encoded(_vectors(read.ids[a:b]), read.marks[a:b]) for a, b in read.windows()])


def _encoded(vectors: Floats, marks: Any) -> Floats:
    return _run("encoder", vectors=vectors, marks=marks)[0]


def _softmax(logits: Floats) -> Floats:
    raised = np.exp(logits - logits.max(-1, keepdims=True, initial=-1e9))
    return raised / raised.sum(-1, keepdims=True)


def _vectors(ids: Any) -> Floats:
    return _table("vectors")[ids] * _table("scales")[ids]


@cache
def _table(name: str) -> Floats:
    return np.asarray(np.load(WEIGHTS / f"{name}.npy", mmap_mode="r"))


def _run(network: str, **inputs: Any) -> list[Floats]:
    session, names = _session(network)
    return list(session.run(None, {name: inputs[name] for name in names}))


@cache
def _session(network: str) -> tuple[Any, list[str]]:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # workers share the cores
    options.enable_mem_pattern = False  # no two calls have the same shape
    session = onnxruntime.InferenceSession(WEIGHTS / f"{network}.onnx", options, ["CPUExecutionProvider"])
    return session, [given.name for given in session.get_inputs()]
