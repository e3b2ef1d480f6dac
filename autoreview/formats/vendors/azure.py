"""Azure Speech batch transcription, v3 onwards."""

from autoreview.calls import MAX_ALTERNATIVES, Alternative, Word
from autoreview.formats.transcripts import NoCall, Stretch, Transcript, in_time_order
from autoreview.formats.vendors.schema import Confidence, Document, Keyword, Many, Schema, link

TICKS_A_SECOND = 10_000_000


class _Timed(Schema):
    offset_in_ticks: float | None = None
    duration_in_ticks: float = 0

    @property
    def start(self) -> float | None:
        return None if self.offset_in_ticks is None else self.offset_in_ticks / TICKS_A_SECOND

    @property
    def end(self) -> float | None:
        if self.offset_in_ticks is None:
            return None
        return (self.offset_in_ticks + self.duration_in_ticks) / TICKS_A_SECOND


class _Word(_Timed):
    word: str = ""
    display_text: str = ""
    confidence: Confidence | None = None


class _Hypothesis(Schema):
    """One hypothesis in several spellings, not several hypotheses."""

    confidence: Confidence | None = None
    lexical: str | None = None
    itn: str = ""
    display: str = ""
    words: Many[_Word] = []
    display_words: Many[_Word] = []

    def plain(self) -> Alternative:
        words = [
            Word(word=one.word or one.display_text, confidence=one.confidence, start=one.start, end=one.end)
            for one in self.words or self.display_words
        ]
        text = self.display or self.itn or self.lexical or ""
        return Alternative(text=text, lexical=self.lexical, confidence=self.confidence, words=words or None)


class _Phrase(_Timed):
    recognition_status: Keyword = "success"
    channel: int = 0
    speaker: str | None = None
    n_best: Many[_Hypothesis] = []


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
    phrases = [phrase for phrase in result.recognized_phrases if phrase.recognition_status == "success"]
    by_channel = len({phrase.channel for phrase in phrases}) > 1
    stretches = [
        Stretch(
            str(phrase.channel) if by_channel else phrase.speaker,
            # Azure's own choice comes first, even where a later entry has a higher confidence.
            [hypothesis.plain() for hypothesis in phrase.n_best[:MAX_ALTERNATIVES]],
            phrase.start,
            phrase.end,
        )
        for phrase in phrases
    ]
    return Transcript(in_time_order(stretches), metadata={"recognizer": "azure"}, audio=link(result.source))
