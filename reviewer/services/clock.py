"""When a decision is dated. The log is append-only, so a replay must write its past times at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime, timedelta

from django.utils import timezone

from reviewer.models import Item

_delay: ContextVar[timedelta | None] = ContextVar("delay", default=None)


def decision_time(item: Item) -> datetime:
    now, delay = timezone.now(), _delay.get()
    return now if delay is None else min(now, item.arrived_at + delay)


@contextmanager
def replaying(delay: timedelta) -> Iterator[None]:
    """For the demo: date each decision `delay` after its item arrived."""
    token = _delay.set(delay)
    try:
        yield
    finally:
        _delay.reset(token)
