"""Whisper, OpenAI's `verbose_json` and diarized output, and their relatives."""

import math
from bisect import bisect_right

from autoreview.formats.transcripts import Labelled, Stretch, Transcript, collect, divide, uncut
from autoreview.formats.vendors.schema import Confidence, Document, Label, Many, Schema, Words, word_schema
from autoreview.schema.calls import Alternative, Word

# Whisper's own alarm levels for repeating itself and for writing words over silence.
MOST_COMPRESSION = 2.4
MOST_NO_SPEECH = 0.6


@word_schema
class _Word:
    word: str | None = None
    text: str | None = None
    start: float | None = None
    end: float | None = None
    probability: Confidence | None = None
    confidence: Confidence | None = None
    score: Confidence | None = None  # WhisperX's, like the next
    speaker: Label | None = None

    def plain(self) -> Word:
        confidence = self.confidence if self.probability is None else self.probability
        confidence = self.score if confidence is None else confidence
        return Word((self.word or self.text or "").strip(), confidence, self.start, self.end)


class _Segment(Schema):
    text: str = ""
    start: float | None = None
    end: float | None = None
    speaker: Label | None = None
    words: Words[_Word] = []
    confidence: Confidence | None = None
    avg_logprob: float | None = None
    compression_ratio: float = 0
    no_speech_prob: float = 0

    def stretches(self) -> list[Stretch]:
        labelled = _labelled(self.words, self.speaker)
        words = [word for _, word in labelled]
        text = self.text.strip() or " ".join(word.word for word in words)
        heard = Alternative(text=text, confidence=self._confidence(), words=words or None)
        if len({speaker for speaker, _ in labelled}) > 1:
            return divide([heard], labelled)
        return [Stretch(labelled[0][0] if labelled else self.speaker, [heard], self.start, self.end)]

    def _confidence(self) -> float | None:
        if self.compression_ratio > MOST_COMPRESSION or self.no_speech_prob > MOST_NO_SPEECH:
            return None  # Whisper is often surest of what it invents
        return self.confidence if self.avg_logprob is None else round(math.exp(min(self.avg_logprob, 0)), 4)


class _Transcript(Schema):
    text: str = ""
    segments: Many[_Segment] = []
    words: Words[_Word] = []


def matches(document: Document) -> bool:
    match document:
        case {"words": [{"text": _} as first, *_]} if "word" not in first and "segments" not in document:
            return False  # another vendor's, whose unit of time we would have to guess
    if "text" in document:
        return bool({"segments", "words", "language", "usage"} & document.keys()) or len(document) == 1
    return isinstance(document.get("segments"), list)


def read(document: Document) -> Transcript:
    given = _Transcript.model_validate(document)
    if given.segments:
        _share_words(given.words, given.segments)
        stretches = collect(one for segment in given.segments for one in segment.stretches() if one.text)
    else:
        whole = uncut(given.text)
        stretches = divide([whole], _labelled(given.words, None), at_pauses=True)
    return Transcript([one for one in stretches if one.text], metadata={"recognizer": "whisper"})


def _labelled(words: list[_Word], speaker: str | None) -> list[Labelled]:
    """WhisperX cannot place some figures in time, and so gives them no speaker. They keep the last one."""
    speaker = next((word.speaker for word in words if word.speaker), speaker)
    return [(speaker := word.speaker or speaker, word.plain()) for word in words]


def _share_words(words: list[_Word], segments: list[_Segment]) -> None:
    """The API lists words apart from segments; give each to the segment that holds its middle."""
    if any(segment.words for segment in segments):
        return
    starts = [segment.start or 0 for segment in segments]
    for word in words:
        middle = ((word.start or 0) + (word.end or word.start or 0)) / 2
        segments[max(bisect_right(starts, middle) - 1, 0)].words.append(word)
