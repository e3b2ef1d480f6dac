"""ElevenLabs' speech to text, Scribe: one transcript, one for each channel, or its webhook's event."""

import math

from autoreview.formats.transcripts import Labelled, Stretch, Transcript, from_channels, in_time_order
from autoreview.formats.vendors.schema import Document, Label, Many, Schema, Words, dig, word_schema
from autoreview.schema.calls import Alternative, Word


@word_schema
class _Word:
    text: str | None = None
    type: str | None = None  # spaces and sounds are entries too
    start: float | None = None
    end: float | None = None
    logprob: float | None = None
    speaker_id: Label | None = None
    channel_index: int | None = None

    def plain(self) -> Word:
        confidence = None if self.logprob is None else round(math.exp(min(self.logprob, 0)), 4)
        return Word((self.text or "").strip(), confidence, self.start, self.end)


class _Transcript(Schema):
    text: str = ""
    words: Words[_Word] = []
    channel_index: int | None = None


class _Response(_Transcript):
    transcription_id: str | None = None
    transcripts: Many[_Transcript] = []


def _body(document: Document) -> Document:
    inner = dig(document, "data", "transcription")
    return inner if isinstance(inner, dict) else document


def matches(document: Document) -> bool:
    body = _body(document)
    channels = body.get("transcripts")
    first = channels[0] if isinstance(channels, list) and channels else body
    return isinstance(first, dict) and {"language_code", "language_probability", "words"} <= first.keys()


def read(document: Document) -> Transcript:
    response = _Response.model_validate(_body(document))
    parts = response.transcripts or [response]
    channels: dict[int | None, list[Labelled]] = {}
    for part in parts:
        for word in part.words:
            if word.type in ("word", None):
                channel = part.channel_index if word.channel_index is None else word.channel_index
                channels.setdefault(channel, []).append((word.speaker_id, word.plain()))
    if len(channels) > 1:
        channels = {key: [(str(key), word) for _, word in words] for key, words in channels.items()}
    bare = [Stretch(None, [Alternative(text=part.text)]) for part in parts if part.text and not part.words]
    stretches = in_time_order(from_channels(channels) or bare)
    return Transcript(stretches, response.transcription_id, metadata={"recognizer": "elevenlabs"})
