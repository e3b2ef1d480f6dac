"""AssemblyAI transcripts."""

from typing import Annotated

from pydantic import AfterValidator

from autoreview.formats.transcripts import (
    Stretch,
    Transcript,
    collect,
    from_words,
    in_time_order,
    other_channels,
)
from autoreview.formats.vendors.schema import (
    Confidence,
    Document,
    Label,
    Many,
    Schema,
    Words,
    link,
    word_schema,
)
from autoreview.schema.calls import Alternative, Word
from autoreview.schema.errors import InputError

Milliseconds = Annotated[float, AfterValidator(lambda milliseconds: milliseconds / 1000)]


@word_schema
class _Word:
    text: str | None = None
    confidence: Confidence | None = None
    start: Milliseconds | None = None
    end: Milliseconds | None = None
    speaker: Label | None = None
    channel: Label | None = None

    def plain(self) -> Word:
        return Word(self.text or "", self.confidence, self.start, self.end)


@word_schema
class _Utterance(_Word):
    words: Words[_Word] | None = None

    def stretch(self) -> Stretch:
        words = [word.plain() for word in self.words or ()]
        heard = Alternative(text=self.text or "", confidence=self.confidence, words=words or None)
        return Stretch(self.speaker or self.channel, [heard], self.start, self.end)


class _Transcript(Schema):
    id: str | None = None
    status: str
    audio_url: str | None = None
    text: str = ""
    confidence: Confidence | None = None
    words: Words[_Word] = []
    utterances: Many[_Utterance] = []


def matches(document: Document) -> bool:
    return "status" in document and bool({"audio_url", "transcript_id"} & document.keys())


def read(document: Document) -> Transcript:
    if "audio_url" not in document:
        raise InputError("this is only the webhook's notice; fetch the transcript and send that")
    given = _Transcript.model_validate(document)
    if given.status != "completed":
        raise InputError("status: the job " + ("failed" if given.status == "error" else "has not finished"))
    if given.text == "Deleted by user." and not given.words:
        raise InputError("the transcript was deleted")
    stretches = [utterance.stretch() for utterance in given.utterances] or _from_words(given.words)
    if given.text and not stretches:
        stretches = [Stretch(None, [Alternative(text=given.text, confidence=given.confidence)])]
    metadata = {"recognizer": "assemblyai"}
    return Transcript(in_time_order(stretches), given.id, metadata=metadata, audio=link(given.audio_url))


def _from_words(words: list[_Word]) -> list[Stretch]:
    channels: dict[str | None, list[_Word]] = {}
    for word in words:
        channels.setdefault(word.channel, []).append(word)
    plain = {channel: [word.plain() for word in own] for channel, own in channels.items()}
    return collect(
        stretch
        for channel, own in channels.items()
        for stretch in from_words(
            [(given.speaker or channel, word) for given, word in zip(own, plain[channel], strict=True)],
            other_channels(plain, channel),
        )
    )
