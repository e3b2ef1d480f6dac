"""What an error does to the meaning, read from the alignment alone."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from autoreview.caches import text_cache
from autoreview.spoken.census import is_name, shares, sound_of
from autoreview.spoken.words import MONTH_NAMES, word_set
from autoreview.transcript.comparison import Comparison, Units, keys
from autoreview.transcript.units import Unit

_NEGATIONS = word_set("no not never none nothing without neither nor nope nah nobody")
_YES = word_set("yes yeah yep yup yea ya")
# Words that carry little on their own: grammar, hedges and courtesies.
LIGHT = word_set(
    "a an the this that these those it its i me my we us our you your he him his she her they them their "
    "there here is am are was were be been being do does did doing done have has had having will would can "
    "could shall should may might of to in on at for from by with as into onto about and or but so if then "
    "than because when what which who how where why just like well really very quite kind sort bit actually "
    "basically mean know think guess suppose maybe also too some any something anything stuff thing things "
    "get got getting go going gone let say said see now okay all right sure please thanks thank much hello "
    "hi bye goodbye good great fine perfect sorry sounds sir maam one else anyway still even lot little"
)
_INTRODUCTIONS = word_set("name mister mrs ms miss doctor")
_COMMON_NAME = 2e-4  # rarer first names include ordinary words, such as "long" and "young"
_ENDINGS = ("ings", "ing", "ed", "es", "s", "ly", "e", "y")
_CALENDAR = word_set("monday tuesday wednesday thursday friday saturday sunday") | {*MONTH_NAMES} - {"may"}


@dataclass(frozen=True)
class Effect:
    """One comparison, and the question that it answers."""

    comparison: Comparison
    question: str = ""

    @cached_property
    def critical(self) -> tuple[str, ...]:
        """Which of "number" (days and months too), "negation", "name" and "spelling" changed."""
        said, heard, changes = self.comparison.said, self.comparison.heard, self.comparison.changes
        if not changes:
            return ()
        changed = {
            "number": _figures(said) != _figures(heard),
            "negation": _polarity_changed(keys(said), keys(heard)),
            "name": self._changes_name(),
            "spelling": self._changes_spelling(),
        }
        return tuple(kind for kind, is_changed in changed.items() if is_changed)

    @cached_property
    def lost(self) -> float:
        """The weight of the words that were said and are nowhere in the hypothesis."""
        return _missing(self.comparison.said, self.comparison.heard)

    @cached_property
    def invented(self) -> float:
        return _missing(self.comparison.heard, self.comparison.said)

    @cached_property
    def weight(self) -> float:
        return _missing(self.comparison.said, ())

    @property
    def lost_answer(self) -> bool:
        """A question was answered, and neither a yes, a no nor any of the answer's substance is left."""
        said, heard = keys(self.comparison.said), keys(self.comparison.heard)
        if "?" not in self.question or _has_particle(heard) or not self.comparison.changes:
            return False
        return (_has_particle(said) or self.weight > 0) and self.lost >= self.weight - 0.01

    @property
    def distance(self) -> float:
        """From 0 to 1: the cosine distance of the two texts' letter trigrams, weighing light words little."""
        ours, theirs = _trigrams(self.comparison.said), _trigrams(self.comparison.heard)
        if not (ours and theirs):
            return float(bool(ours or theirs))
        shared = sum(weight * theirs[gram] for gram, weight in ours.items())
        return max(0.0, 1 - shared / math.hypot(*ours.values()) / math.hypot(*theirs.values()))

    def _changes_spelling(self) -> bool:
        said, heard = _letters(self.comparison.said), _letters(self.comparison.heard)
        return any(
            [u.key for u in change.said_units if u in said]
            != [u.key for u in change.heard_units if u in heard]
            for change in self.comparison.changes
        )

    def _changes_name(self) -> bool:
        said = self.comparison.said
        gone = set(filter(is_substantial, _without_cues(said))) - {*keys(self.comparison.heard)} - _CALENDAR
        changed = {unit for change in self.comparison.changes for unit in change.said_units}
        return any(
            self._is_name(unit, keys(said[max(index - 2, 0) : index]))
            for index, unit in enumerate(said)
            if unit.key in gone and unit in changed
        )

    def _is_name(self, unit: Unit, before: list[str]) -> bool:
        """By its capital, or where it has none, by the census and the words around it."""
        text, upper = self.comparison.reference, unit.key.upper()
        opens_sentence = text[: unit.start].rstrip()[-1:] in ("", ".", "?", "!")
        if text[unit.start].isupper() and not text.isupper():
            return not opens_sentence or upper in shares(first=True) or "name" in self.question.lower()
        is_introduced = "name" in self.question.lower() or not _INTRODUCTIONS.isdisjoint(before)
        return shares(first=True).get(upper, 0) > _COMMON_NAME or (is_introduced and is_name(upper))


