"""An ElevenLabs agent's post-call webhook, or the conversation on its own."""

from contextlib import suppress
from datetime import datetime
from typing import Any
from urllib.parse import quote
from zoneinfo import ZoneInfo

from autoreview.formats.transcripts import NOT_ENDED, NoCall, Stretch, Transcript
from autoreview.formats.vendors.schema import Document, Keyword, Label, Many, Schema, tags_among
from autoreview.schema.calls import Alternative, Time
from autoreview.schema.errors import InputError

EVENTS = ("post_call_transcription", "post_call_unredacted_transcription")
ROLES = {"agent": "bot", "user": "human"}
RECORDING = "https://api.elevenlabs.io/v1/convai/conversations/{}/audio"


class _Turn(Schema):
    role: Keyword = ""
    message: str = ""
    time_in_call_secs: float | None = None

    def stretch(self) -> Stretch:
        heard = Alternative(text=self.message.strip())
        return Stretch(ROLES.get(self.role, "other"), [heard], self.time_in_call_secs)


class _Result(Schema):
    data_collection_id: str = ""
    value: Any = None


class _Analysis(Schema):
    data_collection_results: dict[str, _Result] = {}
    data_collection_results_list: Many[_Result] = []

    def values(self) -> dict[str, Any]:
        listed = {result.data_collection_id: result for result in self.data_collection_results_list}
        return {name: result.value for name, result in (self.data_collection_results or listed).items()}


class _Metadata(Schema):
    start_time_unix_secs: Time | None = None
    timezone: Label = ""

    def started_at(self) -> datetime | None:
        with suppress(LookupError, ValueError, OSError):  # no zone, or none that is known
            return self.start_time_unix_secs and self.start_time_unix_secs.astimezone(ZoneInfo(self.timezone))
        return self.start_time_unix_secs


class _Inputs(Schema):
    dynamic_variables: dict[str, Any] = {}


class _Conversation(Schema):
    conversation_id: str
    status: Keyword = "done"
    version_id: str | None = None
    has_audio: bool = True
    transcript: Many[_Turn] = []
    metadata: _Metadata | None = None
    analysis: _Analysis | None = None
    conversation_initiation_client_data: _Inputs | None = None


class _Event(Schema):
    data: _Conversation


def matches(document: Document) -> bool:
    if isinstance(document.get("type"), str) and isinstance(document.get("data"), dict):
        return "event_timestamp" in document or "conversation_id" in document["data"]
    return {"conversation_id", "transcript"} <= document.keys()


def read(document: Document) -> Transcript:
    if "conversation_id" in document:
        given = _Conversation.model_validate(document)
    elif document["type"] in EVENTS:
        given = _Event.model_validate(document).data
    else:
        raise NoCall(f"an event that is not {EVENTS[0]}")
    if given.status in ("initiated", "inprogress", "processing"):
        raise InputError(NOT_ENDED)
    inputs = given.conversation_initiation_client_data or _Inputs()
    return Transcript(
        [turn.stretch() for turn in given.transcript if turn.message.strip()],
        given.conversation_id,
        roles_known=True,
        extracted=given.analysis.values() if given.analysis else {},
        metadata=tags_among({"bot_version": given.version_id}, inputs.dynamic_variables),
        started_at=given.metadata.started_at() if given.metadata else None,
        audio=RECORDING.format(quote(given.conversation_id, safe="")) if given.has_audio else None,
    )
