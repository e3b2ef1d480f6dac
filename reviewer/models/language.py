"""What language models leave behind: their replies, their cost and their failures."""

from django.db import models

from reviewer.models.calls import Transcript


class LlmReply(models.Model):
    """Kept so that nothing is paid for twice. It holds health data, and goes when its transcript does."""

    key = models.CharField(primary_key=True, max_length=64)  # a hash of the request
    transcript = models.ForeignKey(Transcript, models.CASCADE, related_name="llm_replies")
    content = models.TextField()

    def __str__(self) -> str:
        return f"LLM reply about call {self.transcript_id}"


class LlmSpending(models.Model):
    day = models.DateField(primary_key=True)  # in UTC
    tokens = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.tokens:,} tokens on {self.day}"


class Outage(models.Model):
    """Fields that went to review on one day because a language model could not judge them."""

    day = models.DateField()
    reason = models.TextField()  # never quotes a call
    fields = models.IntegerField(default=0)
    last_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["day", "reason"], name="outage_once_a_day")]

    def __str__(self) -> str:
        return self.reason
