"""What other systems prove themselves with."""

import hashlib

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone


class Token(models.Model):
    """An API token. Only its hash is kept; it is long and random, so a fast hash is enough."""

    class Scope(models.TextChoices):
        INGEST = "ingest", "Ingest: send calls, recordings and gold values"
        READ = "read", "Read: fetch results"
        ERASE = "erase", "Erase: delete calls for good"
        METRICS = "metrics", "Metrics: read the counts at /metrics"

    USUAL_SCOPES = [Scope.INGEST.value, Scope.READ.value]  # erasing must be asked for

    name = models.CharField(max_length=100, help_text="Which system uses it.")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    hint = models.CharField("begins", max_length=12, editable=False)
    scopes = ArrayField(models.CharField(max_length=20, choices=Scope))
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    used_at = models.DateTimeField("last used", null=True, editable=False)
    revoked_at = models.DateTimeField(null=True, editable=False)
    nonce = models.UUIDField(null=True, unique=True, editable=False)  # of the form that made it
    feed_cursor = models.BigIntegerField(null=True, editable=False)  # the last that it sent; retention waits

    class Meta:
        verbose_name = "API token"

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def hash(secret: str) -> str:
        return hashlib.sha256(secret.encode()).hexdigest()


class VendorKey(models.Model):
    """The key that a voice platform signs its reports with. Checking a signature needs the key itself."""

    class Vendor(models.TextChoices):
        VAPI = "vapi"
        RETELL = "retell"
        ELEVENLABS = "elevenlabs", "ElevenLabs"
        BLAND = "bland"

    vendor = models.CharField(max_length=20, choices=Vendor)
    name = models.CharField(max_length=100, help_text="Which account it belongs to.")
    key = models.TextField(help_text="The secret that signs its webhooks. For Retell, that is an API key.")

    def __str__(self) -> str:
        return f"{self.get_vendor_display()}: {self.name}"
