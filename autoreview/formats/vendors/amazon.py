"""Amazon Transcribe batch output."""

from bisect import bisect_right
from collections.abc import Callable, Iterable

from autoreview.formats.transcripts import (
    Stretch,
    Transcript,
    collect,
    divide,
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
    dig,
    mean_confidence,
    word_schema,
)
from autoreview.schema.calls import MAX_ALTERNATIVES, MAX_TEXT_CHARS, Alternative, Word
from autoreview.schema.errors import InputError

SpeakerAt = Callable[[Word], str | None]


@word_schema
class _Content:
    content: str | None = None
    confidence: Confidence | None = None


@word_schema
class _Item(_Content):
    """Items of the whole transcript nest their content; those of a segment's alternatives do not."""

    type: str | None = None
    start_time: float | None = None
    end_time: float | None = None
    alternatives: Many[_Content] | None = None
    speaker_label: Label | None = None
    channel_label: Label | None = None


class _Alternative(Schema):
    transcript: str = ""
    items: Words[_Item] = []


class _Segment(Schema):
    start_time: float | None = None
    end_time: float | None = None
    speaker_label: Label | None = None
    alternatives: Many[_Alternative] = []


class _Speakers(Schema):
    segments: Many[_Segment] = []


class _Channel(Schema):
    channel_label: Label
    items: Words[_Item] = []


class _Channels(Schema):
    channels: Many[_Channel] = []


class _Results(Schema):
    transcripts: Many[_Alternative] = []
    items: Words[_Item] = []
    segments: Many[_Segment] = []
    audio_segments: Many[_Segment] = []
    speaker_labels: _Speakers | None = None
    channel_labels: _Channels | None = None


class _Job(Schema):
    job_name: str | None = None
    status: str = "COMPLETED"
    results: _Results


def matches(document: Document) -> bool:
    return dig(document, "results", "transcripts") is not None


def read(document: Document) -> Transcript:
    job = _Job.model_validate(document)
    if job.status.upper() != "COMPLETED":
        raise InputError("status: the job did not complete")
    channels = _channels(job.results)
    speaker_at = _channel_finder(channels) if len(channels) > 1 else _speaker_finder(job.results)
    others = {label: other_channels(channels, label) for label in channels}
    if any(segment.alternatives for segment in job.results.segments):
        stretches = collect(part for segment in job.results.segments for part in _n_best(segment, speaker_at))
    else:
        stretches = collect(
            stretch
            for label, words in channels.items()
            for stretch in from_words(
                [(label if len(channels) > 1 else speaker_at(word), word) for word in words], others[label]
            )
        )
    for stretch in stretches:
        for alternative in stretch.alternatives:
            alternative.confidence = mean_confidence(alternative.words or ())
    whole = [one.transcript for one in job.results.transcripts[:1] if one.transcript]
    stretches = stretches or [Stretch(None, [Alternative(text=text)]) for text in whole]
    return Transcript(in_time_order(stretches), job.job_name, metadata={"recognizer": "amazon"})


def _words(items: Iterable[_Item]) -> list[Word]:
    words: list[Word] = []
    for item in items:
        said = item.alternatives[0] if item.alternatives else item
        if item.type != "punctuation":
            words.append(Word(said.content or "", said.confidence, item.start_time, item.end_time))
        else:
            add_punctuation(words, said.content or "")
    return words


def add_punctuation(words: list[Word], mark: str) -> None:
    """It joins the word before it: it has no time, and its confidence means nothing."""
    if words and len(words[-1].word) <= MAX_TEXT_CHARS:  # a longer one is refused with its text
        words[-1].word += mark


def _channels(results: _Results) -> dict[str | None, list[Word]]:
    if results.channel_labels and results.channel_labels.channels:
        return {channel.channel_label: _words(channel.items) for channel in results.channel_labels.channels}
    items: dict[str | None, list[_Item]] = {}
    label = None
    for item in results.items:
        label = item.channel_label or label
        items.setdefault(label, []).append(item)
    return {label: _words(own) for label, own in items.items()}


def _channel_finder(channels: dict[str | None, list[Word]]) -> SpeakerAt:
    labels = {(word.start, word.end): label for label, words in channels.items() for word in words}
    nearest = _by_time((word.start, label) for label, words in channels.items() for word in words)
    return lambda word: labels.get((word.start, word.end)) or nearest(word)


def _speaker_finder(results: _Results) -> SpeakerAt:
    segments = results.speaker_labels.segments if results.speaker_labels else results.audio_segments
    marks = [(item.start_time, item.speaker_label) for item in results.items if item.speaker_label]
    return _by_time(marks or [(segment.start_time, segment.speaker_label) for segment in segments])


def _by_time(marks: Iterable[tuple[float | None, str | None]]) -> SpeakerAt:
    """Finds the label that began last before a word."""
    known = sorted((start, label) for start, label in marks if start is not None and label)
    starts = [start for start, _ in known]
    return lambda word: known[max(bisect_right(starts, word.start or 0) - 1, 0)][1] if known else None


def _n_best(segment: _Segment, speaker_at: SpeakerAt) -> list[Stretch]:
    if not segment.alternatives:
        return []
    heard = [
        Alternative(text=one.transcript, words=_words(one.items))
        for one in segment.alternatives[:MAX_ALTERNATIVES]
    ]
    if words := heard[0].words:
        return divide(heard, [(speaker_at(word), word) for word in words])
    speaker = speaker_at(Word(word="", start=segment.start_time))
    return [Stretch(speaker, heard, segment.start_time, segment.end_time)]
