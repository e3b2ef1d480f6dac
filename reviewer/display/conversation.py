"""The transcript as the recogniser heard it, and the part of it that bears on each value."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from autoreview.schema.calls import Turn
from autoreview.schema.verdicts import Verdict
from reviewer import engine
from reviewer.display.differences import Run, mark_words, shorten, tokens

ALTERNATIVES_IN_VIEW = {1: 5, 2: 2}  # a turn, by how many turns answer, so that they fit a laptop's screen
MAX_TURNS_CITED = 40
PART_CHARS = 500_000  # of a transcript on one page: some ten hours of talk
CITATION = re.compile(r"Alternative (\d+)(?: of attempt (\d+))? reads")  # in the engine's evidence
# Where some and much doubt begin. The model gives true chances; recognisers doubt far more than they err.
MODEL_LEVELS, RECOGNISER_LEVELS = (0.2, 0.5), (0.35, 0.6)
WORD = re.compile(r"\S+")

Stretch = tuple[float, float | None]  # of the recording, in seconds


@dataclass(frozen=True)
class Word:
    text: str
    doubt: str  # "", "some" or "much"
    start_s: float | None
    end_s: float | None  # only where the recogniser gave it


@dataclass(frozen=True)
class ShownAlternative:
    rank: int  # in its turn, where 1 is the best
    runs: Sequence[Run]


@dataclass(frozen=True)
class ShownTurn:
    """Only a turn that answers has `words` and `alternatives`."""

    index: int
    speaker: str
    text: str
    start_s: float | None
    words: Sequence[Word] = ()
    alternatives: Sequence[ShownAlternative] = ()


@dataclass(frozen=True)
class Answer:
    """What one turn says of one value."""

    turn: int
    marked: Sequence[int]  # the words that give the value; if none are known, the whole turn is marked
    corrected: Sequence[Run]
    ranks: Sequence[int]  # of the alternatives in view; the rest are a click away


@dataclass(frozen=True)
class Excerpt:
    questions: Sequence[int] = ()
    answers: Sequence[Answer] = ()
    stretches: Sequence[Stretch] = ()


def transcript(turns: Sequence[Turn], verdicts: Iterable[Verdict]) -> dict[int, ShownTurn]:
    """By index. Past `PART_CHARS`, it holds only the turns that bear on a value."""
    asking: set[int] = set()
    answering: set[int] = set()
    doubts: dict[int, tuple[float, ...]] = {}
    for verdict in verdicts:
        asking.update(verdict.questions[-MAX_TURNS_CITED:])
        answering.update(_answering(verdict, turns))
        doubts |= verdict.doubts
    shown, chars = {}, 0
    for index, turn in enumerate(turns):
        chars += len(turn.best)
        if index in answering:
            words = _words(turn, doubts.get(index))
            shown[index] = ShownTurn(index, turn.speaker, turn.best, turn.start, words, _alternatives(turn))
        elif chars <= PART_CHARS or index in asking:
            shown[index] = ShownTurn(index, turn.speaker, turn.best, turn.start)
    return shown


def excerpt(turns: Sequence[Turn], shown: Mapping[int, ShownTurn], verdict: Verdict | None) -> Excerpt:
    """Empty when neither question nor answer was found. `shown` is the transcript with this verdict."""
    if verdict is None:
        return Excerpt()
    indexes = _answering(verdict, turns)
    in_view = ALTERNATIVES_IN_VIEW.get(len(indexes), 1)
    answers = [
        Answer(
            index,
            _marked(turns[index], [(start, end) for at, start, end in verdict.passages if at == index]),
            _corrected(turns[index], verdict.corrected.get(index)),
            sorted(_most_telling(_distinct(turns[index]), index, verdict)[:in_view]),
        )
        for index in indexes
    ]
    heard = [answer for answer in answers if answer.marked] or answers
    stretches = [_stretch(turns[answer.turn], shown[answer.turn], answer.marked) for answer in heard]
    return Excerpt(verdict.questions[-MAX_TURNS_CITED:], answers, [*filter(None, stretches)])


def _answering(verdict: Verdict, turns: Sequence[Turn]) -> list[int]:
    cited = {
        *(index for attempt in verdict.attempts for index in attempt),
        *(at for at, _, _ in verdict.passages),
    }
    return sorted(index for index in cited if index < len(turns))[-MAX_TURNS_CITED:]


def _marked(turn: Turn, spans: Sequence[tuple[int, int]]) -> list[int]:
    words = enumerate(WORD.finditer(turn.best)) if spans else ()
    return [
        at for at, word in words if any(start < word.end() and word.start() < end for start, end in spans)
    ]


def _stretch(turn: Turn, shown: ShownTurn, marked: Sequence[int]) -> Stretch | None:
    """The marked words if the recogniser timed them, since an estimate could cut off a digit."""
    if marked:
        first, last = shown.words[marked[0]], shown.words[marked[-1]]
        if first.start_s is not None and first.end_s is not None and last.end_s is not None:
            return first.start_s, last.end_s
    return None if turn.start is None else (turn.start, turn.end)


def _corrected(turn: Turn, corrected: str | None) -> list[Run]:
    differs = corrected and tokens(corrected) != tokens(turn.best)
    return shorten(mark_words(corrected, turn.best)) if corrected and differs else []


def _distinct(turn: Turn) -> dict[int, str]:
    """The alternatives by rank, without those that differ from a better one only in case or punctuation."""
    distinct: dict[tuple[str, ...], tuple[int, str]] = {}
    for rank, alternative in enumerate(turn.alternatives or (), 1):
        distinct.setdefault(tokens(alternative.text), (rank, alternative.text))
    return dict(distinct.values())


def _alternatives(turn: Turn) -> list[ShownAlternative]:
    others = [(rank, text) for rank, text in _distinct(turn).items() if rank > 1]
    return [ShownAlternative(rank, shorten(mark_words(text, turn.best))) for rank, text in others]


def _most_telling(texts: dict[int, str], index: int, verdict: Verdict) -> list[int]:
    """The ranks after the first: those that the evidence cites, those that hold a suggestion, the rest."""
    attempt = next((number for number, turns in enumerate(verdict.attempts, 1) if index in turns), 0)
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
        WORD.finditer(turn.best), engine.heard_words(turn, doubts), strict=False
    ):
        start_s = (
            detail.start if detail and detail.start is not None else _estimate_start(turn, match.start())
        )
        words.append(Word(match[0], _level(doubt, *levels), start_s, detail.end if detail else None))
    return words


def _level(doubt: float, some: float, much: float) -> str:
    return "much" if doubt >= much else "some" if doubt >= some else ""


def _estimate_start(turn: Turn, offset: int) -> float | None:
    if turn.start is None or turn.end is None:
        return turn.start
    return round(turn.start + (turn.end - turn.start) * offset / len(turn.best), 2)
