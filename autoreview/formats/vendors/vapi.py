"""Vapi's end-of-call report, or the call object on its own."""

from collections import Counter
from datetime import UTC, datetime
from typing import Annotated, Any
from urllib.parse import quote

from pydantic import BeforeValidator

from autoreview.formats.extracted import check_fields
from autoreview.formats.transcripts import NOT_ENDED, NoCall, Stretch, Transcript, from_script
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
    recognizer_name,
    tags_among,
    word_schema,
    written_during,
)
from autoreview.schema.calls import MAX_FIELDS, Alternative, Time, Word
from autoreview.schema.errors import InputError

REPORT = "end-of-call-report"
ROLES = {"bot": "bot", "assistant": "bot", "ai": "bot", "user": "human"}
RECORDING = "https://api.vapi.ai/call/{}/{}-recording"
# Vapi's own variables. They describe the call and the line, and must not pass for what was said.
SYSTEM_VARIABLES = {
    *("now", "date", "time", "day", "month", "year", "currentDateTime"),
    *("call", "customer", "phoneNumber", "transport"),
}
EPOCH_MS = 1e11  # a time above this is a moment, not an offset


@word_schema
class _Word:
    word: str | None = None
    punctuated_word: str | None = None
    confidence: Confidence | None = None
    start: float | None = None
    end: float | None = None

    def plain(self) -> Word:
        text = self.punctuated_word or self.word or ""
        return Word(text, self.confidence, self.start, self.end)


class _Detail(Schema):
    word_level_confidence: Words[_Word] = []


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

    def _word(self, word: _Word) -> Word:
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
    presigned_stereo_url: str | None = None
    presigned_mono_url: str | None = None
    presigned_urls_expires_at: Time | None = None
    variable_values: dict[str, Any] = {}
    structured_outputs: Annotated[dict[str, _Output], BeforeValidator(_few)] = {}

    def audio(self, call_id: str) -> str | None:
        """The plain links lead into a private bucket, except in older reports, which have no signed ones."""
        signed = self.presigned_stereo_url or self.presigned_mono_url
        if not signed:
            return link(self.recording_url or str(dig(self.recording, "mono", "combinedUrl")))
        if self.presigned_urls_expires_at and self.presigned_urls_expires_at < datetime.now(UTC):
            return RECORDING.format(
                quote(call_id, safe=""), "stereo" if self.presigned_stereo_url else "mono"
            )
        return link(signed)


class _Analysis(Schema):
    structured_data: dict[str, Any] = {}
    structured_data_multi: Many[dict[str, Any]] = []


class _Assistant(Schema):
    transcriber: Any = None


class _Overrides(_Assistant):
    metadata: dict[str, Any] = {}
    variable_values: dict[str, Any] = {}


class _Call(Schema):
    id: str
    metadata: dict[str, Any] = {}
    assistant_version: str | None = None
    squad_version: str | None = None
    assistant: _Assistant | None = None
    assistant_overrides: _Overrides | None = None
    squad_overrides: _Overrides | None = None
    workflow_overrides: _Overrides | None = None

    def overrides(self) -> _Overrides:
        merged = _Overrides()
        for one in filter(None, (self.workflow_overrides, self.squad_overrides, self.assistant_overrides)):
            merged.metadata |= one.metadata
            merged.variable_values |= one.variable_values
            merged.transcriber = one.transcriber or merged.transcriber
        return merged


class _Report(_Artifact):
    """Older reports hold the artifact's keys themselves."""

    call: _Call
    started_at: datetime | None = None
    assistant_version: str | None = None
    assistant: _Assistant | None = None
    artifact: _Artifact | None = None
    analysis: _Analysis | None = None

    def tags(self) -> dict[str, Any]:
        call, overrides = self.call, self.call.overrides()
        assistant = self.assistant or call.assistant or _Assistant()
        versions = {
            "bot_version": self.assistant_version or call.assistant_version or call.squad_version,
            "recognizer": recognizer_name(overrides.transcriber or assistant.transcriber),
        }
        variables = (self.artifact or self).variable_values
        return tags_among(versions, variables, overrides.variable_values) | overrides.metadata | call.metadata


class _Body(Schema):
    message: _Report


def matches(document: Document) -> bool:
    is_message = isinstance(dig(document, "message", "type"), str) or document.get("type") == REPORT
    return is_message or _is_call(document)


def _is_call(document: Document) -> bool:
    return "id" in document and bool({"orgId", "org_id"} & document.keys())


def read(document: Document) -> Transcript:
    report = _report(document)
    artifact = report.artifact or report
    messages = artifact.messages or report.messages
    spoken = [message.stretch() for message in messages if message.is_speech]
    inputs = report.call.overrides().variable_values
    return Transcript(
        spoken or from_script(artifact.transcript or report.transcript, ROLES),
        report.call.id,
        roles_known=True,
        extracted=_extracted(report.analysis or _Analysis(), list(artifact.structured_outputs.values())),
        gathered=written_during(artifact.variable_values, inputs, SYSTEM_VARIABLES),
        metadata=report.tags(),
        started_at=report.started_at,
        audio=artifact.audio(report.call.id) or link(report.recording_url),
    )


def _report(document: Document) -> _Report:
    if document.get("type") == REPORT:
        document = {"message": document}
    elif _is_call(document):
        if document.get("status") not in ("ended", None):
            raise InputError(NOT_ENDED)
        return _Report.model_validate(document | {"call": document})
    if document["message"]["type"] != REPORT:
        raise NoCall(f"a message that is not an {REPORT}")
    return _Body.model_validate(document).message


def _extracted(analysis: _Analysis, outputs: list[_Output]) -> dict[str, Any]:
    """Outputs win over the older structured data."""
    plans = [_Output(name=str(at), result=data) for at, data in enumerate(analysis.structured_data_multi)]
    extracted = dict(analysis.structured_data)
    for name, value in (*_named_values(plans), *_named_values(outputs)):
        if value is not None or name not in extracted:
            extracted[name] = value
    return extracted


def _named_values(outputs: list[_Output]) -> list[tuple[str, Any]]:
    """Keys that two outputs share stay under their names."""
    results = [one.result if isinstance(one.result, dict) else {one.name: one.result} for one in outputs]
    check_fields(sum(map(len, results)))
    keys = Counter(key for result in results for key in result)
    return [
        (f"{output.name}.{key}" if keys[key] > 1 else key, value)
        for output, result in zip(outputs, results, strict=True)
        for key, value in result.items()
    ]
