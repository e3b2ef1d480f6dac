"""Deepgram prerecorded output."""

from typing import Annotated

from pydantic import PlainValidator

from autoreview.formats.transcripts import (
    Labelled,
    Stretch,
    Transcript,
    check_turns,
    divide,
    in_time_order,
    other_channels,
    uncut,
)
from autoreview.formats.vendors.deepgram_words import labelled_words
from autoreview.formats.vendors.schema import (
    Confidence,
    Document,
    Label,
    Many,
    Schema,
    dig,
)
from autoreview.schema.calls import MAX_ALTERNATIVES, Alternative, Word
from autoreview.schema.errors import InputError

_Words = Annotated[list[Labelled], PlainValidator(labelled_words)]


class _Alternative(Schema):
    transcript: str = ""
    confidence: Confidence | None = None
    words: _Words = []

    def plain_words(self) -> list[Word]:
        return [word for _, word in self.words]


class _Utterance(_Alternative):
    start: float | None = None
    end: float | None = None
    channel: int = 0
    speaker: Label | None = None

    def plain(self) -> Alternative:
        return Alternative(text=self.transcript, confidence=self.confidence, words=self.plain_words() or None)


class _Channel(Schema):
    alternatives: Many[_Alternative] = []


class _Results(Schema):
    channels: Many[_Channel] = []
    utterances: Many[_Utterance] = []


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
        if channel.alternatives and (channel.alternatives[0].transcript or channel.alternatives[0].words)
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
    plain = {index: heard[0].plain_words() for index, heard in channels.items() if len(channels) > 1}
    stretches = []
    for index, heard in channels.items():
        label = str(index) if len(channels) > 1 else None
        best, *rivals = heard
        words = [(label, word) for word in plain[index]] if label else best.words
        whole = [uncut(best.transcript, best.confidence)]
        whole += [
            uncut(rival.transcript, rival.confidence, rival.plain_words())
            for rival in rivals[:MAX_ALTERNATIVES]
        ]
        for stretch in divide(whole, words, other_channels(plain, index), at_pauses=True):
            stretch.speaker = label or stretch.speaker
            stretches.append(stretch)
        check_turns(len(stretches))
    return stretches
