"""What every vendor's reader produces: stretches of speech under the vendor's own speaker labels."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice, pairwise
from typing import Any

from rapidfuzz.distance import Levenshtein

from autoreview.formats.names import squash
from autoreview.schema.calls import MAX_ALTERNATIVES, MAX_TEXT_CHARS, MAX_TURNS, Alternative, Word
from autoreview.schema.errors import InputError

PAUSE_S = 1.5  # longer than the gaps inside a code that is being read out
REPLY_GAP_S = 0.2
MAX_CHANNELS = 32
MAX_TRANSCRIPT_WORDS = 100_000  # ten hours of talk
MAX_RIVAL_WORDS = 500_000  # of an n-best list that has to be cut

NOT_ENDED = "the call is not over, or its transcript is not ready; send it again later"

_LINE = re.compile(r"\S[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]*")


class NoCall(Exception):
    """A vendor's valid message that holds no call, such as a status update."""


@dataclass
class Stretch:
    speaker: str | None
    alternatives: list[Alternative]
    start: float | None = None
    end: float | None = None
    reference: str | None = None

    @property
    def text(self) -> str:
        return self.alternatives[0].text if self.alternatives else ""


@dataclass
class Transcript:
    stretches: list[Stretch]
    id: str | None = None
    roles_known: bool = False  # the labels are already bot, human and other
    extracted: dict[str, Any] = field(default_factory=dict)  # live values, perhaps nested
    gathered: dict[str, Any] = field(default_factory=dict)  # stand in for defined fields not extracted
    metadata: dict[str, Any] = field(default_factory=dict)
    started_at: datetime | None = None
    audio: str | None = None
    may_be_redacted: bool = False  # so the vendor says


Labelled = tuple[str | None, Word]


def check_turns(count: int) -> None:
    if count > MAX_TURNS:
        raise InputError(f"a call has at most {MAX_TURNS:,} turns")


def collect(stretches: Iterable[Stretch]) -> list[Stretch]:
    """Stops at the limit, before the rest are built."""
    found = list(islice((stretch for stretch in stretches if stretch.alternatives), MAX_TURNS + 1))
    check_turns(len(found))
    return found


def uncut(text: str, confidence: float | None = None, words: list[Word] | None = None) -> Alternative:
    """For `divide`. It may span a whole recording, so the limit on a text applies only to its pieces."""
    return Alternative.model_construct(text=text, confidence=confidence, words=words)


def from_words(words: Sequence[Labelled], others: Sequence[float] = ()) -> list[Stretch]:
    """Stretches from bare words, each with its speaker."""
    whole = uncut(" ".join(word.word for _, word in words))
    return divide([whole], words, others, at_pauses=True) if words else []


def from_channels(channels: Mapping[Any, Sequence[Labelled]]) -> list[Stretch]:
    """As `from_words`, also cut where another channel replies."""
    plain = {channel: [word for _, word in words] for channel, words in channels.items()}
    return collect(
        stretch
        for channel, words in channels.items()
        for stretch in from_words(words, other_channels(plain, channel))
    )


def divide(
    alternatives: Sequence[Alternative],
    words: Sequence[Labelled],
    others: Sequence[float] = (),
    *,
    at_pauses: bool = False,
) -> list[Stretch]:
    """Cut an n-best list where the speaker changes, every alternative at the matching place.

    `words` are the best alternative's. `others` are the sorted times at which other channels speak.
    """
    cuts = _cuts(words, others, PAUSE_S if at_pauses else math.inf)
    check_turns(len(cuts) + 1)
    alternatives = alternatives[:MAX_ALTERNATIVES]
    if sum(len(one.text) for one in alternatives) > MAX_RIVAL_WORDS and (
        sum(len(one.text.split(maxsplit=MAX_RIVAL_WORDS)) for one in alternatives) > MAX_RIVAL_WORDS
    ):
        raise InputError(f"a transcript's alternatives have at most {MAX_RIVAL_WORDS:,} words together")
    plain = [word for _, word in words]
    spoken = [word.word for word in plain]
    best, *rivals = alternatives
    tokens = best.text.split()
    texts = [" ".join(tokens[span]) for span in _spans(tokens, spoken, cuts)]
    pieces = [_cut_alternative(rival, spoken, cuts) for rival in rivals]
    stretches = []
    for index, (first, last) in enumerate(pairwise([0, *cuts, len(words)])):
        own, text = plain[first:last], texts[index] or " ".join(spoken[first:last])
        # Alternatives that differed only in another piece are no evidence about this one.
        distinct = {text: Alternative(text=text, confidence=best.confidence, words=own or None)}
        for piece in pieces:
            distinct.setdefault(piece[index].text, piece[index])
        heard = [one for text, one in distinct.items() if text]
        stretches.append(
            Stretch(words[first][0], heard, own[0].start, own[-1].end) if own else Stretch(None, heard)
        )
    return stretches


