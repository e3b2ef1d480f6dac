"""The retrains that the app starts by itself. One that has failed is not simply tried again."""

from django.db import transaction

from reviewer.models import Access, Installation, Item, ModelVersion
from reviewer.services.access import access_log
from reviewer.services.scoring import training


@transaction.atomic
def retrain_if_due() -> None:
    last = ModelVersion.objects.order_by("-pk").first()
    if last and last.is_running:
        return
    if cause := (last and _outdated(last)) or _enough_labels(last):
        version = training.retrain_request()
        access_log(Access.Kind.CHANGE, via="automatic", detail=f"{version}: Retrain requested, as {cause}")


def _outdated(last: ModelVersion) -> str:
    active = ModelVersion.current()
    if not (active and active.outdated and Item.objects.labelled().exists()):
        return ""
    failed = last.state == ModelVersion.State.FAILED and not last.outdated
    if failed and last.requested_at > (active.activated_at or active.requested_at):
        return ""
    return f"model {active.pk} is outdated"


def _enough_labels(last: ModelVersion | None) -> str:
    if not (wanted := Installation.load().retrain_after_labels):
        return ""
    labels = Item.objects.labelled()
    if last:
        labels = labels.filter(decided_at__gt=last.started_at or last.requested_at)
    return f"{wanted:,} more values were reviewed" if labels[:wanted].count() >= wanted else ""
