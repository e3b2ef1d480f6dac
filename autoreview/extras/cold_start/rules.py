"""What needs no model: written addresses and ids, values taken back, and values broken off."""

import re
from dataclasses import replace
from itertools import zip_longest

from autoreview.extras.cold_start.lexicon import key_of
from autoreview.extras.cold_start.spans import Entity
from autoreview.spoken.words import HESITATIONS, NUMBER_WORDS, REPAIR, RETRACTION, word_set

_ADDRESS = re.compile(r"(?<![\w.+-])\w[\w.+-]*@\w+(?:[.-]\w+)*")  # whole, or cut short
_WRITTEN_ID = re.compile(r"(?<![\w@.-])[A-Za-z]{2,5}(?:-[A-Za-z0-9]{1,4})?-\d{4,}(?:-[A-Za-z0-9]+)*(?![\w@])")
_LETTERS = re.compile(r"(?:[A-Za-z][ -]){3,}")
_SPELLED_WORD = re.compile(r"([\w.]+),? (?:that['’]?s|that is|spelled) $")
_REPAIR = re.compile(rf"\b(?:{REPAIR}|no|nope)\b")
_RETRACTION = re.compile(rf"(?:(?:oh|no|sorry) )*(?:{RETRACTION})\b")
_DENIAL = re.compile(r"(?:,|\b(?:it'?s|is|was|no|sorry|wait)) not (?:the |an? |on )?$", re.IGNORECASE)
_PADDING = HESITATIONS | word_set(
    "oh or like you know it its is was thats that the a an my on in at i think mean meant well so not im "
    "hold hang let me check see should be name email number order contract id new one to use since yeah"
)
_CUT_OFF = re.compile(r"[—–-](?!\w)|\.\.\.|…")
_DOMAIN = re.compile(r"(?:@|\bat\b).*(?:\.|\b(?:dot|period |point ))\W*\w\w")
_DANGLING = word_set("dash hyphen dot underscore at of the double triple")


def by_rule(text: str) -> list[Entity]:
    """Addresses and ids in their written form."""
    emails = [Entity("EMAIL", *match.span()) for match in _ADDRESS.finditer(text)] if "@" in text else []
    return emails + [Entity("CONTRACT_ID", *match.span()) for match in _WRITTEN_ID.finditer(text)]


def combine(text: str, ruled: list[Entity], modelled: list[Entity]) -> list[Entity]:
    """Rules win, except that a product's model number looks like an id, and an id may go on in words."""
    kept = _with_spelled_words(text, modelled)
    for entity in ruled:
        rivals = [other for other in kept if other.start < entity.end and entity.start < other.end]
        if entity.label == "EMAIL" or not any(_extends(text, other, entity) for other in rivals):
            kept = [other for other in kept if other not in rivals] + [entity]
    return sorted(kept, key=lambda entity: entity.start)


def _with_spelled_words(text: str, entities: list[Entity]) -> list[Entity]:
    """An address that begins by spelling the word before it begins at that word."""
    kept: list[Entity] = []
    for entity in entities:
        letters = _LETTERS.match(text, entity.start) if entity.label == "EMAIL" else None
        word = letters and _SPELLED_WORD.search(text, max(entity.start - 80, 0), entity.start)
        if letters and word and re.sub(r"\W", "", letters[0]).lower() in word[1].lower():
            kept = [other for other in kept if other.end <= word.start()]
            entity = replace(entity, start=word.start())
        kept.append(entity)
    return kept


def _extends(text: str, wider: Entity, written: Entity) -> bool:
    if wider.label == "PRODUCT":
        return wider.start < written.start
    return wider.label == "CONTRACT_ID" and text[written.end : wider.end].lower().startswith(" dash")


def standing(text: str, entities: list[Entity]) -> list[Entity]:
    """Those that the speaker did not take back, with the broken-off ones marked."""
    return [
        replace(entity, partial=_is_partial(text, entity))
        for entity, following in zip_longest(entities, entities[1:])
        if not _is_taken_back(text, entity, following)
    ]


def _is_taken_back(text: str, entity: Entity, following: Entity | None) -> bool:
    if _DENIAL.search(text[max(entity.start - 20, 0) : entity.start]):
        return True
    after = text[entity.end : following.start if following else None][:200].lower().replace("’", "'")
    words = [word for word in re.findall(r"[\w']+", after) if word not in HESITATIONS]
    gap, replaced = " ".join(words), following is not None and following.label == entity.label
    if retraction := _RETRACTION.match(gap):
        # "No wait" may only be a pause for thought, unless another value follows it.
        return replaced or not re.search("wait|wrong", retraction[0])
    rest = [key_of(word) for word in _REPAIR.sub("", gap).split()]
    return replaced and len(rest) < len(words) <= 8 and _PADDING.issuperset(rest)


def _is_partial(text: str, entity: Entity) -> bool:
    said = text[entity.start : entity.end].lower()
    words = said.split()
    if entity.label == "EMAIL":
        return not _DOMAIN.search(said) or words[-1] in _DANGLING
    if _CUT_OFF.match(text, entity.end) and not text[entity.end :].strip("—–-.… "):
        return True
    if entity.label == "CONTRACT_ID" and not re.search(r"\d", said) and NUMBER_WORDS.isdisjoint(words):
        return True
    return words[-1] in _DANGLING or text[entity.end :].lower().strip(" .,") in _DANGLING