def _cuts(words: Sequence[Labelled], others: Sequence[float], pause_s: float) -> list[int]:
    """Where the speaker changes, pauses, or leaves a gap in which another channel speaks."""
    cuts = []
    speaker, end = words[0][0] if words else None, None
    for index, (next_speaker, word) in enumerate(words):
        start = word.start
        if speaker != next_speaker or (
            end is not None
            and start is not None
            and start - end >= REPLY_GAP_S
            and (start - end >= pause_s or bisect_left(others, end) < bisect_left(others, start))
        ):
            cuts.append(index)
        speaker, end = next_speaker, word.end
    return cuts


def _cut_alternative(alternative: Alternative, spoken: list[str], cuts: list[int]) -> list[Alternative]:
    tokens, words = alternative.text.split(), alternative.words or []
    token_spans = _spans(tokens, spoken, cuts)
    word_spans = _spans([word.word for word in words], spoken, cuts)
    return [
        Alternative(text=" ".join(tokens[text]), confidence=alternative.confidence, words=words[own] or None)
        for text, own in zip(token_spans, word_spans, strict=True)
    ]


def _spans(tokens: list[str], spoken: list[str], cuts: list[int]) -> list[slice]:
    """Where `cuts`, which index `spoken`, fall among `tokens`."""
    if not tokens:
        cuts = [0] * len(cuts)
    elif cuts and tokens != spoken:
        place = [0] * (len(spoken) + 1)
        ours, theirs = list(map(squash, spoken)), list(map(squash, tokens))
        steps = Levenshtein.opcodes(ours, theirs, score_hint=64).as_list()  # most differ in few words
        for _, start, end, other_start, other_end in steps:
            for index in range(start, end):
                place[index] = min(other_start + index - start, other_end)
        cuts = [place[cut] for cut in cuts]
    return [slice(*span) for span in pairwise([0, *cuts, len(tokens)])]


def other_channels(channels: Mapping[Any, Sequence[Word]], own: Any) -> list[float]:
    if len(channels) > MAX_CHANNELS:
        raise InputError(f"a transcript has at most {MAX_CHANNELS} channels")
    return sorted(
        word.start
        for channel, words in channels.items()
        if channel != own
        for word in words
        if word.start is not None
    )


def in_time_order(stretches: Iterable[Stretch]) -> list[Stretch]:
    """Sorted by start where every stretch has one; otherwise as they came."""
    spoken = collect(stretches)
    if any(stretch.start is None for stretch in spoken):
        return spoken
    return sorted(spoken, key=lambda stretch: stretch.start or 0)


def from_script(script: str, speakers: Mapping[str, str]) -> list[Stretch]:
    """Stretches from lines such as `Agent: Hello`. A line with no known label continues the last."""
    said: list[tuple[str | None, list[str]]] = []
    for match in _LINE.finditer(script):
        line = match[0]
        label, colon, rest = line.partition(":")
        if colon and squash(label) in speakers:
            said.append((speakers[squash(label)], [rest.strip()]))
        elif said:
            said[-1][1].append(line.strip())
        else:
            said.append((None, [line.strip()]))
        check_turns(len(said))
        if len(said[-1][1]) > MAX_TEXT_CHARS:  # even in lines alone
            raise InputError(f"a text has at most {MAX_TEXT_CHARS:,} characters")
    return [Stretch(speaker, [Alternative(text=" ".join(lines).strip())]) for speaker, lines in said]
