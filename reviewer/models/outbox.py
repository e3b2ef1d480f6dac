"""Results on their way out. The rows that hold values are deleted with their call."""

import base64
import secrets
from urllib.parse import urlsplit
from uuid import uuid4

from django.contrib.postgres.fields import ArrayField
from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone

from reviewer.models.calls import Call

PRIVATE_HELP = "Allow an address inside your own network, and plain http to it."


class FeedEntry(models.Model):
    """One settling, change or reopening. `services.delivery.feed` gives it a `position` once committed."""

    call = models.ForeignKey(Call, models.CASCADE, related_name="+")
    position = models.BigIntegerField(null=True)
    content = models.TextField()  # the result as JSON, less what the call supplies

    class Meta:
        verbose_name_plural = "feed entries"
        indexes = [models.Index(fields=["id"], condition=models.Q(position=None), name="feed_unplaced")]
        constraints = [
            models.UniqueConstraint(
                fields=["position"], condition=models.Q(position__isnull=False), name="feed_position"
            )
        ]

    def __str__(self) -> str:
        return f"Feed entry {self.pk}"


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


class Webhook(models.Model):
    name = models.CharField(max_length=100)
    url = models.CharField("URL", max_length=2000)
    secret = models.CharField(max_length=100, default=new_secret, editable=False)
    clients = ArrayField(
        models.CharField(max_length=200),
        default=list,
        blank=True,
        help_text="Send only these clients' results. Leave empty for all.",
    )
    allow_private = models.BooleanField("private address", default=False, help_text=PRIVATE_HELP)
    active = models.BooleanField(default=True, help_text="While this is off, deliveries wait.")
    resting_until = models.DateTimeField(default=timezone.now, editable=False)  # it was down or overloaded
    gone_at = models.DateTimeField(null=True, editable=False)  # when a 410 turned it off

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        try:
            parts = urlsplit(self.url)
            whole = parts.hostname and parts.port != 0 and parts.username is None
        except ValueError:
            whole = False
        if not whole or parts.scheme not in ("https", "http"):
            raise ValidationError({"url": "Give an https:// address, without a user name or password."})
        if parts.scheme == "http" and not self.allow_private:
            raise ValidationError(
                {"url": "Results are health data: use https, unless the address is private."}
            )


class Retried(models.Model):
    """Work that a worker claims by moving `due_at` on, so that a dead worker's share comes round again."""

    class State(models.TextChoices):
        WAITING = "waiting"
        DONE = "done"
        FAILED = "failed"

    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempts = models.SmallIntegerField(default=0)
    earlier_attempts = models.SmallIntegerField(default=0, editable=False)  # before it was last restarted
    due_at = models.DateTimeField("next attempt", default=timezone.now)
    outcome = models.TextField("last outcome", blank=True)  # never quotes a reply or a link
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True


class Delivery(Retried):
    class Event(models.TextChoices):
        SETTLED = "call.settled", "call.settled"
        CHANGED = "result.changed", "result.changed"
        REOPENED = "result.reopened", "result.reopened"

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    call = models.ForeignKey(Call, models.CASCADE, related_name="+")
    message_id = models.UUIDField(default=uuid4)
    event = models.CharField(max_length=20, choices=Event)
    body = models.TextField()

    class Meta:
        verbose_name = "webhook delivery"
        verbose_name_plural = "webhook deliveries"
        indexes = [
            models.Index(
                fields=["webhook", "due_at", "id"], condition=models.Q(state="waiting"), name="delivery_due"
            ),
            models.Index(fields=["id"], condition=models.Q(state="failed"), name="delivery_failed"),
        ]

    def __str__(self) -> str:
        return f"Delivery {self.pk}"


class DeliveryAttempt(models.Model):
    delivery = models.ForeignKey(Delivery, models.CASCADE, related_name="log")
    made_at = models.DateTimeField(default=timezone.now)
    outcome = models.TextField()
    duration_ms = models.IntegerField()

    class Meta:
        verbose_name = "attempt"
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Attempt {self.pk}"
