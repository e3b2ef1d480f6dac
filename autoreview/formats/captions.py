"""WebVTT and SRT captions."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from autoreview.formats.documents import BrokenStream
from autoreview.formats.names import squash
from autoreview.formats.records import NOT_UTF8
from autoreview.formats.speakers import ROLES
from autoreview.formats.transcripts import Stretch, Transcript, collect
from autoreview.schema.calls import Alternative, check_storable
from autoreview.schema.errors import InputError

SUFFIXES = (".vtt", ".srt")
MAX_CHARS = 4 << 20  # several times what the most turns of a call take
_TIME = r"(?:\d{1,4}:)?\d\d?:\d\d(?:[.,]\d{1,3})?"
_TIMING = re.compile(rf"({_TIME}) *--> *({_TIME})(?: |$)")
_OPENING = re.compile(rf"\s*(?:WEBVTT\b|\d+\s+{_TIME} *-->)")
_NO_CUE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)\b")
_UNDECODED = re.compile("[\udc80-\udcff]")
_VOICE = re.compile(r"<v(?:\.[\w.-]{1,60})? ([^<>]{1,200})>")
_TAG = re.compile(r"</?(?:[cibuv]|ruby|rt|lang|font)\b[^<>]{0,200}>|<[\d:.]{5,14}>|\{\\[^{}]{1,60}\}")
_BRACKETED = re.compile(r"\[([^\[\]]{1,60})\]:|\[((?i:speaker)[^\[\]]{1,20})\]")
_NAMED = re.compile(r"(?:- |>> )?([^\W\d][\w.'’-]{0,20}(?: [\w.'’()-]{1,20}){0,3}):(?: |$)")

Cue = tuple[float, float, list[str]]


def matches(head: str) -> bool:
    return bool(_OPENING.match(head))


def read(text: str) -> Transcript:
    """A line that names no speaker is the last one's."""
    if len(text) > MAX_CHARS:
        raise InputError(f"a file has at most {MAX_CHARS:,} characters")
    if _UNDECODED.search(text):
        raise InputError(NOT_UTF8)
    check_storable(text)
    return Transcript(collect(_stretches(text)))


def _stretches(text: str) -> Iterator[Stretch]:
    names, speaker = _speaker_names(text), None
    for start, end, lines in _cues(text):
        said = []
        for line in lines:
            named, words = _labelled(line, names)
            speaker = named or speaker
            said.append((speaker, words))
        for who, run in groupby(said, key=lambda pair: pair[0]):
            if spoken := " ".join(" ".join(words for _, words in run).split()):
                yield Stretch(who, [Alternative(text=spoken)], start, end)


def _cues(text: str) -> Iterator[Cue]:
    lines = enumerate(map(str.strip, text.split("\n")), 1)
    for filled, run in groupby(lines, key=lambda pair: bool(pair[1])):
        numbers, block = zip(*run, strict=True)
        timings = [(at, timing) for at, line in enumerate(block) if (timing := _TIMING.match(line))]
        if not filled or (not timings and _NO_CUE.match(block[0])):
            continue
        if len(timings) != 1:
            cause = (
                "a cue needs one line of times, such as 00:01:02.500 --> 00:01:04.000, and a blank line after"
            )
            raise BrokenStream(numbers[0], cause)
        [(at, timing)] = timings
        yield _seconds(timing[1]), _seconds(timing[2]), list(block[at + 1 :])


def _seconds(time: str) -> float:
    parts = time.replace(",", ".").split(":")
    return round(sum(float(part) * 60**place for place, part in enumerate(reversed(parts))), 3)


def _speaker_names(text: str) -> set[str]:
    """Which words before a colon are names, unlike those of "Group number: 15"."""
    found = [_NAMED.match(_plain(lines[0])) for _, _, lines in _cues(text) if lines]
    counts = Counter(match[1] for match in found if match)
    if not found or not found[0]:
        return set()
    return {
        name
        for name, count in counts.items()
        if count > 1
        or (counts.total() == len(found) and len(counts) == 2)
        or name == found[0][1]
        or squash(name) in ROLES
    }


def _labelled(line: str, names: set[str]) -> tuple[str | None, str]:
    words = _plain(line)
    if voice := _VOICE.search(line):
        return html.unescape(voice[1]).strip(), words
    if label := _BRACKETED.match(words):
        return label[1] or label[2], words[label.end() :]
    label = _NAMED.match(words)
    return (label[1], words[label.end() :]) if label and label[1] in names else (None, words)


def _plain(line: str) -> str:
    return html.unescape(_TAG.sub("", line)).strip()
