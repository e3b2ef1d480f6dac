"""Which fair calls certify. They are chosen by what is settled, and never by what is right."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Generic

from autoreview.schema.outlines import AnyOutlined, FairCount, Outlined
from autoreview.training.examples import by_time, latest_of
from autoreview.training.repeats import without_repeats

_UNSETTLED_COST = 20  # a call waits if more than one of its values in this many does
_BACKLOG_CALLS, _BACKLOG_SPAN = 5, 10  # so many waiting calls, within so many arrivals, are a backlog
_AT_WORK = 30  # among the latest reviewed calls, one that waits may just be on somebody's screen


@dataclass(frozen=True)
class Window(Generic[AnyOutlined]):
    examples: list[AnyOutlined]
    passed_over: int  # reviewed calls since its start that lie among waiting ones, and so outside it

    @property
    def unsettled(self) -> int:
        return sum(example.waiting for example in self.examples)


def choose_window(examples: Sequence[AnyOutlined]) -> Window[AnyOutlined]:
    """It reaches up to the newest reviews, around any backlog. Stragglers inside it count as wrong."""
    fair = [example for example in examples if example.fair]
    backlog = _backlog(fair)
    reached = [example for example in fair if example not in backlog]
    totals = [0, *accumulate(map(_worth, reached))]
    reviewed = [place for place, example in enumerate(reached, 1) if _worth(example) >= 0]
    end = max(reversed(reviewed[-_AT_WORK:]), key=totals.__getitem__, default=0)
    start = min(range(end + 1), key=totals.__getitem__)
    chosen = latest_of(by_time(reached[start:end]))
    inside = set(chosen)
    first = next((place for place, example in enumerate(fair) if example in inside), 0)
    outside = backlog.union(reached[end:])
    return Window(chosen, sum(x in outside and bool(x.labels) for x in fair[first:]))


def count_fair(calls: Sequence[Outlined]) -> FairCount:
    """What training would make of these calls' fair labels."""

    def labels(among: Sequence[Outlined]) -> int:
        return sum(call.labels for call in among if call.fair)

    distinct = without_repeats(calls)
    counted = labels(choose_window(distinct).examples)
    within_reach = labels(latest_of([call for call in distinct if call.fair]))
    is_unfinished = any(call.waiting for call in distinct if call.fair)
    held_up = max(0, within_reach - counted) if is_unfinished else 0
    return FairCount(counted, held_up, labels(calls) - labels(distinct))


def _backlog(fair: Sequence[AnyOutlined]) -> set[AnyOutlined]:
    """Whole stretches, with the calls in them that are reviewed: those may have been the easy ones."""
    waiting = [place for place, example in enumerate(fair) if _worth(example) < 0]
    spans = zip(waiting, waiting[_BACKLOG_CALLS - 1 :], strict=False)
    return {x for first, last in spans if last - first < _BACKLOG_SPAN for x in fair[first : last + 1]}


def _worth(example: Outlined) -> int:
    return example.labels - _UNSETTLED_COST * example.waiting
