"""Azure Speech batch transcription, v3 onwards."""

from autoreview.formats.transcripts import NoCall, Stretch, Transcript, in_time_order
from autoreview.formats.vendors.schema import (
    Confidence,
    Document,
    Keyword,
    Label,
    Many,
    Schema,
    Words,
    link,
    word_schema,
)
from autoreview.schema.calls import MAX_ALTERNATIVES, Alternative, Word

TICKS_A_SECOND = 10_000_000


@word_schema
class _Timed:
    offset_in_ticks: float | None = None
    duration_in_ticks: float | None = None

    @property
    def start(self) -> float | None:
        return None if self.offset_in_ticks is None else self.offset_in_ticks / TICKS_A_SECOND

    @property
    def end(self) -> float | None:
        if self.offset_in_ticks is None:
            return None
        return (self.offset_in_ticks + (self.duration_in_ticks or 0)) / TICKS_A_SECOND


@word_schema
class _Word(_Timed):
    word: str | None = None
    display_text: str | None = None
    confidence: Confidence | None = None


class _Hypothesis(Schema):
    """One hypothesis in several spellings, not several hypotheses."""

    confidence: Confidence | None = None
    lexical: str | None = None
    itn: str = ""
    display: str = ""
    words: Words[_Word] = []
    display_words: Words[_Word] = []

    def plain(self) -> Alternative:
        words = [
            Word(one.word or one.display_text or "", one.confidence, one.start, one.end)
            for one in self.words or self.display_words
        ]
        text = self.display or self.itn or self.lexical or ""
        return Alternative(text=text, lexical=self.lexical, confidence=self.confidence, words=words or None)


@word_schema
class _Phrase(_Timed):
    recognition_status: Keyword | None = None
    channel: int | None = None
    speaker: Label | None = None
    n_best: Many[_Hypothesis] | None = None


class _Result(Schema):
    source: str | None = None
    recognized_phrases: Many[_Phrase]


def matches(document: Document) -> bool:
    return bool(
        {"recognizedPhrases", "recognized_phrases", "successfulTranscriptionsCount"} & document.keys()
    )


def read(document: Document) -> Transcript:
    if "successfulTranscriptionsCount" in document:
        raise NoCall("a job report, which holds no transcript")
    result = _Result.model_validate(document)
    phrases = [
        phrase for phrase in result.recognized_phrases if phrase.recognition_status in ("success", None)
    ]
    by_channel = len({phrase.channel or 0 for phrase in phrases}) > 1
    stretches = (
        Stretch(
            str(phrase.channel or 0) if by_channel else phrase.speaker,
            # Azure's own choice comes first, even where a later entry has a higher confidence.
            [hypothesis.plain() for hypothesis in (phrase.n_best or [])[:MAX_ALTERNATIVES]],
            phrase.start,
            phrase.end,
        )
        for phrase in phrases
    )
    return Transcript(in_time_order(stretches), metadata={"recognizer": "azure"}, audio=link(result.source))
