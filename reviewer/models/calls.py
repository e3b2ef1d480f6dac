"""Calls. Every row that holds a call's text or values is deleted with its `Call`."""

import hashlib
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import PurePath
from uuid import uuid4

from django.contrib.postgres.indexes import OpClass
from django.db import models
from django.db.models.functions import Upper
from django.utils import timezone

from autoreview.schema.calls import MAX_ID_CHARS, FieldValue, Turn
from autoreview.schema.calls import Call as EngineCall
from autoreview.schema.forms import DEFAULT_FORM
from autoreview.schema.packing import turns_decode, turns_encode
from reviewer.models.forms import OF_A_FORM, Form
from reviewer.models.users import ClientQuerySet


class Fairness(models.TextChoices):
    """Why a call's labels may certify a model. Other calls' labels only train."""

    LOTTERY = "lottery", "Drawn by the audit lottery"
    NO_APPROVALS = "no_approvals", "Arrived while nothing was being approved"
    IMPORTED = "imported", "Imported as a fair sample"
    PROBATION = "probation", "Unlike the calls that certified the model"


class Scan(models.IntegerChoices):
    """The scoring that a call awaits. New work goes before rescans."""

    DONE = 0
    NEW = 1
    AGAIN = 2


def recording_name(call: "Call", filename: str) -> str:
    """Storage keys end up in logs, so they say nothing about the call."""
    key = uuid4().hex
    return f"recordings/{key[:2]}/{key}{PurePath(filename).suffix.lower()[:8]}"


class CallQuerySet(ClientQuerySet["Call"]):
    def lock(self) -> list["Call"]:
        """Whoever changes a call's items holds this lock first. The fixed order prevents deadlocks."""
        return list(self.select_for_update(no_key=True, of=["self"]).order_by("pk"))


class Call(models.Model):
    """The primary key gives the order of arrival; `external_id` is the id that the sender knows."""

    external_id = models.CharField("call id", max_length=MAX_ID_CHARS, unique=True)
    form = models.ForeignKey(Form, **OF_A_FORM)
    revision = models.PositiveIntegerField(default=1)  # the sender's; a higher one replaces the call
    content_hash = models.CharField(max_length=64, editable=False)  # of all but its fields and audio
    talk = models.CharField(max_length=32, blank=True, editable=False)  # a hash of its words alone
    arrived_at = models.DateTimeField(default=timezone.now, db_index=True)
    started_at = models.DateTimeField(null=True, blank=True)
    utc_offset_s = models.IntegerField(default=0)  # of `started_at`: "today's date" is the local one
    due_at = models.DateTimeField(null=True, blank=True)  # the sender's
    default_due_at = models.DateTimeField(null=True, blank=True)  # by its client's `DueTime`
    priority = models.IntegerField(default=0)
    metadata = models.JSONField(default=dict, blank=True)
    payer = models.TextField(blank=True)
    client = models.TextField(blank=True)
    audio_url = models.TextField(blank=True)  # where the sender keeps the recording
    recording = models.FileField(upload_to=recording_name, blank=True)
    bare = models.BooleanField(default=False)  # came without fields, so it gets one for each trigger

    fairness = models.CharField(max_length=20, choices=Fairness, blank=True)
    audit = models.BooleanField(default=False)  # goes to a person, whatever its scores

    scan = models.SmallIntegerField(choices=Scan, default=Scan.NEW)
    attempts = models.SmallIntegerField(default=0)  # counted before scoring, so a crash counts too
    scoring_until = models.DateTimeField(null=True, blank=True)  # a worker's claim
    crashed = models.BooleanField(default=False)  # the engine cannot read it, so it must not train either

    objects = CallQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(
                fields=["scan", "-priority", "id"], condition=models.Q(scan__gt=0), name="call_scan"
            ),
            models.Index(fields=["client", "id"], name="call_client"),
            models.Index(OpClass(Upper("external_id"), "text_pattern_ops"), name="call_id_in_any_case"),
        ]

    def __str__(self) -> str:
        return self.external_id

    @property
    def deadline(self) -> datetime | None:
        return self.due_at or self.default_due_at

    @property
    def local_start(self) -> datetime | None:
        zone = timezone.get_fixed_timezone(self.utc_offset_s // 60)
        return self.started_at.astimezone(zone) if self.started_at else None

    def for_engine(self, fields: Mapping[str, FieldValue]) -> EngineCall:
        filed_under = {} if self.form_id == DEFAULT_FORM else {"form": self.form_id}  # though it named none
        return EngineCall.model_construct(
            id=self.external_id,
            turns=self.transcript.turns,
            fields=dict(fields),
            metadata=self.metadata | filed_under,
            started_at=self.local_start,
        )


class Transcript(models.Model):
    """Kept apart from the call, so that lists and locks stay light."""

    call = models.OneToOneField(Call, models.CASCADE, primary_key=True, related_name="transcript")
    content = models.TextField()  # JSON as text: jsonb is slower to load, and refuses \u0000

    def __str__(self) -> str:
        return f"Transcript {self.pk}"

    @property
    def turns(self) -> list[Turn]:
        return turns_decode(self.content)

    @staticmethod
    def encode(turns: list[Turn]) -> str:
        return turns_encode(turns)


class ErasedCall(models.Model):
    """All that remains of an erased call: enough to refuse it again and to find the models it trained."""

    id_hash = models.CharField(max_length=64, primary_key=True)
    call_pk = models.BigIntegerField(null=True, db_index=True)  # null: it came after a restored backup
    erased_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Erased call {self.call_pk}"

    @staticmethod
    def hash(external_id: str) -> str:
        return hashlib.sha256(external_id.encode()).hexdigest()

    @classmethod
    def among(cls, ids: Iterable[str]) -> set[str]:
        """Those of these call ids that were erased."""
        hashes = {cls.hash(id): id for id in ids}
        return {hashes[pk] for pk in cls.objects.filter(pk__in=hashes).values_list("pk", flat=True)}
