"""The places where an optional part plugs into the core. The core works with any of them empty."""

from enum import Enum, auto
from pkgutil import resolve_name
from typing import Any


class Slot(Enum):
    WORD_MODEL = auto()  # a class like `model.WordDoubts`
    SECOND_STAGE = auto()  # a class like `model.SecondStage`


_providers: dict[Slot, str] = {}


def register(slot: Slot, name: str) -> None:
    """`name` is `module:attribute`. It is imported on first use, so an unused part costs nothing."""
    _providers[slot] = name


def provider(slot: Slot) -> Any:
    """What fills the slot, or None."""
    return resolve_name(_providers[slot]) if slot in _providers else None
