"""AssemblyAI transcripts."""

from autoreview.formats.transcripts import Labelled, Stretch, Transcript, from_channels, in_time_order
from autoreview.formats.vendors.schema import (
    Confidence,
    Document,
    Label,
    Many,
    Milliseconds,
    Schema,
    Words,
    link,
    word_schema,
)
from autoreview.schema.calls import Alternative, Word
from autoreview.schema.errors import InputError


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
    """A job's transcript, or the answer to a synchronous request."""

    id: str | None = None
    session_id: str | None = None
    status: str = "completed"
    audio_url: str | None = None
    text: str = ""
    confidence: Confidence | None = None
    words: Words[_Word] = []
    utterances: Many[_Utterance] = []
    redact_pii: bool = False
    unredacted_text: str = ""
    unredacted_words: Words[_Word] = []
    unredacted_utterances: Many[_Utterance] = []


def matches(document: Document) -> bool:
    is_job = "status" in document and bool({"audio_url", "transcript_id"} & document.keys())
    return is_job or {"text", "audio_duration_ms"} <= document.keys()


def read(document: Document) -> Transcript:
    if not {"audio_url", "text"} & document.keys():
        raise InputError("this is only the webhook's notice; fetch the transcript and send that")
    given = _Transcript.model_validate(document)
    if given.status != "completed":
        raise InputError("status: the job " + ("failed" if given.status == "error" else "has not finished"))
    if given.text == "Deleted by user." and not given.words:
        raise InputError("the transcript was deleted")
    whole = _stretches(given.unredacted_utterances, given.unredacted_words, given.unredacted_text, given)
    return Transcript(
        in_time_order(whole or _stretches(given.utterances, given.words, given.text, given)),
        given.id or given.session_id,
        metadata={"recognizer": "assemblyai"},
        audio=link(given.audio_url),
        may_be_redacted=given.redact_pii and not whole,
    )


def _stretches(
    utterances: list[_Utterance], words: list[_Word], text: str, job: _Transcript
) -> list[Stretch]:
    if utterances:
        return [utterance.stretch() for utterance in utterances]
    channels: dict[str | None, list[Labelled]] = {}
    for word in words:
        channels.setdefault(word.channel, []).append((word.speaker or word.channel, word.plain()))
    if channels or not text:
        return from_channels(channels)
    return [Stretch(None, [Alternative(text=text, confidence=job.confidence)])]
