"""An item is one field of one call: the unit that is scored, queued, settled and delivered."""

from typing import Self

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import F, Func, Q, Value
from django.db.models.functions import Left, Upper
from django.utils import timezone
from pydantic import TypeAdapter

from autoreview.schema.calls import MAX_ID_CHARS
from autoreview.schema.forms import MAX_FIELD_ID_CHARS
from autoreview.schema.forms import Form as EngineForm
from autoreview.schema.verdicts import Verdict
from reviewer.models.calls import Call
from reviewer.models.forms import OF_A_FORM, Form
from reviewer.models.probation import Probation
from reviewer.models.users import ClientQuerySet, User
from reviewer.models.versions import ModelVersion

VERDICT = TypeAdapter(Verdict)


class Status(models.TextChoices):
    PENDING = "pending", "Being scored"
    NEEDS_REVIEW = "needs_review", "Needs review"
    AUTO_APPROVED = "auto_approved", "Auto-approved"
    AUTO_CORRECTED = "auto_corrected", "Auto-corrected"
    APPROVED = "approved", "Approved"
    CORRECTED = "corrected", "Corrected"
    NOT_GIVEN = "not_given", "Not given"
    UNDEFINED = "undefined", "No definition"  # kept and reported, but neither reviewed nor delivered


OPEN = (Status.PENDING, Status.NEEDS_REVIEW)
SETTLED = (Status.AUTO_APPROVED, Status.AUTO_CORRECTED, Status.APPROVED, Status.CORRECTED, Status.NOT_GIVEN)


class Source(models.TextChoices):
    """Who or what made a decision. A person's and an import's values are gold."""

    PERSON = "person"
    IMPORT = "import"
    MODEL = "model"
    RULE = "rule"


GOLD_SOURCES = (Source.PERSON, Source.IMPORT)


class Reason(models.TextChoices):
    """Why a value was not given. It is delivered with the result."""

    NOT_SAID = "not_said", "Not said"
    CALL_BACK = "call_back", "Call back"
    REFUSED = "refused", "Refused"
    NOT_APPLICABLE = "not_applicable", "Does not apply"
    INAUDIBLE = "inaudible", "Inaudible"
    NOT_ASKED = "not_asked", "Not asked"
    CALL_FAILED = "call_failed", "Call failed"


QUEUE_ORDER = ("-priority", "due_at", "call_id", "id")  # Postgres puts a null due time last
IN_QUEUE = Q(status=Status.NEEDS_REVIEW, escalated_at=None)


def search_key(text: str | Value) -> Func:
    """A column or value without its case, spaces and dashes, and short enough to index."""
    return Func(Upper(Left(text, 100)), template="translate(%(expressions)s, ' -', '')")


class ItemQuerySet(ClientQuerySet["Item"]):
    def defined(self) -> Self:
        return self.exclude(status=Status.UNDEFINED)

    def labelled(self) -> Self:
        """Those with a gold value."""
        return self.filter(source__in=GOLD_SOURCES)

    def queued(self) -> Self:
        return self.filter(IN_QUEUE)

    def escalated(self) -> Self:
        return self.filter(status=Status.NEEDS_REVIEW, escalated_at__isnull=False)

    def holding(self, *texts: str) -> Self:
        """Those whose live or settled value is one of `texts`, ignoring case, spaces and dashes."""
        keys = [search_key(Value(text, output_field=models.TextField())) for text in texts]
        keyed = self.alias(live_key=search_key("live_value"), key=search_key("value"))
        return keyed.filter(Q(live_key__in=keys) | Q(key__in=keys))


