"""Connects the engine's language models to Postgres, which every worker shares."""

import logging
import time
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from autoreview.schema.errors import InputError
from autoreview.schema.verdicts import Verdict
from reviewer import engine
from reviewer.models import Call, LlmReply, LlmSpending, Outage

SHOWN_DAYS = timedelta(days=14)

logger = logging.getLogger(__name__)


class PostgresStore:
    def find(self, keys: Sequence[str]) -> dict[str, str]:
        return dict(LlmReply.objects.filter(key__in=keys).values_list("key", "content"))

    @transaction.atomic
    def keep(self, replies: Iterable[tuple[str, str, str]]) -> None:
        """A key is made from its call's id too, so no reply serves two calls."""
        replies = list(replies)
        calls = Call.objects.filter(external_id__in={call for _, call, _ in replies})
        pks = {call.external_id: call.pk for call in calls.only("external_id").lock()}  # against erasure
        rows = [
            LlmReply(key=key, transcript_id=pks[call], content=content)
            for key, call, content in replies
            if call in pks
        ]
        LlmReply.objects.bulk_create(rows, ignore_conflicts=True)

    @transaction.atomic
    def spend(self, tokens: int) -> int:
        today, _ = LlmSpending.objects.select_for_update().get_or_create(day=timezone.now().date())
        today.tokens += tokens
        today.save()
        return today.tokens


def extras_named(names: Collection[str]) -> "engine.Extras | None":
    """Raises `InputError` if one of them is not set up."""
    return engine.extras_named(names, PostgresStore())


def extras_unavailable() -> dict[str, str]:
    """Why each extra that is not set up cannot be tried."""
    causes = {}
    for extra in engine.Extra:
        try:
            extras_named([extra])
        except InputError as error:
            causes[extra.value] = str(error)
    return causes


def llm_for_scoring(patience: timedelta) -> "engine.Client | None":
    """None if the settings are absent or wrong, so that the fields that need it go to review."""
    try:
        llm = engine.connect_llm(PostgresStore())
    except InputError as error:
        logger.error("The LLM cannot be used. %s", error)
        return None
    if llm:
        llm.deadline = time.monotonic() + patience.total_seconds()
    return llm


def outages_record(verdicts: Iterable[Verdict]) -> None:
    now = timezone.now()
    for reason, count in Counter(verdict.outage for verdict in verdicts if verdict.outage).items():
        outage, _ = Outage.objects.get_or_create(day=now.date(), reason=reason, defaults={"last_at": now})
        Outage.objects.filter(pk=outage.pk).update(fields=F("fields") + count, last_at=now)


def recent_use() -> dict[str, Any]:
    since = timezone.now().date() - SHOWN_DAYS
    return {
        "spending": LlmSpending.objects.filter(day__gt=since, tokens__gt=0).order_by("-day"),
        "outages": Outage.objects.filter(day__gt=since).order_by("-last_at"),
    }
