"""Bland's post-call webhook, which is the call object itself."""

from datetime import datetime
from typing import Any

from autoreview.formats.transcripts import NOT_ENDED, NoCall, Stretch, Transcript, from_script
from autoreview.formats.vendors.schema import (
    Document,
    Keyword,
    Many,
    Schema,
    link,
    tags_among,
    written_during,
)
from autoreview.schema.calls import Alternative, Time
from autoreview.schema.errors import InputError

ROLES = {"assistant": "bot", "robot": "bot", "user": "human"}
ACTION = "agentaction"
# Bland's own variables. They describe the line that was dialled, and must not pass for what was said.
SYSTEM_VARIABLES = {
    *("now", "now_utc", "timestamp", "today", "timezone", "call_id", "language", "metadata"),
    *("from", "to", "short_from", "short_to", "phone_number", "country", "state", "city", "zip"),
}
_SPEECH = {"transcripts", "concatenated_transcript"}


class _Entry(Schema):
    user: Keyword = ""
    text: str = ""
    created_at: Time | None = None

    def stretch(self, origin: datetime | None) -> Stretch:
        start = max((self.created_at - origin).total_seconds(), 0) if self.created_at and origin else None
        return Stretch(ROLES.get(self.user, "other"), [Alternative(text=self.text.strip())], start)


class _Citation(Schema):
    variable_name: str
    value: Any = None


class _Call(Schema):
    call_id: str
    completed: bool = True
    status: Keyword = ""
    started_at: Time | None = None
    pathway_version: str | None = None
    transcripts: Many[_Entry] = []
    concatenated_transcript: str = ""
    metadata: dict[str, Any] = {}
    request_data: dict[str, Any] = {}
    variables: dict[str, Any] = {}
    analysis: dict[str, Any] = {}
    citations: Many[_Citation] = []
    recording_url: str | None = None

    def gathered(self) -> dict[str, Any]:
        """Citations can come in a later delivery, so they add to the variables and change none."""
        written = written_during(self.variables, self.request_data, SYSTEM_VARIABLES)
        cited = {one.variable_name: one.value for one in self.citations if one.variable_name not in written}
        return written | cited


def matches(document: Document) -> bool:
    return "call_id" in document and bool({*_SPEECH, "c_id", "category", "citations"} & document.keys())


def read(document: Document) -> Transcript:
    if not _SPEECH & document.keys():
        raise NoCall("a message without a transcript")
    call = _Call.model_validate(document)
    if not call.completed and call.status in ("", "new", "queued", "allocated", "started", "inprogress"):
        raise InputError(NOT_ENDED)
    spoken = [one.stretch(call.started_at) for one in call.transcripts if one.user != ACTION]
    spoken = spoken or from_script(call.concatenated_transcript, ROLES | {ACTION: ACTION})
    return Transcript(
        [one for one in spoken if one.text and one.speaker != ACTION],
        call.call_id,
        roles_known=True,
        extracted=call.analysis,
        gathered=call.gathered(),
        metadata=tags_among({"bot_version": call.pathway_version}, call.variables, call.request_data)
        | call.metadata,
        started_at=call.started_at,
        audio=link(call.recording_url),
    )
