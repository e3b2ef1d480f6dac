"""Azure Speech fast transcription."""

from autoreview.formats.transcripts import Stretch, Transcript, in_time_order
from autoreview.formats.vendors.schema import Confidence, Document, Label, Many, Schema, Words, word_schema
from autoreview.schema.calls import Alternative, Word


@word_schema
class _Timed:
    text: str | None = None
    offset_milliseconds: float | None = None
    duration_milliseconds: float | None = None

    @property
    def span(self) -> tuple[float | None, float | None]:
        if (offset := self.offset_milliseconds) is None:
            return None, None
        return offset / 1000, (offset + (self.duration_milliseconds or 0)) / 1000


@word_schema
class _Phrase(_Timed):
    channel: int | None = None
    speaker: Label | None = None
    confidence: Confidence | None = None
    words: Words[_Timed] | None = None

    def stretch(self, by_channel: bool) -> Stretch:
        words = [Word(word.text or "", None, *word.span) for word in self.words or ()]
        heard = Alternative(text=self.text or "", confidence=self.confidence or None, words=words or None)
        return Stretch(str(self.channel or 0) if by_channel else self.speaker, [heard], *self.span)


class _Result(Schema):
    phrases: Many[_Phrase] = []


def matches(document: Document) -> bool:
    return bool({"combinedPhrases", "combined_phrases"} & document.keys())


def read(document: Document) -> Transcript:
    phrases = [phrase for phrase in _Result.model_validate(document).phrases if phrase.text]
    by_channel = len({phrase.channel or 0 for phrase in phrases}) > 1
    stretches = in_time_order(phrase.stretch(by_channel) for phrase in phrases)
    return Transcript(stretches, metadata={"recognizer": "azure"})
