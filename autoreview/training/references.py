"""What was really said in a call: its human references, or else pseudo-labels made from its gold values.

A pseudo-label changes as few words of the best alternative as will make it agree with the gold value.
It shows no errors outside the value, and an answer that resembles nothing in the gold value gets none.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import combinations, groupby

from rapidfuzz import process
from rapidfuzz.distance import Indel, Levenshtein

from autoreview.kinds.audible import from_audible, identity, to_audible
from autoreview.link.evidence import FieldEvidence
from autoreview.link.hearing import Heard
from autoreview.schema.calls import Call
from autoreview.spoken.characters import SpokenCharacter, items
from autoreview.spoken.sounds import Manner, Sound, meanings
from autoreview.spoken.tokens import offsets, tokenize
from autoreview.spoken.words import FRAME, MONTH_NAMES

_LEAST_LIKENESS = 0.4

Edit = tuple[int, int, str]  # a range of tokens, and the words to put there


@dataclass(frozen=True, slots=True)
class Transcribed:
    """One answer or turn, beside its reference."""

    turns: tuple[int, ...]
    hypothesis: str
    reference: str
    fields: tuple[str, ...]  # those that it answers
    is_pseudo: bool


def transcribed(call: Call, fields: Sequence[FieldEvidence]) -> list[Transcribed]:
    """In order of speaking. `fields` is the call's evidence; a turn with a reference needs none."""
    found = [
        Transcribed((index,), turn.best, turn.reference, _answered(index, fields), is_pseudo=False)
        for index, turn in enumerate(call.turns)
        if turn.speaker == "human" and turn.reference is not None
    ]
    referenced = {each.turns[0] for each in found}
    answers: dict[tuple[int, ...], tuple[str, dict[str, list[Edit]]]] = {}
    for evidence in fields:
        gold = call.fields[evidence.name].gold if not evidence.left_out else None
        if not gold or evidence.source or evidence.doubt:
            continue
        audible = to_audible(gold, evidence.definition, evidence.locale)
        for turns, (heard, *_) in zip(evidence.turns, evidence.attempts, strict=True):
            if referenced.isdisjoint(turns) and (edits := _edits(heard, audible, evidence)) is not None:
                text, by_field = answers.setdefault(turns, (heard.text, {}))
                if text == heard.text:
                    by_field[evidence.name] = edits
    for turns, (text, by_field) in answers.items():
        reference = _applied(text, [edit for edits in by_field.values() for edit in edits])
        found.append(Transcribed(turns, text, reference, tuple(by_field), is_pseudo=True))
    return sorted(found, key=lambda each: each.turns)


def _answered(index: int, fields: Sequence[FieldEvidence]) -> tuple[str, ...]:
    return tuple(e.name for e in fields if e.questions and any(index in turns for turns in e.shown))


def _applied(text: str, edits: list[Edit]) -> str:
    places = offsets(text) if edits else []
    untouched = len(places)
    for start, end, words in sorted(edits, reverse=True):
        if end <= untouched:
            text, untouched = text[: places[start][0]] + words + text[places[end - 1][1] :], start
    return text


def _edits(heard: Heard, gold: str, evidence: FieldEvidence) -> list[Edit] | None:
    """None where the gold value cannot tell what was said."""
    reading, kind = heard.reading, evidence.kind
    start, end = reading.span
    if evidence.taken_back or reading.doubt or not reading.best or not gold:
        return None
    if identity(reading.best) == identity(gold):
        return []
    if start >= end:
        return None
    if not kind.register:
        return [(start, end, _spoken(gold, evidence))]
    if not _nearest(identity(reading.best), [identity(gold)]):
        return None
    found = items(tokenize(heard.text)[start:end])
    edits = _name_edits(found, gold.split()) if kind.is_name else _code_edits(found, gold)
    return [(start + first, start + last, words) for first, last, words in edits]


def _spoken(gold: str, evidence: FieldEvidence) -> str:
    if evidence.definition.kind != "date":
        return from_audible(gold, evidence.definition, evidence.locale)
    try:
        day = date.fromisoformat(gold)
    except ValueError:
        return gold
    parts = [MONTH_NAMES[day.month - 1].title(), str(day.day)]
    return " ".join([*(parts if evidence.locale == "en-US" else parts[::-1]), str(day.year)])


def _code_edits(found: list[SpokenCharacter], gold: str) -> Iterator[Edit]:
    """Give each spoken item the gold characters that align with its own."""
    heard = [_characters(item) for item in found]
    owners = [index for index, characters in enumerate(heard) for _ in characters]
    if not owners:
        return
    meant = [""] * len(found)
    for block in Levenshtein.opcodes("".join(heard), gold):
        for step, char in enumerate(gold[block.dest_start : block.dest_end]):
            place = max(block.src_start - 1, 0) if block.tag == "insert" else block.src_start + step
            meant[owners[place]] += char
    for item, was, now in zip(found, heard, meant, strict=True):
        if was.replace("O", "0") != now.replace("O", "0") and (now or item.sounds):  # both are said "oh"
            yield item.start, item.end, now if now.isdigit() else " ".join(now)


def _characters(item: SpokenCharacter) -> str:
    """A word that is no character, and no usual framing, holds a place for whatever it garbled."""
    if item.sounds:
        return "".join([next(iter(meanings(sound)), "") for sound in item.sounds])
    return next(iter(meanings(Sound(Manner.AMID, word=item.word)))) or ("" if item.word in FRAME else "?")


def _name_edits(found: list[SpokenCharacter], parts: list[str]) -> Iterator[Edit]:
    """Bring each run of spelled letters, and each spoken word, to the part of the name that it is nearest."""
    letters = [bool(item.sounds) and not item.word for item in found]
    for index in range(1, len(found) - 1):  # a short word among letters is a misheard letter
        letters[index] |= letters[index - 1] and letters[index + 1] and len(found[index].word) <= 3
    stretches = ["".join(parts[i:j]) for i, j in combinations(range(len(parts) + 1), 2)]
    spoken: list[SpokenCharacter] = []
    for is_spelled, group in groupby(zip(letters, found, strict=True), key=lambda pair: pair[0]):
        run = [item for _, item in group]
        if is_spelled:
            heard = "".join(map(_characters, run))
            is_initial = len(heard) == len(parts[-1]) == 1
            yield from _code_edits(run, parts[-1] if is_initial else _nearest(heard, stretches) or heard)
        else:
            spoken += [item for item in run if item.word not in FRAME and _characters(item) not in parts]
    yield from _word_edits(spoken, parts, is_whole=not any(letters))


def _word_edits(spoken: list[SpokenCharacter], parts: list[str], is_whole: bool) -> Iterator[Edit]:
    """In a name that is only spoken, one stray word stands for one missing part, however unlike they are."""
    missing = [part for part in parts if len(part) > 1 and part not in {item.word.upper() for item in spoken}]
    strays = [item for item in spoken if item.word.upper() not in "".join(parts)]
    is_forced = is_whole and len(strays) == len(missing) == 1
    for item in strays:
        if meant := missing[0] if is_forced else _nearest(item.word.upper(), missing):
            yield item.start, item.end, meant.title()


def _nearest(heard: str, choices: list[str]) -> str | None:
    found = process.extractOne(
        heard, choices, scorer=Indel.normalized_similarity, score_cutoff=_LEAST_LIKENESS
    )
    return found[0] if found else None
