"""The checks that run by the clock."""

from reviewer.models import Installation, Item, ModelVersion
from reviewer.services import alerts, audits, training


def watch() -> None:
    audits.audits_check()
    alerts.alerts_update()
    alerts.alerts_email()
    retrain_if_due()


def retrain_if_due() -> None:
    """Retrain once enough labels have come in since the last attempt, so that a failure is not repeated."""
    wanted = Installation.load().retrain_after_labels
    last = ModelVersion.objects.order_by("-pk").first()
    if not wanted or (last and last.is_running):
        return
    labels = Item.objects.labelled()
    if last:
        labels = labels.filter(decided_at__gt=last.started_at or last.requested_at)
    if labels[:wanted].count() >= wanted:
        training.retrain_request()
