"""The gauges at `/metrics`. Each is read from the database when asked, so every web process gives the same.

No label holds anything from a call, not even a client's or a payer's name.
"""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Count, Exists, Min, OuterRef, Q
from django.utils import timezone
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from redis import RedisError

from reviewer.models import Alert, Call, Delivery, Hearing, Item, RecordingCopy, Scan, Status
from reviewer.models.outbox import Retried
from reviewer.services import enqueuing
from reviewer.services.dashboard.counts import Counts
from reviewer.services.dashboard.deadlines import deadlines_of
from reviewer.services.dashboard.figures import Figures
from reviewer.services.promise import approval
from reviewer.services.review import second_sample

PERIODS_DAYS = (1, 7, 30)


class Gauges(Collector):
    def collect(self) -> Iterable[Metric]:
        return [*_review(), *_scoring(), *_jobs(), *_periods(), *_promise(), *_deliveries()]


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"autoreview_{name}", meaning, value)


def _gauges(name: str, meaning: str, label: str, values: Mapping[str, float | None]) -> Metric:
    """A value of None has no sample."""
    family = GaugeMetricFamily(f"autoreview_{name}", meaning, labels=[label])
    for key, value in values.items():
        if value is not None:
            family.add_metric([key], value)
    return family


def _age_s(moment: datetime | None) -> float:
    return max((timezone.now() - moment).total_seconds(), 0) if moment else 0


def _review() -> Iterator[Metric]:
    escalated, due = Item.objects.escalated().count(), deadlines_of(Item.objects.all())
    seconds = second_sample.standing().filter(agreed=None).count()
    yield _gauge(
        "waiting_values",
        "Values waiting for a person, escalated ones too.",
        Item.objects.queued().count() + escalated,
    )
    yield _gauge("escalated_values", "Values waiting for a supervisor.", escalated)
    yield _gauge("overdue_values", "Open values past their due time.", due.overdue)
    yield _gauge("due_soon_values", f"Open values due in the next {due.soon_s / 3600:g} hours.", due.due_soon)
    yield _gauge("waiting_second_reviews", "Decisions waiting for a second reviewer.", seconds)


def _scoring() -> Iterator[Metric]:
    """A call that is revised or added to is scored again long after it arrived, which is no delay."""
    unscored = Call.objects.filter(scan=Scan.NEW)
    scored_before = Item.objects.filter(
        Q(version__gt=0) | Q(asked__isnull=False) | Q(status=Status.NEEDS_REVIEW), call=OuterRef("pk")
    )
    first = (
        unscored.filter(~Exists(scored_before)).order_by("pk").values_list("arrived_at", flat=True).first()
    )
    yield _gauge("unscored_calls", "New or changed calls waiting to be scored.", unscored.count())
    yield _gauge(
        "scoring_delay_seconds", "How long the oldest call has waited for its first scoring.", _age_s(first)
    )
    copies, hearings = (
        model.objects.filter(state=Retried.State.WAITING).count() for model in (RecordingCopy, Hearing)
    )
    yield _gauge("uncopied_recordings", "Recordings waiting to be copied.", copies)
    yield _gauge("unheard_recordings", "Recordings waiting to be listened to.", hearings)


def _jobs() -> Iterator[Metric]:
    try:
        lengths = {name: enqueuing.queue_length(name) for name in settings.RQ_QUEUES}
    except RedisError:
        lengths = {}
    yield _gauge("job_queue_up", "1 if the job queue answers.", bool(lengths))
    yield _gauges("queued_jobs", "Jobs waiting for a worker.", "queue", lengths)


def _periods() -> Iterator[Metric]:
    """The dashboard's figures, for the calls of today and of the latest days."""
    today = timezone.localdate()
    figures = Figures(None, today - timedelta(days=max(PERIODS_DAYS) - 1), today)
    totals = {
        str(days): Counts.total(counts for day, counts in figures.days.items() if (today - day).days < days)
        for days in PERIODS_DAYS
    }
    for name, meaning, figure in (
        ("scored_values", "Scored values", "scored"),
        ("auto_settled_ratio", "The share of scored values that a model settled", "settled_unseen"),
        ("audited_values", "Approved values that a person checked blind", "audited"),
        ("audit_errors", "Audited values that were wrong", "audit_errors"),
        ("audited_nulls", "Approved nulls that a person checked blind", "audited_nulls"),
        ("audit_null_errors", "Audited nulls that were wrong", "null_errors"),
        ("audited_corrections", "Auto-corrections that a person checked blind", "audited_corrections"),
        ("audit_correction_errors", "Audited corrections that were wrong", "correction_errors"),
        ("second_reviews", "Decisions that had a second review", "compared"),
        ("second_review_disagreements", "Second reviews that differed", "disagreed"),
    ):
        values = {days: getattr(counts, figure) for days, counts in totals.items()}
        yield _gauges(name, f"{meaning}, of the calls of the latest days.", "days", values)
    yield _gauge("precision_target_ratio", "The share of approved values that must be right.", figures.target)
    yield _gauge(
        "tallies_age_seconds",
        "How long ago the gauges with the label days were counted.",
        _age_s(figures.counted_at),
    )


def _promise() -> Iterator[Metric]:
    alerts = dict(Alert.objects.filter(resolved_at=None).values_list("kind").annotate(Count("pk")))
    yield _gauge(
        "approval_paused", "1 while the audits have approval paused.", approval.current_pause() is not None
    )
    yield _gauge("approval_on", "1 if a certified model is approving values.", approval.is_approving())
    yield _gauges(
        "open_alerts",
        "Alerts whose cause lasts.",
        "kind",
        {kind: alerts.get(kind, 0) for kind in Alert.Kind.values},
    )


def _deliveries() -> Iterator[Metric]:
    waiting = Delivery.objects.filter(state=Delivery.State.WAITING).aggregate(
        count=Count("pk"), oldest=Min("created_at")
    )
    failed = Delivery.objects.filter(state=Delivery.State.FAILED).count()
    yield _gauge("waiting_deliveries", "Webhook deliveries still to be sent or retried.", waiting["count"])
    yield _gauge("delivery_delay_seconds", "The age of the oldest of those.", _age_s(waiting["oldest"]))
    yield _gauge("failed_deliveries", "Webhook deliveries that have used up their retries.", failed)