class Item(models.Model):
    """Settle, change or reopen one only through `services.decisions.items_change`."""

    call = models.ForeignKey(Call, models.CASCADE, related_name="items", db_index=False)
    field = models.CharField(max_length=MAX_ID_CHARS)  # as in calls and results: `claims.0.paid`
    # What certificates, switches and figures know its field by; see the engine's `Form.field_id`.
    field_id = models.CharField(max_length=MAX_FIELD_ID_CHARS)
    row = models.PositiveIntegerField(null=True, blank=True)  # in its group, from 0
    live_value = models.TextField(null=True, blank=True)  # noqa: DJ001
    live_given = models.BooleanField(default=True)  # false: the sender may still supply it
    added = models.BooleanField(default=False)  # the call lacked it, and the engine or a person found it
    expected = models.TextField(null=True, blank=True)  # noqa: DJ001  # what another source says
    imported_gold = models.TextField(null=True, blank=True)  # noqa: DJ001  # null: none; empty: not given

    # Copied from the call, so that the queue and the figures need no join.
    form = models.ForeignKey(Form, **OF_A_FORM)
    arrived_at = models.DateTimeField(default=timezone.now)
    payer = models.TextField(blank=True)
    client = models.TextField(blank=True)
    priority = models.IntegerField(default=0)
    due_at = models.DateTimeField(null=True, blank=True)  # the call's `deadline`

    # The outcome. All but `status` are empty until it is settled.
    status = models.CharField(max_length=20, choices=Status, default=Status.PENDING)
    value = models.TextField(null=True, blank=True)  # noqa: DJ001
    reason = models.CharField(max_length=20, choices=Reason, blank=True)
    source = models.CharField(max_length=10, choices=Source, blank=True)
    decided_by = models.ForeignKey(User, models.PROTECT, "+", null=True, blank=True, db_index=False)
    decided_at = models.DateTimeField(null=True, blank=True)
    historical = models.BooleanField(default=False)  # arrived settled and is unchanged, so not delivered
    version = models.IntegerField(default=0)  # counts its decisions; a submit names the one it saw
    version_base = models.IntegerField(default=0)  # added to that in results; see `delivery.versions`

    # What a model made of it. Once `certified`, a rescan changes only `suggestion` and `proposal`, so
    # that audits and shadow mode measure the decision that was really taken.
    model = models.ForeignKey(ModelVersion, models.PROTECT, "+", null=True, blank=True, db_index=False)
    certified = models.BooleanField(default=False)
    model_approved = models.BooleanField(default=False)  # even if an audit or a switch sent it to review
    correction = models.TextField(null=True, blank=True)  # noqa: DJ001  # approved in place of the live value
    probation = models.ForeignKey(Probation, models.PROTECT, "+", null=True, blank=True, db_index=False)
    probability = models.FloatField(null=True, blank=True)
    asked = models.BooleanField(null=True, blank=True)  # whether a trigger matched; null until scored
    suggestion = models.TextField(null=True, blank=True)  # noqa: DJ001
    proposal = models.TextField(null=True, blank=True)  # noqa: DJ001  # its best answer; null: none was given
    # Once a value that counts for audits is revised, the judgement stays that of `first_value`.
    revised = models.BooleanField(default=False)
    first_value = models.TextField(null=True, blank=True)  # noqa: DJ001

    # The queue.
    touched = models.BooleanField(default=False)  # from here on only a person may settle it
    escalated_at = models.DateTimeField(null=True, blank=True)
    leased_to = models.ForeignKey(User, models.SET_NULL, "+", null=True, blank=True, db_index=False)
    leased_until = models.DateTimeField(null=True, blank=True)
    leased_ahead = models.BooleanField(default=False)  # its call lies ready, and is not on screen yet
    skipped_by = ArrayField(models.BigIntegerField(), default=list, blank=True)

    objects = ItemQuerySet.as_manager()

    class Meta:
        verbose_name = "value"
        constraints = [
            models.UniqueConstraint(fields=["call", "field"], name="item_once_per_call"),
            models.CheckConstraint(
                condition=~Q(status=Status.AUTO_APPROVED) | Q(value=F("live_value"), value__isnull=False),
                name="item_auto_approves_live_value",
            ),
        ]
        indexes = [
            # It ends in the client, so that a limited reviewer's search never reads others' rows.
            models.Index(fields=[*QUEUE_ORDER, "client"], condition=IN_QUEUE, name="item_queue"),
            models.Index(fields=["field_id", *QUEUE_ORDER], condition=IN_QUEUE, name="item_queue_field"),
            models.Index(fields=["payer", *QUEUE_ORDER], condition=IN_QUEUE, name="item_queue_payer"),
            models.Index(fields=["client", *QUEUE_ORDER], condition=IN_QUEUE, name="item_queue_client"),
            models.Index(fields=QUEUE_ORDER, condition=Q(escalated_at__isnull=False), name="item_escalated"),
            models.Index(
                fields=["due_at", "client"],
                condition=Q(status__in=OPEN, due_at__isnull=False),
                name="item_due",
            ),
            models.Index(fields=["leased_to"], condition=Q(leased_to__isnull=False), name="item_leased"),
            models.Index(fields=["field"], condition=Q(status=Status.UNDEFINED), name="item_undefined"),
            models.Index(fields=["probation"], condition=Q(probation__isnull=False), name="item_probation"),
            models.Index(search_key("live_value"), name="item_live_key"),
            models.Index(search_key("value"), name="item_key"),
        ]

    def __str__(self) -> str:
        return f"{self.field} of call {self.call_id}"

    @classmethod
    def of(cls, call: Call, field: str, form: EngineForm, **columns: object) -> "Item":
        """A new, unsaved item of `call`, whose form is `form`."""
        return cls(call=call, field=field, **{**cls.placing(field, form), **cls.copied(call), **columns})

    @staticmethod
    def copied(call: Call) -> dict[str, object]:
        """The columns that it takes from its call."""
        names = ("form_id", "arrived_at", "payer", "client", "priority")
        return {name: getattr(call, name) for name in names} | {"due_at": call.deadline}

    @staticmethod
    def placing(field: str, form: EngineForm) -> dict[str, object]:
        """The columns that tie a value of this name to its definition."""
        defined, row = form.place(field) or (field, None)
        return {"field_id": form.field_id(defined), "row": row}

    @property
    def is_settled(self) -> bool:
        return self.status in SETTLED

    @property
    def is_labelled(self) -> bool:
        return self.source in GOLD_SOURCES

    @property
    def is_in_added_row(self) -> bool:
        return self.added and self.row is not None

    @property
    def decider(self) -> str | None:
        """A result's `decided_by`."""
        return name_decider(self.source, self.decided_by, self.model_id) or None

    def holder(self) -> int | None:
        """The id of the person whose lease is running."""
        return self.leased_to_id if self.leased_until and self.leased_until > timezone.now() else None


def name_decider(source: str, user: User | None, model_id: int | None) -> str:
    if user:
        return user.username
    return f"model {model_id}" if source == Source.MODEL else source


class StoredVerdict(models.Model):
    """The latest verdict on an item, so that the review screen recomputes nothing."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="evidence")
    content = models.TextField()  # JSON

    class Meta:
        db_table = "reviewer_evidence"

    def __str__(self) -> str:
        return f"StoredVerdict {self.pk}"

    @property
    def verdict(self) -> Verdict:
        return VERDICT.validate_json(self.content)

    @staticmethod
    def encode(verdict: Verdict) -> str:
        return VERDICT.dump_json(verdict).decode()
