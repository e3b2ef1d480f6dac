"""The two append-only logs. Postgres refuses to change them, so they hold no text and outlive erasure."""

from collections.abc import Sequence
from typing import Any

from django.contrib.postgres.indexes import GistIndex
from django.db import models
from django.utils import timezone

from reviewer.models.calls import Call
from reviewer.models.items import Item, Reason, Source, Status, name_decider
from reviewer.models.keysets import KeySetField
from reviewer.models.users import ClientQuerySet, User
from reviewer.models.versions import ModelVersion

OUTLIVES: dict[str, Any] = {"on_delete": models.DO_NOTHING, "db_constraint": False}


class Action(models.TextChoices):
    SETTLE = "settle", "Settled"
    DISMISS = "dismiss", "Dismissed with the call"
    ESCALATE = "escalate", "Escalated"
    DISPUTE = "dispute", "Disputed"  # by a second review
    UNDO = "undo", "Undone"
    SEND_BACK = "send_back", "Sent back to review"
    SOURCE_CHANGED = "source_changed", "Reopened, because a field that it is built from changed"
    REVISE = "revise", "Revised by the sender"


ESCALATIONS = (Action.ESCALATE, Action.DISPUTE)


class DecisionQuerySet(ClientQuerySet["Decision"]):
    client_path = "call__client"


class Decision(models.Model):
    """One step in an item's history."""

    call = models.ForeignKey(Call, related_name="decisions", **OUTLIVES)
    item = models.ForeignKey(Item, related_name="decisions", db_index=False, **OUTLIVES)
    version = models.IntegerField()  # the item's, after this step
    field = models.TextField()
    action = models.CharField(max_length=20, choices=Action)
    previous_status = models.CharField(max_length=20, choices=Status)
    status = models.CharField(max_length=20, choices=Status)
    reason = models.CharField(max_length=20, choices=Reason, blank=True)
    source = models.CharField(max_length=10, choices=Source)
    user = models.ForeignKey(User, models.PROTECT, "+", null=True, blank=True, db_index=False)
    model = models.ForeignKey(ModelVersion, models.PROTECT, "+", null=True, blank=True, db_index=False)
    duration_s = models.FloatField(null=True, blank=True)  # how long the person looked at it
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    objects = DecisionQuerySet.as_manager()
    reopened: Sequence[str] = ()  # not stored: the fields that making it has just reopened

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "version"], name="decision_once_per_version")]
        indexes = [
            models.Index(
                fields=["user", "-created_at"], condition=models.Q(user__isnull=False), name="decision_user"
            )
        ]

    def __str__(self) -> str:
        return f"Decision {self.pk}"

    @property
    def decider(self) -> str:
        return name_decider(self.source, self.user, self.model_id)


class DecisionText(models.Model):
    """The erasable part of a decision."""

    decision = models.OneToOneField(Decision, models.DO_NOTHING, primary_key=True, related_name="text")
    call = models.ForeignKey(Call, models.CASCADE, related_name="+")
    previous_value = models.TextField(null=True, blank=True)  # noqa: DJ001
    value = models.TextField(null=True, blank=True)  # noqa: DJ001
    note = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Text of decision {self.pk}"


class Access(models.Model):
    """Who logged in, or viewed, changed or exported what. Changes to values are in `Decision`."""

    class Kind(models.TextChoices):
        VIEW = "view"
        LISTEN = "listen"
        SEARCH = "search"
        EXPORT = "export"
        IMPORT = "import"
        ERASE = "erase"
        CHANGE = "change"
        LOGIN = "login"
        LOGOUT = "logout"
        FAILED_LOGIN = "failed_login", "Failed login"
        LOCK_OUT = "lock_out", "Lock-out"

    kind = models.CharField(max_length=20, choices=Kind)
    user = models.ForeignKey(User, models.PROTECT, "+", null=True, blank=True, db_index=False)
    via = models.CharField(max_length=100, blank=True)  # when no person did it: "token 3", "command"
    call = models.ForeignKey(Call, related_name="+", null=True, blank=True, **OUTLIVES)
    calls = KeySetField(null=True, editable=False)  # when it concerns many
    count = models.IntegerField(null=True, blank=True)  # of rows
    detail = models.TextField(blank=True)  # filters or settings, never a call's content
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        verbose_name = "access log entry"
        verbose_name_plural = "access log"
        indexes = [
            models.Index(fields=["user", "id"], name="access_user"),
            models.Index(fields=["kind", "id"], name="access_kind"),
            GistIndex(fields=["calls"], condition=models.Q(calls__isnull=False), name="access_calls"),
        ]

    def __str__(self) -> str:
        return f"Access {self.pk}"
