"""Copying recordings from the links that calls bring, and deleting those that no call owns."""

from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models

from reviewer.models.calls import Call
from reviewer.models.outbox import PRIVATE_HELP, Retried


def host_of(url: str) -> str:
    """The name, with the port unless it is the scheme's own. Empty unless it is a plain web address."""
    try:
        parts = urlsplit(url)
        name, port = parts.hostname, parts.port
    except ValueError:
        return ""
    usual = {"https": 443, "http": 80}.get(parts.scheme)
    if not name or not usual or parts.username is not None or len(name) > 253:
        return ""
    name = f"[{name}]" if ":" in name else name
    return name if port in (None, usual) else f"{name}:{port}"


class RecordingHost(models.Model):
    """Recordings are fetched from these hosts and no others."""

    host = models.CharField(max_length=260, unique=True, help_text="The exact name, such as storage.vapi.ai.")
    header = models.CharField(
        max_length=100,
        default="Authorization",
        validators=[RegexValidator(r"\A[A-Za-z0-9_-]+\Z", "Give only the header's name, such as X-API-Key.")],
        help_text="The header that carries the key.",
    )
    key = models.TextField(
        blank=True,
        validators=[RegexValidator(r"\A[ -~]*\Z", "A key is one line of plain characters.")],
        help_text="The header's whole value, such as “Bearer abc123”. It goes to this host only.",
    )
    allow_private = models.BooleanField("private address", default=False, help_text=PRIVATE_HELP)

    def __str__(self) -> str:
        return self.host

    def clean(self) -> None:
        self.host = host_of(self.host if "://" in self.host else f"https://{self.host}")
        if not self.host or "*" in self.host or " " in self.host:
            raise ValidationError({"host": "Give one host's name, with its port if that is unusual."})


class RecordingCopy(Retried):
    call = models.OneToOneField(Call, models.CASCADE, primary_key=True, related_name="recording_copy")
    host = models.CharField(max_length=260, blank=True)
    redirected_to = models.CharField(max_length=260, blank=True)  # the other host that its link last led to

    class Meta:
        verbose_name_plural = "recording copies"
        indexes = [models.Index(fields=["due_at"], condition=models.Q(state="waiting"), name="copy_due")]

    def __str__(self) -> str:
        return f"Recording of call {self.pk}"


class LooseRecording(Retried):
    """A file in storage that no call owns, being half stored or erased. It is deleted once it is due."""

    name = models.CharField(max_length=100, unique=True)

    class Meta:
        indexes = [models.Index(fields=["due_at"], name="loose_due")]

    def __str__(self) -> str:
        return f"Loose recording {self.pk}"
