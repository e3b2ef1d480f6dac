"""Suggestions that a model recalls from other calls. Each stands only while a call of the same client does.

A model remembers an erased call until it is retired, and its suggestions would outlast even that.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from django.db import transaction
from django.db.models import F, OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.functions import Replace
from django.db.models.lookups import Exact
from pydantic_core import to_json

from autoreview.schema.verdicts import Verdict
from reviewer.models import Call, Delivery, FeedEntry, Item, Recollection, StoredVerdict
from reviewer.models.items import search_key

Verdicts = dict[tuple[str, str], Verdict]  # by call id and field
BATCH_SIZE = 200


def verdicts_trace(calls: Collection[Call], verdicts: Verdicts) -> Verdicts:
    """Record where the locked calls' recalled suggestions come from, and drop those with no source left."""
    pks = {call.external_id: call.pk for call in calls}
    rows = [
        Recollection(call_id=pks[id], field=field, suggestion=one.value, gold=one.recalled_from)
        for (id, field), verdict in verdicts.items()
        for one in verdict.suggestions
        if one.recalled_from and id in pks
    ]
    traced = dict(verdicts)
    if not rows:
        return traced
    Recollection.objects.bulk_create(rows, ignore_conflicts=True)
    for row in _relink(Recollection.objects.filter(call__in=pks.values(), source=None)):
        if (key := (row.call.external_id, row.field)) in traced:
            traced[key] = _without(traced[key], row.suggestion)
        _forget(row)
    return traced


def recollections_forget() -> None:
    """Remove the suggestions whose last source was erased, or is now another client's. Safe to repeat."""
    loose = Recollection.objects.filter(Q(source=None) | ~Q(source__client=F("call__client")))
    while call_pks := list(loose.values_list("call_id", flat=True)[:BATCH_SIZE]):
        with transaction.atomic():
            Call.objects.filter(pk__in=call_pks).only("pk").lock()
            for row in _relink(loose.filter(call__in=call_pks)):
                _forget(row)


def recollections_retrace(call: Call) -> None:
    """The same for one locked call, which has just been given to another client."""
    for row in _relink(Recollection.objects.filter(call=call)):
        _forget(row)


def _relink(rows: QuerySet[Recollection]) -> Sequence[Recollection]:
    """Give each row the latest call that holds its gold value. Returns those for which there is none."""
    holds_it = Exact(search_key("value"), OuterRef("key"))
    holders = Item.objects.labelled().filter(holds_it, client=OuterRef("call__client"))
    found = list(
        rows.annotate(key=search_key("gold"))
        .annotate(holder=Subquery(holders.order_by("-call_id").values("call_id")[:1]))
        .select_related("call")
    )
    for row in found:
        row.source_id = row.holder
    Recollection.objects.bulk_update([row for row in found if row.source_id], ["source"])
    return [row for row in found if not row.source_id]


def _forget(row: Recollection) -> None:
    """A suggestion that has become its own call's value stays."""
    item = Item.objects.filter(call_id=row.call_id, field=row.field)
    if not item.holding(row.suggestion).exists():
        item.filter(suggestion=row.suggestion).update(suggestion=None)
        item.filter(correction=row.suggestion).update(correction=None, model_approved=False)
        item.filter(proposal=row.suggestion).update(proposal=None)
        for stored in StoredVerdict.objects.filter(item__in=item):
            stored.content = StoredVerdict.encode(_without(stored.verdict, row.suggestion))
            stored.save(update_fields=["content"])
        shown, blank = (Value(f'"suggestion":{to_json(one).decode()}') for one in (row.suggestion, None))
        FeedEntry.objects.filter(call_id=row.call_id).update(content=Replace("content", shown, blank))
        Delivery.objects.filter(call_id=row.call_id).update(body=Replace("body", shown, blank))
    row.delete()


def _without(verdict: Verdict, value: str) -> Verdict:
    kept = tuple(one for one in verdict.suggestions if one.value != value)
    theirs = {line for one in verdict.suggestions if one.value == value for line in one.evidence[:1]}
    verdict = replace(
        verdict,
        suggestions=kept,
        reasons=tuple(line for line in verdict.reasons if line not in theirs),
        corrected={turn: text for turn, text in verdict.corrected.items() if value not in text},
    )
    if verdict.proposal != value:
        return verdict
    decision = verdict.decision if verdict.decision == "approve" else "flag"  # no other may take its place
    return replace(verdict, proposal=kept[0].value if kept else None, decision=decision)