def is_substantial(key: str) -> bool:
    return len(key) > 1 and key not in LIGHT and not _has_particle([key])


def _without_cues(found: Units) -> list[str]:
    """The "Tango" of "T as in Tango" only backs up its letter."""
    words = keys(found)
    return [
        word
        for index, word in enumerate(words)
        if words[max(index - 3, 0) : index] != [word[0], "as", "in"]
        and words[max(index - 2, 0) : index] not in ([word[0], "for"], [word[0], "like"])
    ]


def _letters(found: Units) -> set[Unit]:
    """Spelled letters. "A" and "I" are words too, and count only among characters or as initials."""
    letters = set()
    for is_character, group in groupby(found, key=lambda unit: len(unit.key) == 1):
        run = list(group)
        if is_character and (
            set(keys(run)) - {"a", "i"} or (run[-1] == found[-1] and "initial" in keys(found))
        ):
            letters |= {unit for unit in run if unit.key.isalpha()}
    return letters


def _figures(found: Units) -> list[str]:
    """Each run of digits, then each day or month, in order. Saying one again later changes nothing."""
    runs = groupby(keys(found), key=lambda key: key.isdigit() or key == "point")
    figures = ["".join(run) for is_figure, run in runs if is_figure]
    return [x for x in dict.fromkeys(figures + [k for k in keys(found) if k in _CALENDAR]) if x != "point"]


def _has_particle(words: list[str]) -> bool:
    return not (_NEGATIONS.isdisjoint(words) and _YES.isdisjoint(words))


def _polarity_changed(said: list[str], heard: list[str]) -> bool:
    """One denies and the other does not, or a word that both hold is denied in only one."""
    if _NEGATIONS.isdisjoint(said) != _NEGATIONS.isdisjoint(heard):
        return True
    return bool((_denied(said) ^ _denied(heard)) & set(said) & set(heard))


def _denied(words: list[str]) -> set[str]:
    """The first word of substance shortly after each negation. "No" denies only the very next word."""
    after = (words[i + 1 : i + (2 if w == "no" else 4)] for i, w in enumerate(words) if w in _NEGATIONS)
    return {word for following in after for word in [*filter(is_substantial, following)][:1]}


def _missing(ours: Units, theirs: Units) -> float:
    """Long words weigh more, being rarer. Another form or spelling of a word stands for it."""
    present = {_form(key) for key in keys(theirs)}
    absent = {_form(key): key for key in _without_cues(ours) if is_substantial(key)}
    return sum(min(len(key), 9) / 6 for form, key in absent.items() if form not in present)


@text_cache(20_000)
def _form(word: str) -> tuple[str, ...]:
    """Equal for "colours" and "color", and not for "pill" and "pole"."""
    stem = _stem(word)
    return (stem[:3], sound_of(stem)) if len(stem) > 4 else (stem,)


@text_cache(20_000)
def _stem(word: str) -> str:
    ending = next((e for e in _ENDINGS if word.endswith(e) and len(word) - len(e) >= 3), "")
    return word.removesuffix(ending)


def _trigrams(found: Units) -> Counter[str]:
    grams: Counter[str] = Counter()
    for key in set(_without_cues(found)):
        padded = f" {_stem(key)} "
        for start in range(len(padded) - 2):
            grams[padded[start : start + 3]] += 1 if key in LIGHT else 3
    return grams
