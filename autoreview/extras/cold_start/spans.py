"""Labelled spans of text, and the inline markup in which examples are written."""

import re
from dataclasses import dataclass

LABELS = ("NAME", "EMAIL", "CONTRACT_ID", "PRODUCT", "ISSUE_DATE")

_MARKUP = re.compile(rf"\[({'|'.join(LABELS)}) ([^\]]*)\]")


@dataclass(frozen=True, slots=True)
class Entity:
    label: str
    start: int  # character offsets
    end: int
    partial: bool = False  # the speaker broke off before its end


def parse_markup(marked: str) -> tuple[str, list[Entity]]:
    """`"It's [NAME Ann]"` as its plain text and its entities."""
    text, *rest = _MARKUP.split(marked)
    entities = []
    for label, inside, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        entities.append(Entity(label, len(text), len(text) + len(inside)))
        text += inside + after
    return text, entities
