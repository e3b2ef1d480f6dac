"""How well the recogniser hears, on the latest calls of a period that have references or gold values."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from reviewer import engine
from reviewer.models import Call, Installation, Item, User
from reviewer.services.scoring.training import calls_with_gold

MOST_CALLS = 500  # the report is worked out while the page loads
MOST_SEARCHED = 20_000


@dataclass(frozen=True)
class Recognition:
    report: "engine.Report"
    call_pks: list[int]
    is_fair: bool  # false: mostly flagged values, which are misheard more than the rest

    @property
    def call_count(self) -> int:
        return len(self.call_pks)


def recognition_report(user: User, client: str, start: date, end: date) -> Recognition:
    """Fair calls give unbiased figures, so the others are used only where the period has none."""
    first, last = (timezone.make_aware(datetime.combine(day, time())) for day in (start, end + timedelta(1)))
    calls = Call.objects.visible_to(user).filter(arrived_at__gte=first, arrived_at__lt=last)
    calls = calls.filter(client=client) if client else calls
    fair = _latest(calls.exclude(fairness=""))
    pks, forms = fair or _latest(calls), Installation.load().forms()
    report = engine.recognition_report(calls_with_gold(pks, forms), forms)
    return Recognition(report, pks, is_fair=bool(fair))


def _latest(calls: QuerySet[Call]) -> list[int]:
    searched = Call.objects.filter(pk__in=calls.order_by("-pk").values("pk")[:MOST_SEARCHED])
    labelled = Exists(Item.objects.labelled().filter(call=OuterRef("pk")))
    usable = searched.filter(labelled | Q(transcript__content__contains='"reference":'))
    return list(usable.order_by("-pk").values_list("pk", flat=True)[:MOST_CALLS])
