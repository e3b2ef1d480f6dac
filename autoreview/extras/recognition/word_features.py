"""Numbers that describe a recognised word: its confidence, rivals, record, neighbours and question."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from autoreview.extras.recognition.phrasebook import Phrasebook
from autoreview.transcript.lexicon import Lexicon, cues, word_key
from autoreview.transcript.utterances import Lesson, Utterance

Rows = NDArray[np.float32]

# A row starts with the columns that need confidences, and goes on with those that need alternatives.
CONFIDENCE_COLUMNS = slice(0, 7)
ALTERNATIVE_COLUMNS = slice(7, 32)


@dataclass
class Memory:
    """What was misheard in which company, and what people really say."""

    lexicon: Lexicon = field(default_factory=Lexicon)
    phrasebook: Phrasebook = field(default_factory=Phrasebook)

    @classmethod
    def of(cls, lessons: Iterable[Lesson]) -> Self:
        memory = cls()
        for lesson in lessons:
            utterance = lesson.utterance
            memory.lexicon.add(_contexts(utterance), lesson.wrong)
            memory.lexicon.add(cues(utterance.words, utterance.confidences), lesson.wrong)
            memory.lexicon.add([(key,) for key in _contests(utterance)], lesson.wrong)
            memory.phrasebook.add(_keys(lesson.reference), utterance.topic)
        return memory

    @classmethod
    def merged(cls, parts: Sequence[Self]) -> Self:
        whole = cls(Lexicon.merged(part.lexicon for part in parts))
        for part in parts:
            whole.phrasebook.update(part.phrasebook)
        return whole

    def to_json(self) -> Any:
        book = self.phrasebook
        return {"lexicon": self.lexicon.to_json(), "runs": book.runs, "sentences": book.sentences}

    @classmethod
    def from_json(cls, saved: Any) -> Self:
        sentences = {topic: Counter(counts) for topic, counts in saved["sentences"].items()}
        return cls(Lexicon.from_json(saved["lexicon"]), Phrasebook(Counter(saved["runs"]), sentences))


def describe(utterance: Utterance, memory: Memory) -> Rows:
    """One row for each word; the utterance must have some."""
    words = list(map(word_key, utterance.words))
    neighbours = _Neighbours(words, *memory.phrasebook.nearest(words, utterance.topic))
    columns = [
        *_confidence(utterance, memory.lexicon),
        *_rivals(utterance, neighbours, memory),
        *_record(utterance, memory.lexicon),
        *_wording(utterance, words, memory.phrasebook),
        *neighbours.support([words], np.ones(1), sharpness=0.7),
    ]
    rows = np.empty((len(words), len(columns)), np.float32)
    for index, column in enumerate(columns):
        rows[:, index] = column
    return rows


class _Neighbours:
    """Known sentences like the hypothesis, any of which may be what was said."""

    def __init__(self, words: list[str], sentences: list[str], prior: np.ndarray) -> None:
        self.sentences, self.prior = sentences, prior
        self.holds = np.ones((len(sentences), len(words)))
        for row, sentence in zip(self.holds, sentences, strict=True):
            edits = Levenshtein.editops(words, sentence.split())
            row[[edit.src_pos for edit in edits if edit.tag != "insert"]] = 0

    def support(self, heard: list[list[str]], weights: np.ndarray, sharpness: float) -> list[Any]:
        """The chance of each word if one of them was said and heard so, and how well the best one fits."""
        texts = [" ".join(words)[:400] for words in heard]
        distances = process.cdist(texts, self.sentences, scorer=Levenshtein.distance)
        fit = self.prior + np.log(weights @ np.exp(-sharpness * distances) + 1e-200)
        return [_shares(fit) @ self.holds, fit.max(), distances[0].min() / (len(texts[0]) + 1)]


def _keys(text: str) -> list[str]:
    return list(map(word_key, text.split()))


def _shares(logs: np.ndarray) -> np.ndarray:
    weights: np.ndarray = np.exp(logs - logs.max(axis=-1, keepdims=True))
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights


def _beside(column: Sequence[float], edge: float) -> list[Any]:
    """A column, the same for the word before and the word after, and its mean."""
    return [column, [edge, *column[:-1]], [*column[1:], edge], sum(column) / len(column)]


def _confidence(utterance: Utterance, lexicon: Lexicon) -> list[Any]:
    given = utterance.confidences
    known = [confidence for confidence in given if confidence == confidence]
    if not known:
        return [math.nan] * CONFIDENCE_COLUMNS.stop
    doubts = list(map(lexicon.doubt, cues(utterance.words, given)))
    return [*_beside(given, 2.0), min(known), doubts, sum(doubts) / len(doubts)]


def _rivals(utterance: Utterance, neighbours: _Neighbours, memory: Memory) -> list[Any]:
    """The share of alternatives that hold each word, weighing them in several ways."""
    if len(utterance.alternatives) < 2:
        return [math.nan] * (ALTERNATIVE_COLUMNS.stop - ALTERNATIVE_COLUMNS.start)
    texts, book = [_keys(text) for text, _ in utterance.alternatives], memory.phrasebook
    by_rank = -np.log1p(np.arange(len(texts)))
    given = np.log(np.maximum([confidence for _, confidence in utterance.alternatives], 1e-30))
    scores = by_rank if np.isnan(given).any() else given
    fluency = np.array([sum(book.fluency(text, utterance.topic)) for text in texts])
    familiar = np.log([0.05 + book.familiarity(text) for text in texts])
    weights = _shares(
        np.array(
            [by_rank, 0.5 * scores, scores, 0.3 * fluency, 0.5 * scores + familiar, (scores + fluency) / 2]
        )
    )
    agreement = np.array(utterance.agreement())
    shares = weights @ agreement
    lexicon, words = memory.lexicon, map(word_key, utterance.words)
    return [
        *shares[:-1],
        *_beside(shares[-1].tolist(), 2.0),
        agreement[0],
        agreement.mean(axis=0),
        agreement.mean(),
        given[0],
        given[0] - given[1],
        given[0] - given[-1],
        weights[2] @ [len(text) for text in texts] - len(utterance.words),
        fluency.max() - fluency[0],
        weights[2] @ fluency / (len(utterance.words) + 1),
        [
            lexicon.rate(key, lexicon.rate(f"w {w}"))
            for key, w in zip(_contests(utterance), words, strict=True)
        ],
        *neighbours.support(texts, weights[1], sharpness=1.0),
        *neighbours.support(texts, weights[1], sharpness=0.4),
    ]


def _contests(utterance: Utterance) -> list[str]:
    """Each word beside what the alternatives most often put in its place."""
    words = list(map(word_key, utterance.words))
    rivals: list[list[str]] = [[] for _ in words]
    for text, _ in utterance.alternatives:
        other = _keys(text)
        for edit in Levenshtein.editops(words, other):
            if edit.tag != "insert":
                rivals[edit.src_pos].append(other[edit.dest_pos] if edit.tag == "replace" else "-")
    return [
        f"r {w} {max(found, key=found.count, default='')}" for w, found in zip(words, rivals, strict=True)
    ]


def _record(utterance: Utterance, lexicon: Lexicon) -> list[Any]:
    """How often the word was wrong, alone and in each kind of company, and how often it was seen there."""
    contexts = _contexts(utterance)
    alone = [lexicon.rate(context[0]) for context in contexts]
    rates = [[lexicon.rate(k, prior) for k in keys[1:]] for keys, prior in zip(contexts, alone, strict=True)]
    counts = [[lexicon.seen.get(key, 0) for key in keys[:5]] for keys in contexts]
    in_company = [sum(row) / len(row) for row in rates]
    return [alone, *zip(*rates, strict=True), *zip(*counts, strict=True), *_beside(in_company, -1.0)]


def _wording(utterance: Utterance, words: list[str], book: Phrasebook) -> list[Any]:
    asked, counts = set(map(word_key, utterance.question.split())), Counter(words)
    fluency = book.fluency(words, utterance.topic)
    return [
        fluency[:-1],
        fluency[1:],
        [0.0, *fluency[:-2]],
        sum(fluency) / len(fluency),
        min(fluency),
        book.familiarity(words),
        [word in asked for word in words],
        [counts[word] for word in words],
        [len(word) for word in words],
        [sum(map(str.isdigit, word)) for word in words],
        range(len(words)),
        range(len(words), 0, -1),
        len(words),
    ]


def _contexts(utterance: Utterance) -> list[tuple[str, ...]]:
    words = ["^", "^", *map(word_key, utterance.words), "$", "$"]
    question = " ".join(map(word_key, utterance.question.split()[-3:]))
    return [
        (
            f"w {word}",
            f"b {b} {word}",
            f"a {word} {c}",
            f"n {b} {word} {c}",
            f"t {utterance.topic} {word}",
            f"q {question} {word}",
            f"bb {a} {b} {word}",
            f"aa {word} {c} {d}",
            f"nn {a} {b} {word} {c} {d}",
            f"< {b}",
            f"> {c}",
        )
        for a, b, word, c, d in zip(*(words[start:] for start in range(5)), strict=False)
    ]
