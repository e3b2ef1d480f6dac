"""Deepgram prerecorded output."""

from autoreview.calls import Alternative, Word
from autoreview.errors import InputError
from autoreview.formats.transcripts import Stretch, Transcript, divide, in_time_order, other_channels
from autoreview.formats.vendors.schema import Confidence, Document, Schema, dig


class DeepgramWord(Schema):
    word: str = ""
    punctuated_word: str = ""
    confidence: Confidence | None = None
    start: float | None = None
    end: float | None = None
    speaker: str | None = None

    def plain(self) -> Word:
        text = self.punctuated_word or self.word
        return Word(word=text, confidence=self.confidence, start=self.start, end=self.end)


class _Alternative(Schema):
    transcript: str = ""
    confidence: Confidence | None = None
    words: list[DeepgramWord] = []

    def plain(self) -> Alternative:
        words = [word.plain() for word in self.words]
        return Alternative.model_construct(text=self.transcript, confidence=self.confidence, words=words)


class _Utterance(_Alternative):
    start: float | None = None
    end: float | None = None
    channel: int = 0
    speaker: str | None = None


class _Channel(Schema):
    alternatives: list[_Alternative] = []


class _Results(Schema):
    channels: list[_Channel] = []
    utterances: list[_Utterance] = []


class _Metadata(Schema):
    request_id: str | None = None


class _Response(Schema):
    metadata: _Metadata | None = None
    results: _Results


def matches(document: Document) -> bool:
    return dig(document, "results", "channels") is not None or document.keys() == {"request_id"}


def read(document: Document) -> Transcript:
    if "results" not in document:
        raise InputError("this only acknowledges a job; send the result that the callback brings")
    response = _Response.model_validate(document)
    channels = {
        index: channel.alternatives
        for index, channel in enumerate(response.results.channels)
        if channel.alternatives and channel.alternatives[0].transcript
    }
    # Utterances repeat the best alternative alone, so they would lose an n-best list.
    if response.results.utterances and all(len(heard) == 1 for heard in channels.values()):
        stretches = _from_utterances(response.results.utterances)
    else:
        stretches = _from_channels(channels)
    request_id = response.metadata.request_id if response.metadata else None
    return Transcript(in_time_order(stretches), request_id, metadata={"recognizer": "deepgram"})


def _from_utterances(utterances: list[_Utterance]) -> list[Stretch]:
    by_channel = len({utterance.channel for utterance in utterances}) > 1
    return [
        Stretch(str(one.channel) if by_channel else one.speaker, [one.plain()], one.start, one.end)
        for one in utterances
    ]


def _from_channels(channels: dict[int, list[_Alternative]]) -> list[Stretch]:
    plain = {index: [word.plain() for word in heard[0].words] for index, heard in channels.items()}
    stretches = []
    for index, heard in channels.items():
        label = str(index) if len(channels) > 1 else None
        words = [(label or word.speaker, word.plain()) for word in heard[0].words]
        others = other_channels(plain, index)
        for stretch in divide([one.plain() for one in heard], words, others, at_pauses=True):
            stretch.speaker = label or stretch.speaker
            stretches.append(stretch)
    return stretches
