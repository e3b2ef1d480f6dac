"""The retrains that the app starts by itself."""

from reviewer.models import Installation, Item, ModelVersion
from reviewer.services.scoring import training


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
