import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db import migrations, models

from reviewer.engine import rare_names

# Until now, only the wording of its evidence said that a suggestion came from history.
UNHEARD, CONFIRMED = "No alternative reads ", "Confirmed "


def trace_suggestions(apps: Any, schema_editor: Any) -> None:
    """List the recalled ones, without a source: the app then finds each one its own client's, or drops it."""
    verdicts = apps.get_model("reviewer", "StoredVerdict")
    has_clients = apps.get_model("reviewer", "Call").objects.values("client").distinct()[:2].count() > 1
    confirmed = verdicts.objects.filter(content__contains=f'"{CONFIRMED}').select_related("item")
    for stored in confirmed.iterator(1000):
        verdict = json.loads(stored.content)
        for one in verdict["suggestions"]:
            lines = one["evidence"]
            if lines and lines[0].startswith(UNHEARD) and lines[-1].startswith(CONFIRMED):
                recall(apps, stored.item, one["value"], gold=one["value"])
            one["evidence"] = [line for line in lines if not line.startswith(CONFIRMED)]
        if has_clients:  # the counts were over all of them
            verdict["reasons"] = [line for line in verdict["reasons"] if not line.startswith(CONFIRMED)]
            verdicts.objects.filter(pk=stored.pk).update(content=json.dumps(verdict, separators=(",", ":")))


def trace_name_parts(apps: Any, schema_editor: Any) -> None:
    """Likewise for a name that was never confirmed whole, but has a rare part from a call other than its own."""
    fields, items, verdicts = (
        apps.get_model("reviewer", name) for name in ("Field", "Item", "StoredVerdict")
    )
    for field in fields.objects.filter(kind="name"):
        of_field = items.objects.filter(form=field.form_id, field=field.name)
        holders: dict[str, dict[str, str]] = defaultdict(dict)  # a gold value, by its part and its client
        golds = of_field.filter(source__in=["person", "import"], value__isnull=False)
        for gold, client in golds.values_list("value", "client").distinct():
            for part in rare_names(gold):
                holders[part][client] = gold
        unheard = verdicts.objects.filter(item__in=of_field, content__contains=f'"{UNHEARD}')
        for stored in unheard.select_related("item").iterator(1000):
            for one in json.loads(stored.content)["suggestions"]:
                if gold := source_of(one, stored.item, holders):
                    recall(apps, stored.item, one["value"], gold)


def source_of(suggestion: dict[str, Any], item: Any, holders: dict[str, dict[str, str]]) -> str | None:
    """The gold value that supplied a part of it. One that only other clients hold comes first."""
    line = "".join(suggestion["evidence"][:1])
    parts = rare_names(suggestion["value"]) & holders.keys()
    if not (parts and line.startswith(UNHEARD)):
        return None
    turns = json.loads(item.call.transcript.content)
    texts = [one.get("text", "") for turn in turns for one in (turn, *turn.get("alternatives", ()))]
    parts -= rare_names(" ".join([*texts, item.live_value or "", line.partition("; the nearest is ")[2]]))
    sources = sorted((holders[part] for part in sorted(parts)), key=lambda golds: item.client in golds)
    return sources[0].get(item.client, min(sources[0].values())) if sources else None


def recall(apps: Any, item: Any, suggestion: str, gold: str) -> None:
    recollections, verdicts = (apps.get_model("reviewer", name) for name in ("Recollection", "StoredVerdict"))
    recollections.objects.bulk_create(
        [
            recollections(call_id=item.call_id, field=field, suggestion=value, gold=gold)
            for field, value in with_derived(verdicts, item, suggestion)
        ],
        ignore_conflicts=True,
    )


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
        for step in (trace_suggestions, trace_name_parts, log_deliveries, set_aside_orphans, check_keys)
    ]
