"""From a speech model's chances of each sound, frame by frame, to the texts that they may be.

The model is trained by CTC (Graves et al., 2006), so any text can be scored against its frames without
running it again. A search finds the likeliest text and its nearest rivals; each is then scored exactly.
"""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from string import ascii_lowercase

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from autoreview.spoken.words import MONTH_NAMES, NUMBER_WORDS, ORDINALS, REPEATS, SCALES

Frames = NDArray[np.float32]  # log chances: a row for each frame, a column for each token, silence last

MAX_TEXTS = 40
_BEAM = 40
_FAINTEST = -15.0
_TOKENS_A_FRAME = 12
_STRANGE_WORD = -3.0  # for one that is no part of a value and that the transcript lacks, such as "sevente"
_VALUE_WORDS = frozenset({*ascii_lowercase, *NUMBER_WORDS, *ORDINALS, *REPEATS, *SCALES, *MONTH_NAMES, "oh"})


class Decoder:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._pieces = {token: piece.replace("▁", " ") for piece, token in tokenizer.get_vocab().items()}

    def texts(self, passes: Sequence[Frames], transcript: str) -> list[tuple[str, float]]:
        """The likeliest texts, each with its log chance beside the first's, averaged over the passes.

        They are made of the words of values, of the transcript, and of each pass's own best guess.
        """
        expected = _VALUE_WORDS.union(re.findall(r"[a-z']+", transcript.lower()))
        guesses = [self._best_guess(frames) for frames in passes]
        words = expected.union(*map(str.split, guesses))
        texts = sorted({*guesses, *(text for frames in passes for text in self._search(frames, words))})
        tokens = [self._tokenizer.encode(text, add_special_tokens=False).ids for text in texts]
        scores = np.mean([forced_scores(frames, tokens) for frames in passes], axis=0)
        scores += [_STRANGE_WORD * sum(word not in expected for word in text.split()) for text in texts]
        ranked = [n for n in np.argsort(-scores, kind="stable")[:MAX_TEXTS] if np.isfinite(scores[n])]
        return [(texts[n], round(float(scores[n] - scores[ranked[0]]), 2)) for n in ranked]

    def _best_guess(self, frames: Frames) -> str:
        spoken = (token for token, _ in groupby(frames.argmax(1)) if token != frames.shape[1] - 1)
        return " ".join("".join(self._pieces[token] for token in spoken).split())

    def _search(self, frames: Frames, words: Iterable[str]) -> list[str]:
        whole = {*words, ""}
        openings = {word[:end] for word in whole for end in range(len(word) + 1)}
        silence = frames.shape[1] - 1
        beam = {("", "", silence): 0.0}  # the finished words, the unfinished one and the last token
        for frame, best in zip(frames, np.argsort(-frames)[:, :_TOKENS_A_FRAME].tolist(), strict=True):
            options = [(t, float(frame[t])) for t in best if frame[t] > _FAINTEST or t == silence]
            grown: dict[tuple[str, str, int], float] = defaultdict(lambda: -np.inf)
            for (text, word, last), score in beam.items():
                for token, chance in options:
                    if token in (silence, last):
                        key = (text, word, token)
                    elif not (piece := self._pieces[token]).startswith(" "):
                        key = (text, word + piece, token)
                    elif word in whole:
                        key = (f"{text} {word}".strip(), piece[1:], token)
                    else:
                        continue
                    if key[1] in openings and score + chance > grown[key]:
                        grown[key] = score + chance
            beam = dict(heapq.nlargest(_BEAM, grown.items(), key=lambda entry: entry[1]))
        return [f"{text} {word}".strip() for text, word, _ in beam if word in whole]


def forced_scores(frames: Frames, texts: Sequence[Sequence[int]]) -> NDArray[np.float32]:
    """The log chance of each row of tokens, summed over all the ways to lay it on the frames."""
    lengths = np.array([len(text) for text in texts])
    states = np.full((len(texts), 2 * lengths.max() + 1), frames.shape[1] - 1)  # silence between all tokens
    for row, text in zip(states, texts, strict=True):
        row[1 : 2 * len(text) : 2] = text
    skip = np.where(states == np.roll(states, 2, axis=1), -np.inf, 0).astype(np.float32)
    reached = np.full((len(texts), states.shape[1] + 2), -np.inf, np.float32)  # two columns of padding first
    reached[:, 2] = 0
    for frame in frames:
        stayed_or_stepped = np.logaddexp(reached[:, 2:], reached[:, 1:-1])
        reached[:, 2:] = np.logaddexp(stayed_or_stepped, reached[:, :-2] + skip) + frame[states]
    rows = np.arange(len(texts))
    return np.logaddexp(reached[rows, 2 * lengths + 2], reached[rows, 2 * lengths + 1])
