import json
from collections.abc import Iterator
from typing import Any

from django.db import migrations, models

# Until now, only the wording of its evidence said that a suggestion came from history.
UNHEARD, CONFIRMED = "No alternative reads ", "Confirmed "


def trace_suggestions(apps: Any, schema_editor: Any) -> None:
    """List the recalled ones, without a source: the app then finds each one its own client's, or drops it."""
    recollections, verdicts = (apps.get_model("reviewer", name) for name in ("Recollection", "StoredVerdict"))
    has_clients = apps.get_model("reviewer", "Call").objects.values("client").distinct()[:2].count() > 1
    confirmed = verdicts.objects.filter(content__contains=f'"{CONFIRMED}').select_related("item")
    for stored in confirmed.iterator(1000):
        verdict, call_pk = json.loads(stored.content), stored.item.call_id
        for one in verdict["suggestions"]:
            lines = one["evidence"]
            if lines and lines[0].startswith(UNHEARD) and lines[-1].startswith(CONFIRMED):
                recollections.objects.bulk_create(
                    [
                        recollections(call_id=call_pk, field=field, suggestion=value, gold=one["value"])
                        for field, value in with_derived(verdicts, stored.item, one["value"])
                    ],
                    ignore_conflicts=True,
                )
            one["evidence"] = [line for line in lines if not line.startswith(CONFIRMED)]
        if has_clients:  # the counts were over all of them
            verdict["reasons"] = [line for line in verdict["reasons"] if not line.startswith(CONFIRMED)]
            verdicts.objects.filter(pk=stored.pk).update(content=json.dumps(verdict, separators=(",", ":")))


def with_derived(verdicts: Any, item: Any, value: str) -> Iterator[tuple[str, str]]:
    """The suggestion, and those of the same call that are built from it and a date."""
    yield item.field, value
    for stored in verdicts.objects.filter(item__call_id=item.call_id):
        verdict = json.loads(stored.content)
        for one in verdict["suggestions"] if item.field in verdict["derives_from"] else ():
            if one["value"].startswith(f"{value} "):
                yield verdict["field"], one["value"]


def log_deliveries(apps: Any, schema_editor: Any) -> None:
    log = apps.get_model("reviewer", "Access")
    for webhook in apps.get_model("reviewer", "Webhook").objects.all():
        tried = webhook.deliveries.filter(models.Q(attempts__gt=0) | models.Q(log__isnull=False))
        if calls := set(tried.values_list("call_id", flat=True)):
            detail = f"Sent to the webhook “{webhook.name}” before this upgrade"
            log.objects.create(
                kind="export", via=f"webhook {webhook.pk}", calls=calls, count=len(calls), detail=detail
            )


def set_aside_orphans(apps: Any, schema_editor: Any) -> None:
    """Values of a deleted field could be sent back into the queue."""
    fields = apps.get_model("reviewer", "Field").objects
    defined = fields.filter(form=models.OuterRef("form"), name=models.OuterRef("field"))
    orphans = apps.get_model("reviewer", "Item").objects.filter(
        ~models.Exists(defined), status="needs_review", row=None
    )
    orphans.update(status="undefined", leased_to=None, leased_until=None, escalated_at=None)


def check_keys(apps: Any, schema_editor: Any) -> None:
    """A restore migrates in one transaction, and a table with checks pending cannot be altered."""
    schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("reviewer", "0008_traces")]

    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (trace_suggestions, log_deliveries, set_aside_orphans, check_keys)
    ]
