"""The question and its answers, as the recogniser heard them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from autoreview.schema.calls import Turn
from autoreview.schema.verdicts import Verdict
from reviewer import engine
from reviewer.display.differences import Run, mark_words, shorten, tokens

ALTERNATIVE_LINES = {1: 8, 2: 3}  # a turn, by how many turns answer, so that they fit a laptop's screen
LINE_CHARS, MAX_COLUMNS = 76, 4  # short alternatives stand side by side
RANK_CHARS = 5  # an alternative's number, and the space around it
MAX_TURNS_SHOWN = 40
CITATION = re.compile(r"Alternative (\d+)(?: of attempt (\d+))? reads")  # in the engine's evidence
# Where some and much doubt begin. The model gives true chances; recognisers doubt far more than they err.
MODEL_LEVELS, RECOGNISER_LEVELS = (0.2, 0.5), (0.35, 0.6)


@dataclass(frozen=True)
class Word:
    text: str
    doubt: str  # "", "some" or "much"
    start_s: float | None


@dataclass(frozen=True)
class ShownAlternative:
    rank: int  # in its turn, where 1 is the best
    runs: Sequence[Run]


@dataclass(frozen=True)
class ShownTurn:
    index: int
    turn: Turn
    is_answer: bool = False
    words: Sequence[Word] = ()
    corrected: Sequence[Run] = ()
    alternatives: Sequence[ShownAlternative] = ()
    more_alternatives: Sequence[ShownAlternative] = ()
    columns: int = 1


def conversation(turns: Sequence[Turn], verdict: Verdict | None) -> list[ShownTurn]:
    """The turns that bear on a field, in order. Empty when neither question nor answer was found."""
    if verdict is None:
        return []
    answers = {index for attempt in verdict.attempts for index in attempt}
    prompts = {index - 1 for index in answers if index and turns[index - 1].speaker == "bot"}
    replies = set() if answers else {index + 1 for index in verdict.questions if index + 1 < len(turns)}
    lines = ALTERNATIVE_LINES.get(len(answers), 1)
    return [
        _answer(index, turns[index], verdict, lines) if index in answers else ShownTurn(index, turns[index])
        for index in sorted({*verdict.questions, *answers, *prompts, *replies})[-MAX_TURNS_SHOWN:]
    ]


def _answer(index: int, turn: Turn, verdict: Verdict, lines: int) -> ShownTurn:
    corrected, words = verdict.corrected.get(index), _words(turn, verdict.doubts.get(index))
    distinct: dict[tuple[str, ...], tuple[int, str]] = {}
    for rank, alternative in enumerate(turn.heard, 1):
        distinct.setdefault(tokens(alternative.text), (rank, alternative.text))
    texts = dict(distinct.values())
    others = [
        ShownAlternative(rank, shorten(mark_words(text, turn.best)))
        for rank, text in texts.items()
        if rank > 1
    ]
    rewritten = (
        mark_words(corrected, turn.best) if corrected and tokens(corrected) != tokens(turn.best) else []
    )
    longest = max(map(len, texts.values()), default=0)
    columns = max(1, min(MAX_COLUMNS, LINE_CHARS // (longest + RANK_CHARS))) if len(others) > lines else 1
    chosen = _most_telling(texts, index, verdict)[: lines * columns]
    shown = [each for each in others if each.rank in chosen]
    more = [each for each in others if each.rank not in chosen]
    return ShownTurn(index, turn, True, words, rewritten, shown, more, columns)


def _most_telling(texts: dict[int, str], index: int, verdict: Verdict) -> list[int]:
    """The ranks after the first: those that the evidence cites, those that hold a suggestion, the rest."""
    attempt = next(number for number, turns in enumerate(verdict.attempts, 1) if index in turns)
    lines = [*(line for each in verdict.suggestions for line in each.evidence), *verdict.reasons]
    # The evidence does not count attempts that gave no value, so its attempt may be a later one here.
    cited = [int(found[1]) for found in map(CITATION.match, lines) if found and int(found[2] or 1) <= attempt]
    joined = {rank: "".join(tokens(text)) for rank, text in texts.items()}
    holding = [
        next((rank for rank, text in joined.items() if value in text), 1)
        for value in ("".join(tokens(each.value)) for each in verdict.suggestions)
    ]
    return [rank for rank in dict.fromkeys([*cited, *holding, *texts]) if rank > 1 and rank in texts]


def _words(turn: Turn, doubts: Sequence[float] | None) -> list[Word]:
    """Without the word-error model's `doubts`, the recogniser's own are shown."""
    levels = MODEL_LEVELS if doubts else RECOGNISER_LEVELS
    words = []
    for match, (detail, doubt) in zip(
        re.finditer(r"\S+", turn.best), engine.heard_words(turn, doubts), strict=False
    ):
        start_s = (
            detail.start if detail and detail.start is not None else _estimate_start(turn, match.start())
        )
        words.append(Word(match[0], _level(doubt, *levels), start_s))
    return words


def _level(doubt: float, some: float, much: float) -> str:
    return "much" if doubt >= much else "some" if doubt >= some else ""


def _estimate_start(turn: Turn, offset: int) -> float | None:
    if turn.start is None or turn.end is None:
        return turn.start
    return round(turn.start + (turn.end - turn.start) * offset / len(turn.best), 2)
