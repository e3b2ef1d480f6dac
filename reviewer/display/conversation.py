"""The question and its answers, as the recogniser heard them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from reviewer import engine
from reviewer.display.differences import Run, mark_words, shorten, tokens

ALTERNATIVE_LINES = {1: 8, 2: 3}  # a turn, by how many turns answer, so that they fit a laptop's screen
LINE_CHARS, MAX_COLUMNS = 76, 4  # short alternatives stand side by side
MAX_TURNS_SHOWN = 40
DOUBTFUL, VERY_DOUBTFUL = 0.35, 0.6


@dataclass(frozen=True)
class Word:
    text: str
    doubt: str  # "", "some" or "much"
    start_s: float | None


@dataclass(frozen=True)
class ShownTurn:
    index: int
    turn: engine.Turn
    is_answer: bool = False
    words: Sequence[Word] = ()
    corrected: Sequence[Run] = ()
    alternatives: Sequence[list[Run]] = ()
    more_alternatives: Sequence[list[Run]] = ()
    columns: int = 1


def conversation(turns: Sequence[engine.Turn], verdict: engine.Verdict | None) -> list[ShownTurn]:
    """The turns that bear on a field, in order. Empty when neither question nor answer was found."""
    if verdict is None:
        return []
    answers = {index for attempt in verdict.attempts for index in attempt}
    prompts = {index - 1 for index in answers if index and turns[index - 1].speaker == "bot"}
    replies = set() if answers else {index + 1 for index in verdict.questions if index + 1 < len(turns)}
    lines = ALTERNATIVE_LINES.get(len(answers), 1)
    return [
        _answer(index, turns[index], verdict.corrected.get(index), lines)
        if index in answers
        else ShownTurn(index, turns[index])
        for index in sorted({*verdict.questions, *answers, *prompts, *replies})[-MAX_TURNS_SHOWN:]
    ]


def _answer(index: int, turn: engine.Turn, corrected: str | None, lines: int) -> ShownTurn:
    distinct: dict[tuple[str, ...], str] = {}
    for alternative in turn.heard:
        distinct.setdefault(tokens(alternative.text), alternative.text)
    others = [shorten(mark_words(text, turn.best)) for text in list(distinct.values())[1:]]
    rewritten = (
        mark_words(corrected, turn.best) if corrected and tokens(corrected) != tokens(turn.best) else []
    )
    longest = max(map(len, distinct.values()), default=0)
    columns = max(1, min(MAX_COLUMNS, LINE_CHARS // (longest + 2))) if len(others) > lines else 1
    shown = lines * columns
    return ShownTurn(index, turn, True, _words(turn), rewritten, others[:shown], others[shown:], columns)


def _words(turn: engine.Turn) -> list[Word]:
    """A word's doubt is the recogniser's own, or failing that the share of alternatives that differ."""
    if not turn.heard:
        return []
    found = list(re.finditer(r"\S+", turn.best))
    keys = [tokens(match[0]) for match in found]
    timed = turn.heard[0].words or []
    details = _match(keys, [tokens(word.word) for word in timed])
    dissent = _dissent(keys, turn.heard[1:])
    words = []
    for index, match in enumerate(found):
        detail = timed[details[index]] if index in details else None
        doubt = 1 - detail.confidence if detail and detail.confidence is not None else dissent[index]
        start_s = (
            detail.start if detail and detail.start is not None else _estimate_start(turn, match.start())
        )
        words.append(Word(match[0], _level(doubt), start_s))
    return words


def _match(ours: Sequence[object], theirs: Sequence[object]) -> dict[int, int]:
    blocks = Levenshtein.opcodes(ours, theirs).as_matching_blocks()
    return {block.a + offset: block.b + offset for block in blocks for offset in range(block.size)}


def _dissent(keys: Sequence[tuple[str, ...]], others: Sequence[engine.Alternative]) -> list[float]:
    owners = [index for index, key in enumerate(keys) for _ in key]
    ours = [token for key in keys for token in key]
    shares = [0.0] * len(keys)
    for other in others:
        agreed = _match(ours, tokens(other.text))
        for index in {owner for position, owner in enumerate(owners) if position not in agreed}:
            shares[index] += 1 / (len(others) + 1)
    return shares


def _level(doubt: float) -> str:
    return "much" if doubt >= VERY_DOUBTFUL else "some" if doubt >= DOUBTFUL else ""


def _estimate_start(turn: engine.Turn, offset: int) -> float | None:
    if turn.start is None or turn.end is None:
        return turn.start
    return round(turn.start + (turn.end - turn.start) * offset / len(turn.best), 2)
