"""Which fair calls certify. They are chosen by what is settled, and never by what is right."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from autoreview.training.examples import Example, by_time, latest_of

_UNSETTLED_COST = 20  # a call waits if more than one of its values in this many does
_BACKLOG_CALLS, _BACKLOG_SPAN = 5, 10  # so many waiting calls, within so many arrivals, are a backlog
_AT_WORK = 30  # among the latest reviewed calls, one that waits may just be on somebody's screen


@dataclass(frozen=True)
class Window:
    examples: list[Example]
    passed_over: int  # reviewed calls since its start that lie among waiting ones, and so outside it

    @property
    def unsettled(self) -> int:
        return sum(map(_waiting, self.examples))


def choose_window(examples: Sequence[Example]) -> Window:
    """It reaches up to the newest reviews, around any backlog. Stragglers inside it count as wrong."""
    fair = [example for example in examples if example.fair]
    backlog = _backlog(fair)
    reached = [example for example in fair if example not in backlog]
    totals = [0, *accumulate(map(_worth, reached))]
    reviewed = [place for place, example in enumerate(reached, 1) if _worth(example) >= 0]
    end = max(reversed(reviewed[-_AT_WORK:]), key=totals.__getitem__, default=0)
    start = min(range(end + 1), key=totals.__getitem__)
    chosen = latest_of(by_time(reached[start:end]))
    for example in chosen:
        example.certifies = True
    first = next((place for place, example in enumerate(fair) if example.certifies), 0)
    outside = backlog.union(reached[end:])
    return Window(chosen, sum(x in outside and bool(x.gold) for x in fair[first:]))


def _backlog(fair: Sequence[Example]) -> set[Example]:
    """Whole stretches, with the calls in them that are reviewed: those may have been the easy ones."""
    waiting = [place for place, example in enumerate(fair) if _worth(example) < 0]
    spans = zip(waiting, waiting[_BACKLOG_CALLS - 1 :], strict=False)
    return {x for first, last in spans if last - first < _BACKLOG_SPAN for x in fair[first : last + 1]}


def _worth(example: Example) -> int:
    return len(example.gold) - _UNSETTLED_COST * _waiting(example)


def _waiting(example: Example) -> int:
    return sum(not e.left_out and e.name not in example.gold for e in example.fields)
