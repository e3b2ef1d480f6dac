"""Text into the word pieces that the reader's networks take. Teaching the reader uses the same code."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, compress
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from tokenizers import BertWordPieceTokenizer

WEIGHTS = Path(__file__).with_name("weights")
WINDOW = 128  # pieces that the encoder reads together
SPEAKERS = ("bot", "human", "other", "form")
BOT, HUMAN = 0, 1
SHAPES = 16
ECHOES = 4

Ints = NDArray[np.int64]

_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?|[0-9]+(?:[.,][0-9]+)*(?:(?:st|nd|rd|th)\b)?|[,.?!;$£%@/]")
_PIECES_OF_WORD = 4
_USUAL_CHARS = 300
_LOWER, _TITLE, _UPPER, _GOES_ON, _ORDINAL, _DECIMAL, _DIGITS = range(7)
_NEW_TURN = "[SEP]"


@dataclass(frozen=True, slots=True)
class Pieces:
    """Turns as one row of pieces. Each turn opens with a piece of its own, which covers no characters."""

    ids: Ints
    marks: Ints  # for each piece: its speaker, its shape, and whether its word comes earlier or later too
    words: list[str]  # the lower-case word of each piece
    turn: Ints
    edges: Ints  # where each piece's word starts and ends in its turn

    def __len__(self) -> int:
        return len(self.ids)

    @classmethod
    def of(cls, turns: Sequence[tuple[str, str]]) -> Self:
        """`turns` are speakers and their words."""
        split = [_usual_turn(text) if len(text) <= _USUAL_CHARS else _turn(text) for _, text in turns]
        table = np.concatenate([rows for rows, _ in split], dtype=np.int64)
        words = list(chain.from_iterable(own for _, own in split))
        turn = np.arange(len(turns)).repeat([len(own) for _, own in split])
        speakers = np.array([SPEAKERS.index(speaker) for speaker, _ in turns])[turn]
        marks = np.column_stack([speakers, table[:, 1], _echoes(table[:, 1], words)])
        return cls(table[:, 0], marks, words, turn, table[:, 2:])

    def only(self, kept: NDArray[np.bool_]) -> "Pieces":
        words = list(compress(self.words, kept.tolist()))
        return Pieces(self.ids[kept], self.marks[kept], words, self.turn[kept], self.edges[kept])

    def exchanges(self) -> Ints:
        """Where each exchange starts: the bot's words with the reply to them, or one more turn of a reply."""
        starts = np.flatnonzero(self.edges[:, 1] == 0)
        follows_bot = np.append(False, self.marks[starts[:-1], 0] == BOT)
        return starts[~follows_bot]

    def windows(self, size: int = WINDOW) -> list[tuple[int, int]]:
        """Stretches of at most `size` pieces, cut between exchanges where that is possible."""
        starts, cuts = self.exchanges(), [0]
        while len(self) - cuts[-1] > size:
            last = int(starts[np.searchsorted(starts, cuts[-1] + size, "right") - 1])
            cuts.append(last if last > cuts[-1] else cuts[-1] + size)
        return list(zip(cuts, [*cuts[1:], len(self)], strict=True))


@cache
def _tokenizer() -> BertWordPieceTokenizer:
    return BertWordPieceTokenizer(str(WEIGHTS / "vocabulary.txt"))


@cache
def _new_turn() -> int:
    return int(_tokenizer().token_to_id(_NEW_TURN))


def _turn(text: str) -> tuple[NDArray[np.int32], list[str]]:
    """A row for each piece, with its id, its shape and the edges of its word; and those words."""
    rows, words = [_new_turn(), _LOWER, 0, 0], [""]
    for match in _WORD.finditer(text):
        word, pieces = _pieces(match[0])
        for piece in pieces:
            rows += piece + match.span()
            words.append(word)
    return np.array(rows, np.int32).reshape(-1, 4), words


_usual_turn = lru_cache(maxsize=2_000)(_turn)  # a bot says the same in every call


@lru_cache(maxsize=50_000)
def _pieces(word: str) -> tuple[str, tuple[tuple[int, int], ...]]:
    if word[0] in "0123456789":
        return word.replace(",", ""), (_figure(word.replace(",", "")),)
    ids = _tokenizer().encode(word[:40].replace("’", "'"), add_special_tokens=False).ids[:_PIECES_OF_WORD]
    shape = _UPPER if word.isupper() else _TITLE if word[0].isupper() else _LOWER
    return word.lower(), tuple((piece, _GOES_ON if n else shape) for n, piece in enumerate(ids))


def _figure(word: str) -> tuple[int, int]:
    """One piece, however long the figure is: whose it is does not depend on its digits."""
    whole = word.rstrip("stndrh").partition(".")[0]
    known = (_tokenizer().token_to_id(text) for text in (word, whole, "1" + "0" * min(len(whole) - 1, 3)))
    shape = _ORDINAL if word[-1].isalpha() else _DECIMAL if "." in word else _DIGITS + min(len(whole), 10) - 1
    return next(piece for piece in known if piece is not None), shape


def _echoes(shapes: Ints, words: list[str]) -> Ints:
    echoes = np.zeros_like(shapes)
    places = np.flatnonzero((shapes != _LOWER) & (shapes != _GOES_ON)).tolist()
    total, seen = Counter([words[place] for place in places]), Counter[str]()
    for place in places:
        word = words[place]
        seen[word] += 1
        echoes[place] = (seen[word] > 1) + 2 * (seen[word] < total[word])
    return echoes
