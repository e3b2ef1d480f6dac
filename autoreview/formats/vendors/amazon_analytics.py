"""Amazon Transcribe Call Analytics, and Amazon Connect Contact Lens, whose files are nearly the same."""

from pydantic import ConfigDict
from pydantic.alias_generators import to_pascal

from autoreview.formats.transcripts import Stretch, Transcript, in_time_order
from autoreview.formats.vendors.amazon import add_punctuation
from autoreview.formats.vendors.schema import (
    Confidence,
    Document,
    Label,
    Many,
    Milliseconds,
    Schema,
    Words,
    dig,
    mean_confidence,
)
from autoreview.schema.calls import Alternative, Word
from autoreview.schema.errors import InputError


class _Part(Schema):
    model_config = ConfigDict(alias_generator=to_pascal)


class _Item(_Part):
    type: str | None = None
    content: str | None = None
    confidence: Confidence | None = None
    begin_offset_millis: Milliseconds | None = None
    end_offset_millis: Milliseconds | None = None


class _Participant(_Part):
    participant_id: Label | None = None
    participant_role: Label | None = None


class _Turn(_Participant):
    content: str = ""
    items: Words[_Item] = []
    begin_offset_millis: Milliseconds | None = None
    end_offset_millis: Milliseconds | None = None

    def stretch(self, roles: dict[str, str | None]) -> Stretch:
        words: list[Word] = []
        for item in self.items:
            text = item.content or ""
            if item.type == "punctuation":
                add_punctuation(words, text)
            else:
                words.append(Word(text, item.confidence, item.begin_offset_millis, item.end_offset_millis))
        heard = Alternative(text=self.content, confidence=mean_confidence(words), words=words or None)
        # A role is only a label: the bot may be the contact centre's agent, or its customer.
        speaker = self.participant_role or roles.get(self.participant_id or "") or self.participant_id
        return Stretch(speaker, [heard], self.begin_offset_millis, self.end_offset_millis)


class _Contact(_Part):
    contact_id: str | None = None


class _Analysis(_Part):
    job_name: str | None = None
    job_status: str = "COMPLETED"
    customer_metadata: _Contact | None = None
    participants: Many[_Participant] = []
    transcript: Many[_Turn] = []


def matches(document: Document) -> bool:
    return "Participants" in document and bool({"Transcript", "JobStatus"} & document.keys())


def read(document: Document) -> Transcript:
    given = _Analysis.model_validate(document)
    if given.job_status.upper() != "COMPLETED":
        raise InputError("JobStatus: the job did not complete")
    roles = {one.participant_id: one.participant_role for one in given.participants if one.participant_id}
    return Transcript(
        in_time_order(turn.stretch(roles) for turn in given.transcript if turn.content),
        (given.customer_metadata or _Contact()).contact_id or given.job_name,
        metadata={"recognizer": "amazon"},
        may_be_redacted=dig(document, "ContentMetadata", "Output") == "Redacted",
    )
