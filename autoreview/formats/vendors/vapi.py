"""Vapi's end-of-call report."""

from collections import Counter
from datetime import datetime
from typing import Annotated, Any

from pydantic import BeforeValidator

from autoreview.formats.extracted import check_fields
from autoreview.formats.names import TAGS
from autoreview.formats.transcripts import NoCall, Stretch, Transcript, from_script
from autoreview.formats.vendors.deepgram import DeepgramWord
from autoreview.formats.vendors.schema import (
    Confidence,
    Document,
    Keyword,
    Label,
    Many,
    Schema,
    Words,
    dig,
    link,
)
from autoreview.schema.calls import MAX_FIELDS, Alternative, Word

REPORT = "end-of-call-report"
ROLES = {"bot": "bot", "assistant": "bot", "ai": "bot", "user": "human"}
EPOCH_MS = 1e11  # a time above this is a moment, not an offset


class _Detail(Schema):
    word_level_confidence: Words[DeepgramWord] = []


class _Message(Schema):
    role: Keyword = ""
    message: Any = None
    seconds_from_start: float | None = None
    time: float | None = None
    end_time: float | None = None  # `duration` is not used: its unit is in doubt
    confidence: Confidence | None = None
    metadata: _Detail | None = None

    @property
    def is_speech(self) -> bool:
        return (
            bool(self.message)
            and isinstance(self.message, str)
            and not self.role.startswith(("system", "tool", "function"))
        )

    def stretch(self) -> Stretch:
        start = None if self.seconds_from_start is None else max(self.seconds_from_start, 0)
        words = [self._word(word) for word in self.metadata.word_level_confidence] if self.metadata else []
        heard = Alternative(text=self.message, confidence=self.confidence, words=words or None)
        return Stretch(ROLES.get(self.role, "other"), [heard], start, self._offset(self.end_time))

    def _word(self, word: DeepgramWord) -> Word:
        if (word.start or 0) > EPOCH_MS:
            word.start, word.end = self._offset(word.start), self._offset(word.end)
        return word.plain()

    def _offset(self, moment_ms: float | None) -> float | None:
        if moment_ms is None or self.time is None or self.seconds_from_start is None:
            return None
        return max(round(self.seconds_from_start + (moment_ms - self.time) / 1000, 3), 0)


class _Output(Schema):
    name: Label
    result: Any = None


def _few(outputs: Any) -> Any:
    if isinstance(outputs, dict) and len(outputs) > MAX_FIELDS:
        raise ValueError(f"at most {MAX_FIELDS:,} entries are allowed")
    return outputs


class _Artifact(Schema):
    transcript: str = ""
    messages: Many[_Message] = []
    recording_url: str | None = None
    recording: Any = None
    structured_outputs: Annotated[dict[str, _Output], BeforeValidator(_few)] = {}


class _Analysis(Schema):
    structured_data: dict[str, Any] = {}


class _Overrides(Schema):
    metadata: dict[str, Any] = {}
    variable_values: dict[str, Any] = {}


class _Call(Schema):
    id: str
    metadata: dict[str, Any] = {}
    assistant_overrides: _Overrides | None = None

    def tags(self) -> dict[str, Any]:
        overrides = self.assistant_overrides or _Overrides()
        inputs = {tag: value for tag, value in overrides.variable_values.items() if tag in TAGS}
        return inputs | overrides.metadata | self.metadata


class _Report(_Artifact):
    """Older reports hold the artifact's keys themselves."""

    call: _Call
    started_at: datetime | None = None
    artifact: _Artifact | None = None
    analysis: _Analysis | None = None


class _Body(Schema):
    message: _Report


def matches(document: Document) -> bool:
    return isinstance(dig(document, "message", "type"), str) or document.get("type") == REPORT


def read(document: Document) -> Transcript:
    body = {"message": document} if document.get("type") == REPORT else document
    if body["message"]["type"] != REPORT:
        raise NoCall(f"a message that is not an {REPORT}")
    report = _Body.model_validate(body).message
    artifact = report.artifact or report
    messages = artifact.messages or report.messages
    spoken = [message.stretch() for message in messages if message.is_speech]
    recording = (
        artifact.recording_url or dig(artifact.recording, "mono", "combinedUrl") or report.recording_url
    )
    return Transcript(
        spoken or from_script(artifact.transcript or report.transcript, ROLES),
        report.call.id,
        roles_known=True,
        extracted=_extracted(report.analysis or _Analysis(), list(artifact.structured_outputs.values())),
        metadata=report.call.tags(),
        started_at=report.started_at,
        audio=link(str(recording)),
    )


def _extracted(analysis: _Analysis, outputs: list[_Output]) -> dict[str, Any]:
    """Outputs win over the older structured data. Keys that two outputs share stay under their names."""
    results = [one.result if isinstance(one.result, dict) else {one.name: one.result} for one in outputs]
    check_fields(sum(map(len, results)))
    keys = Counter(key for result in results for key in result)
    extracted = dict(analysis.structured_data)
    for output, result in zip(outputs, results, strict=True):
        for key, value in result.items():
            name = f"{output.name}.{key}" if keys[key] > 1 else key
            if value is not None or name not in extracted:
                extracted[name] = value
    return extracted
