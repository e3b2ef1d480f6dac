"""Retell's `call_analyzed` event, or the call object on its own."""

from datetime import datetime
from itertools import groupby
from typing import Any

from autoreview.formats.transcripts import NOT_ENDED, NoCall, Stretch, Transcript, from_script
from autoreview.formats.vendors.schema import (
    Document,
    Keyword,
    Many,
    Schema,
    Words,
    link,
    tags_among,
    word_schema,
)
from autoreview.schema.calls import Alternative, Word
from autoreview.schema.errors import InputError

EVENT = "call_analyzed"
ROLES = {"agent": "bot", "user": "human", "transfertarget": "human"}


@word_schema
class _Word:
    word: str | None = None
    start: float | None = None
    end: float | None = None

    def plain(self) -> Word:
        start, end = (None if time is None or time < 0 else time for time in (self.start, self.end))
        return Word((self.word or "").strip(), None, start, end)


class _Utterance(Schema):
    role: Keyword = ""
    content: str = ""
    digit: str = ""
    words: Words[_Word] = []

    def stretch(self) -> Stretch:
        words = [word.plain() for word in self.words]
        times = (words[0].start, words[-1].end) if words else (None, None)
        return Stretch(
            ROLES.get(self.role, "other"),
            [Alternative(text=self.content.strip(), words=words or None)],
            *times,
        )


class _Analysis(Schema):
    custom_analysis_data: dict[str, Any] = {}


class _Call(Schema):
    call_id: str
    call_status: Keyword = ""
    start_timestamp: datetime | None = None
    agent_version: str | None = None
    metadata: dict[str, Any] = {}
    transcript: str = ""
    transcript_object: Many[_Utterance] = []
    transcript_with_tool_calls: Many[_Utterance] = []
    scrubbed_transcript_with_tool_calls: Many[_Utterance] = []
    call_analysis: _Analysis | None = None
    collected_dynamic_variables: dict[str, Any] = {}
    retell_llm_dynamic_variables: dict[str, Any] = {}
    recording_url: str | None = None
    scrubbed_recording_url: str | None = None

    def tags(self) -> dict[str, Any]:
        version = {"bot_version": self.agent_version or None}
        return tags_among(version, self.retell_llm_dynamic_variables) | self.metadata


class _Body(Schema):
    call: _Call


def matches(document: Document) -> bool:
    if "event" in document:
        return bool({"call", "chat"} & document.keys())
    return "call_id" in document and bool(
        {"agent_id", "transcript_object", "call_analysis"} & document.keys()
    )


def read(document: Document) -> Transcript:
    if document.get("event", EVENT) != EVENT:
        raise NoCall(f"an event that is not {EVENT}")
    call = _Body.model_validate(document).call if "event" in document else _Call.model_validate(document)
    if call.call_status in ("registered", "ongoing"):
        raise InputError(NOT_ENDED)
    keyed = any(entry.role == "dtmf" for entry in call.transcript_with_tool_calls)
    entries = (
        call.transcript_with_tool_calls if keyed or not call.transcript_object else call.transcript_object
    )
    whole = _stretches(entries) or from_script(call.transcript, ROLES)
    return Transcript(
        whole or _stretches(call.scrubbed_transcript_with_tool_calls),
        call.call_id,
        roles_known=True,
        extracted=call.call_analysis.custom_analysis_data if call.call_analysis else {},
        gathered=call.collected_dynamic_variables,
        metadata=call.tags(),
        started_at=call.start_timestamp,
        audio=link(call.recording_url or call.scrubbed_recording_url),
        may_be_redacted=not whole,
    )


def _stretches(entries: list[_Utterance]) -> list[Stretch]:
    stretches = []
    for role, run in groupby(entries, key=lambda entry: entry.role):
        if role == "dtmf":
            stretches.append(Stretch("human", [Alternative(text="".join(entry.digit for entry in run))]))
        elif not role.startswith(("tool", "node", "injected")):
            stretches += [entry.stretch() for entry in run if entry.content.strip()]
    return stretches
