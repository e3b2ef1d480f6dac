"""Google Cloud Speech-to-Text, v1 and v2."""

from bisect import bisect_right
from pathlib import PurePosixPath
from typing import Annotated, Any

from pydantic import BeforeValidator

from autoreview.formats.transcripts import (
    Labelled,
    Stretch,
    Transcript,
    check_turns,
    collect,
    divide,
    from_words,
    in_time_order,
    other_channels,
    uncut,
)
from autoreview.formats.vendors.schema import (
    MAX_ENTRIES,
    Confidence,
    Document,
    Label,
    Many,
    Schema,
    Words,
    dig,
    word_schema,
)
from autoreview.schema.calls import MAX_ALTERNATIVES, Alternative, Word
from autoreview.schema.errors import InputError

_RESULT_KEYS = {"alternatives", "resultEndOffset", "result_end_offset", "resultEndTime", "result_end_time"}


class _Duration(Schema):
    seconds: float = 0
    nanos: float = 0


def _seconds(given: Any) -> Any:
    if isinstance(given, dict):
        duration = _Duration.model_validate(given)
        return round(duration.seconds + duration.nanos / 1e9, 6)
    return given.removesuffix("s") if isinstance(given, str) else given


Seconds = Annotated[float | None, BeforeValidator(_seconds)]


@word_schema
class _Word:
    word: str | None = None
    confidence: Confidence | None = None
    start_time: Seconds = None
    start_offset: Seconds = None
    end_time: Seconds = None
    end_offset: Seconds = None
    speaker_tag: int | None = None
    speaker_label: Label | None = None

    @property
    def speaker(self) -> str | None:
        return self.speaker_label or (str(self.speaker_tag) if self.speaker_tag else None)

    def plain(self) -> Word:
        end = self.end_time or self.end_offset
        start = None if end is None else self.start_time or self.start_offset or 0.0  # zero is left out
        return Word(self.word or "", self.confidence or None, start, end)


class _Alternative(Schema):
    transcript: str = ""
    confidence: Confidence | None = None  # zero means "not set"
    words: Words[_Word] = []

    def plain(self) -> Alternative:
        words = [word.plain() for word in self.words]
        text = self.transcript.strip() or " ".join(word.word for word in words)
        return uncut(text, self.confidence or None, words)


class _Result(Schema):
    alternatives: Many[_Alternative] = []
    channel_tag: int = 0
    result_end_time: Seconds = None
    result_end_offset: Seconds = None

    @property
    def words(self) -> list[_Word]:
        return self.alternatives[0].words

    @property
    def end(self) -> float | None:
        return self.result_end_time or self.result_end_offset


class _Response(Schema):
    results: Many[_Result] = []
    file_name: str | None = None


def matches(document: Document) -> bool:
    results = _body(document).get("results")
    kind = str(dig(document, "metadata", "@type") or dig(document, "response", "@type"))
    if "google.cloud.speech" in kind or {"totalBilledTime", "total_billed_time"} & _body(document).keys():
        return True
    usage = _body(document).get("metadata")
    if isinstance(usage, dict) and {"totalBilledDuration", "total_billed_duration"} & usage.keys():
        return True  # without speech, v2 gives nothing else
    if isinstance(results, list):
        return any(isinstance(result, dict) and _RESULT_KEYS & result.keys() for result in results)
    return isinstance(results, dict) and any(_inline(entry) for entry in results.values())


def parts(document: Document) -> list[Document]:
    """One response for each recording: a v2 batch holds several, by file name."""
    results = _body(document).get("results")
    if not isinstance(results, dict) or not results:
        return [_body(document)]
    if len(results) > MAX_ENTRIES:
        raise InputError(f"Google: a batch has at most {MAX_ENTRIES:,} recordings")
    return [
        (_inline(entry) or {"error": True}) | {"file_name": PurePosixPath(address).stem}
        for address, entry in results.items()
    ]


def _body(document: Document) -> Document:
    return document["response"] if isinstance(document.get("response"), dict) else document


def _inline(entry: Any) -> Document | None:
    places = (dig(entry, "inlineResult"), dig(entry, "inline_result"), entry)
    found = (dig(place, "transcript") for place in places)
    return next(({"results": []} | one for one in found if isinstance(one, dict)), None)


def read(document: Document) -> Transcript:
    if document.get("error") or ("name" in document and "results" not in document):
        place = f"{document['file_name']}: " if "file_name" in document else ""
        raise InputError(f"{place}no transcript: the job failed, is unfinished or wrote to Cloud Storage")
    response = _Response.model_validate(document)
    results = [result for result in response.results if result.alternatives]
    if len({result.channel_tag for result in results if result.channel_tag}) > 1:
        stretches = _by_channel(results)
    elif _ends_in_summary(results):
        stretches = _by_summary(results[:-1], results[-1])
    else:
        stretches = collect(part for result in results for part in _divide(result, _labelled(result)))
    return Transcript(in_time_order(stretches), response.file_name, metadata={"recognizer": "google"})


def _labelled(result: _Result) -> list[Labelled]:
    return [(word.speaker, word.plain()) for word in result.words]


def _divide(result: _Result, words: list[Labelled], others: list[float] | None = None) -> list[Stretch]:
    stretches = divide([one.plain() for one in result.alternatives[:MAX_ALTERNATIVES]], words, others or ())
    stretches[-1].end = stretches[-1].end or result.end
    return stretches


def _by_channel(results: list[_Result]) -> list[Stretch]:
    channels: dict[int, list[Word]] = {}
    for result in results:
        channels.setdefault(result.channel_tag, []).extend(word.plain() for word in result.words)
    others = {tag: other_channels(channels, tag) for tag in channels}
    stretches = []
    for result in results:
        for stretch in _divide(result, _labelled(result), others[result.channel_tag]):
            stretch.speaker = str(result.channel_tag)
            stretches.append(stretch)
        check_turns(len(stretches))
    if all(stretch.end is not None for stretch in stretches):
        stretches.sort(key=lambda stretch: stretch.end or 0)
    return stretches


def _ends_in_summary(results: list[_Result]) -> bool:
    """With diarization, the last result repeats every word of the recording, now with speakers."""
    if len(results) < 2 or not any(word.speaker for word in results[-1].words):
        return False
    earlier = [word for result in results[:-1] for word in result.words]
    if not any(word.speaker for word in earlier):
        return True
    repeated = results[-1].words
    return len(repeated) >= len(earlier) and repeated[0].plain() == earlier[0].plain()


def _by_summary(results: list[_Result], summary: _Result) -> list[Stretch]:
    everything = _labelled(summary)
    starts = [word.start or 0 for _, word in everything]
    stretches, used = [], 0
    for result in results:
        own = [word.plain() for word in result.words]
        if own and own[-1].start is not None and starts[-1]:
            places = [max(bisect_right(starts, word.start or 0) - 1, 0) for word in own]
            words = [(everything[place][0], word) for place, word in zip(places, own, strict=True)]
            used = places[-1] + 1
        else:
            words = everything[
                used : used + len(result.alternatives[0].transcript.split(maxsplit=len(everything)))
            ]
            used += len(words)
        stretches += _divide(result, words)
        check_turns(len(stretches))
    closing = everything[used:]
    if closing and len(summary.alternatives[0].transcript.split(maxsplit=len(everything))) == len(closing):
        return stretches + _divide(summary, closing)
    return stretches + from_words(closing)
