"""When a day begins, and when a decision is dated: the log is append-only, so a replay dates it at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date, datetime, time, timedelta

from django.utils import timezone

from reviewer.models import Item

_delay: ContextVar[timedelta | None] = ContextVar("delay", default=None)


def decision_time(item: Item) -> datetime:
    now, delay = timezone.now(), _delay.get()
    return now if delay is None else min(now, item.arrived_at + delay)


def midnight(day: date) -> datetime:
    """When it begins, in the installation's time zone."""
    return timezone.make_aware(datetime.combine(day, time()))


@contextmanager
def replaying(delay: timedelta) -> Iterator[None]:
    """For the demo: date each decision `delay` after its item arrived."""
    token = _delay.set(delay)
    try:
        yield
    finally:
        _delay.reset(token)
