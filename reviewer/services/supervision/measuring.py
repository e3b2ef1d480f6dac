"""Has a worker measure the recognition of reviewed calls, since a page cannot wait for the reader."""

import hashlib
import logging
from collections.abc import Collection

from django.db import transaction
from django.db.models import Count, Q, QuerySet, Sum

from autoreview.schema.certificates import POLICY
from autoreview.schema.measures import Measure
from reviewer import engine
from reviewer.models import Call, Installation, Item, Measurement
from reviewer.models.items import GOLD_SOURCES
from reviewer.services import retrying
from reviewer.services.enqueuing import Job, enqueue
from reviewer.services.scoring import claims
from reviewer.services.scoring.training import calls_with_gold

LEASE_S = 60
MAX_ATTEMPTS = 3  # a call that kills the worker so often is left out

logger = logging.getLogger(__name__)


def measurements_request(call_pks: Collection[int]) -> QuerySet[Measurement]:
    """Returns the measurements that are up to date, and has the other calls measured."""
    stamps = _stamps(call_pks)
    stored = Measurement.objects.filter(pk__in=call_pks).values_list("pk", "stamp")
    if stale := dict(stamps.items() - set(stored)):
        _begin(stale)
    current = Measurement.objects.filter(pk__in=stamps.keys() - stale.keys())
    return current.exclude(state=Measurement.State.WAITING)


def _stamps(call_pks: Collection[int]) -> dict[int, str]:
    """Each changes with whatever a measure rests on. An undo does not change it back: versions only grow."""
    forms = Installation.load().forms()
    digests = {form.name: _hash(form.model_dump_json()) for form in forms}
    items = Item.objects.filter(call_id__in=call_pks).values_list("call_id")
    gold = Count("pk", filter=Q(source__in=GOLD_SOURCES))
    values = {
        pk: rest for pk, *rest in items.annotate(Sum("version"), Count("pk"), Count("live_value"), g=gold)
    }
    calls = Call.objects.filter(pk__in=call_pks).values_list(
        "pk", "form_id", "revision", "payer", "started_at", "fairness", "crashed"
    )
    return {
        pk: _hash(POLICY, digests.get(forms.named(form).name), values.get(pk), rest)
        for pk, form, *rest in calls
    }


def _hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


@transaction.atomic
def _begin(stamps: dict[int, str]) -> None:
    """A call that is locked may be on its way out, so it is left for the next request."""
    calls = Call.objects.filter(pk__in=stamps).select_for_update(no_key=True, skip_locked=True)
    Measurement.objects.bulk_create(
        [Measurement(call_id=pk, stamp=stamps[pk]) for pk in calls.values_list("pk", flat=True)],
        update_conflicts=True,
        unique_fields=["call"],
        update_fields=["stamp", "content", "state", "attempts", "due_at"],
    )
    enqueue(Job.MEASURE)


def measurements_due() -> QuerySet[Measurement]:
    return retrying.due(Measurement.objects.all())


def measure_next() -> bool:
    """False if none is due, or if calls await scoring, which shares these workers and comes first."""
    if claims.calls_due().exists():
        return False
    for row in retrying.claim(measurements_due(), 1, LEASE_S):
        measures = _measure(row.pk) if row.attempts <= MAX_ATTEMPTS else None
        with transaction.atomic():
            if retrying.conclude(row, "", done=measures is not None, delays_s=()):
                Measurement.objects.filter(pk=row.pk).update(content=Measurement.encode(measures or []))
        return True
    return False


def _measure(call_pk: int) -> list[Measure] | None:
    forms = Installation.load().forms()
    calls = list(calls_with_gold([call_pk], forms))
    try:
        return engine.recognition_measures(calls, forms)
    except Exception:
        logger.exception("Call %s cannot be read, and is left out of the recognition report", call_pk)
        return None
