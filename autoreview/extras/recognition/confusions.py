"""The mistakes that a recogniser keeps making, and the words to teach it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from rapidfuzz.distance import Levenshtein

from autoreview.extras.recognition.meaning import LIGHT, Effect, is_substantial
from autoreview.schema.measures import Measure
from autoreview.transcript.comparison import Change, keys

MOST_CONFUSIONS = 20
MOST_PHRASES = 500
_MOST_PHRASE_WORDS = 3
_FEWEST_CALLS = 2  # a word from one call is as likely a patient's name as a word worth teaching


@dataclass(frozen=True)
class Confusion:
    said: str  # empty: the recogniser added it
    heard: str  # empty: the recogniser dropped it
    cost: int  # utterances that hold it and lost their meaning
    count: int


def costliest(measures: Sequence[Measure]) -> list[Confusion]:
    counts = Counter(pair for measure in measures for pair in measure.confusions)
    costs = Counter(pair for measure in measures if not measure.is_preserved for pair in measure.confusions)
    ranked = sorted(costs, key=lambda pair: (-costs[pair], pair))[:MOST_CONFUSIONS]
    return [Confusion(*pair, costs[pair], counts[pair]) for pair in ranked]


def confused_pairs(effect: Effect) -> tuple[tuple[str, str], ...]:
    return tuple(dict.fromkeys(pair for change in effect.comparison.changes for pair in _pairs(change)))


def _pairs(change: Change) -> Iterator[tuple[str, str]]:
    """A long code goes character by character, since no two are alike. Fillers are to blame for nothing."""
    said, heard = keys(change.said_units), keys(change.heard_units)
    if all(len(key) == 1 for key in said + heard):
        if len(said) == len(heard) <= 2:  # "15" for "50"
            yield "".join(said).upper(), "".join(heard).upper()
            return
        for edit in Levenshtein.editops(said, heard):
            yield (
                said[edit.src_pos].upper() if edit.tag != "insert" else "",
                heard[edit.dest_pos].upper() if edit.tag != "delete" else "",
            )
    elif any(key not in LIGHT for key in said + heard):
        yield _shown(change.said), _shown(change.heard)


def _shown(text: str) -> str:
    return text.upper() if len(text) == 1 else text.lower()


def phrases(measures: Sequence[Measure]) -> list[str]:
    """Words misheard in several calls, the commonest first."""
    calls: defaultdict[str, set[str]] = defaultdict(set)
    written: dict[str, str] = {}
    for measure in measures:
        for phrase in measure.misheard:
            calls[phrase.lower()].add(measure.call)
            written.setdefault(phrase.lower(), phrase)
    ranked = sorted(calls, key=lambda phrase: (-len(calls[phrase]), phrase))
    return [written[phrase] for phrase in ranked if len(calls[phrase]) >= _FEWEST_CALLS][:MOST_PHRASES]


def misheard_phrases(effect: Effect) -> Iterator[str]:
    reference = effect.comparison.reference
    for change in effect.comparison.changes:
        lacking = set(filter(is_substantial, keys(change.said_units))) - {"point", *keys(change.heard_units)}
        for is_lacking, group in groupby(change.said_units, key=lambda unit: unit.key in lacking):
            words = list(dict.fromkeys(reference[unit.start : unit.end] for unit in group))
            if is_lacking and len(words) <= _MOST_PHRASE_WORDS:
                yield from dict.fromkeys([" ".join(words), *words])
