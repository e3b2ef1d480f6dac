"""Caches keyed by what people said. They are sized for usual turns, so long ones empty them now and then."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, TypeVar, cast
from weakref import WeakSet

USUAL_CHARS = 200
MOST_LONG_CHARS = 1_000_000

Function = TypeVar("Function", bound=Callable[..., Any])

_caches: WeakSet[Any] = WeakSet()
_long_chars = 0


def text_cache(maxsize: int) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        cached = lru_cache(maxsize)(function)
        _caches.add(cached)
        return cast(Function, cached)

    return decorate


def make_room(texts: Iterable[str]) -> None:
    """Call it with the texts that are about to be read."""
    global _long_chars
    _long_chars += sum([size for size in map(len, texts) if size > USUAL_CHARS])
    if _long_chars > MOST_LONG_CHARS:
        _long_chars = 0
        for cached in list(_caches):
            cached.cache_clear()
