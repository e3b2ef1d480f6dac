"""LiveKit Agents' session report. It holds no values, so its sender may add `fields` and `metadata`."""

import re
from datetime import datetime
from typing import Any

from autoreview.formats.transcripts import Stretch, Transcript
from autoreview.formats.vendors.schema import (
    Confidence,
    Document,
    Keyword,
    Many,
    Schema,
    recognizer_name,
    tags_among,
)
from autoreview.schema.calls import Alternative, Time
from autoreview.schema.errors import InputError

ROLES = {"assistant": "bot", "user": "human"}
_EXPRESSION = re.compile(r"</?expr\b[^<>]*>")  # how the voice should sound


class _Metrics(Schema):
    started_speaking_at: Time | None = None
    stopped_speaking_at: Time | None = None


class _Item(Schema):
    type: str = "message"
    role: Keyword = ""
    content: Many[Any] = []  # images and audio are objects
    transcript_confidence: Confidence | None = None
    created_at: Time | None = None
    metrics: _Metrics | None = None

    @property
    def span(self) -> tuple[datetime | None, datetime | None]:
        metrics = self.metrics or _Metrics()
        return metrics.started_speaking_at or self.created_at, metrics.stopped_speaking_at

    def stretch(self, origin: datetime | None) -> Stretch:
        text = _EXPRESSION.sub(" ", " ".join(part for part in self.content if isinstance(part, str)))
        # Zero is what a recogniser without confidences reports.
        heard = Alternative(text=" ".join(text.split()), confidence=self.transcript_confidence or None)
        start, end = (max((at - origin).total_seconds(), 0) if at and origin else None for at in self.span)
        return Stretch(ROLES[self.role], [heard], start, end)


class _History(Schema):
    items: Many[_Item] = []


class _Report(Schema):
    job_id: str
    chat_history: _History | None = None
    audio_recording_started_at: Time | None = None
    usage: Many[dict[str, Any]] = []
    fields: dict[str, Any] = {}
    metadata: dict[str, Any] = {}


def matches(document: Document) -> bool:
    return "job_id" in document and bool({"chat_history", "room_id"} & document.keys())


def read(document: Document) -> Transcript:
    report = _Report.model_validate(document)
    if report.chat_history is None:
        raise InputError("the report was made without its chat_history")
    items = [item for item in report.chat_history.items if item.type == "message" and item.role in ROLES]
    origin = report.audio_recording_started_at or (items[0].span[0] if items else None)
    recognizer = next((entry for entry in report.usage if entry.get("type") == "stt_usage"), None)
    return Transcript(
        [stretch for item in items if (stretch := item.stretch(origin)).text],
        report.job_id,
        roles_known=True,
        extracted=report.fields,
        metadata=tags_among({"recognizer": recognizer_name(recognizer)}) | report.metadata,
        started_at=origin,
    )
