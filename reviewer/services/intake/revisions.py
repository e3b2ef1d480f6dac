"""Changing a stored call: a higher revision replaces it, and any may fill in its blanks.

The caller holds the call's lock.
"""

from typing import Any

from django.db import transaction

from autoreview.schema.calls import Call as EngineCall
from autoreview.schema.calls import FieldValue
from autoreview.schema.forms import Form, Forms
from autoreview.schema.profiles import talk_of
from reviewer.models import Call, EarlierRevision, Item, Scan, Source, Transcript
from reviewer.services.decisions import is_same, items_change
from reviewer.services.delivery import webhooks
from reviewer.services.intake import due_times
from reviewer.services.intake.amending import STORED_WITH, Conflict, Fields
from reviewer.services.intake.carrying_over import Succession
from reviewer.services.scoring import recollections

ADVICE = "to replace it, send a higher revision"
BLANK_TAGS = ("client", "payer")
BLANK_TIMES = ("started_at", "due_at")


def details_of(call: EngineCall) -> dict[str, Any]:
    """The columns of `Call` that come straight from what was sent."""
    offset = call.started_at.utcoffset() if call.started_at else None
    return {
        **{name: getattr(call, name) for name in (*BLANK_TIMES, "priority", "metadata", "revision")},
        **{name: call.tag(name) for name in BLANK_TAGS},
        "utc_offset_s": int(offset.total_seconds()) if offset else 0,
    }


def as_stored(row: Call) -> EngineCall:
    """Its current revision, with the values that were added since, and no gold values."""
    fields = {
        item.field: FieldValue(
            expected=item.expected, **({"value": item.live_value} if item.live_given else {})
        )
        for item in Item.objects.filter(call=row, added=False).order_by("pk")
    }
    return EngineCall.model_construct(
        id=row.external_id,
        turns=Transcript.objects.get(call=row).turns,
        fields=fields,
        metadata=row.metadata,
        started_at=row.local_start,
        due_at=row.due_at,
        priority=row.priority,
        revision=row.revision,
    )


def filled(call: EngineCall, source: EngineCall) -> EngineCall:
    """`call`, with the client, payer and times of `source` where it has none."""
    tags = {name: source.metadata[name] for name in BLANK_TAGS if source.tag(name) and not call.tag(name)}
    times = {name: getattr(call, name) or getattr(source, name) for name in BLANK_TIMES}
    return call.model_copy(update={"metadata": call.metadata | tags, **times})


def content_check(sent: EngineCall, stored: EngineCall) -> None:
    """Raises `Conflict` unless they are one call but for their blanks and their values."""
    one, other = (
        (call.metadata, call.priority, call.started_at, call.due_at, Transcript.encode(call.turns))
        for call in (filled(sent, stored), filled(stored, sent))
    )
    if one != other:
        raise Conflict(f"{STORED_WITH} other turns, times, priority or metadata; {ADVICE}")


def earlier_check(row: Call, sent: EngineCall, form: Form) -> None:
    """Raises `Conflict` if a replaced revision of this number had other content. One never seen had none."""
    if not (earlier := row.earlier_revisions.filter(number=sent.revision).first()):
        return
    stored = earlier.sent
    content_check(sent, stored)
    for name in sent.fields.keys() & stored.fields.keys():
        one, other = sent.fields[name], stored.fields[name]
        if "value" in one.model_fields_set & other.model_fields_set and not is_same(
            one.value, other.value, name, form
        ):
            raise Conflict(f"fields.{name}: {STORED_WITH} another live value")


def is_outdated(sheet: EngineCall, row: Call) -> bool:
    """Values that come apart from their transcript are for the current revision, unless they name another."""
    return "revision" in sheet.model_fields_set and sheet.revision < row.revision


def laid_over(sheet: EngineCall, stored: EngineCall) -> EngineCall:
    """The whole revision that a spreadsheet's row makes of a stored call."""
    given = {name: getattr(sheet, name) for name in sheet.model_fields_set - {"turns"}}
    joined = {"metadata": stored.metadata | sheet.metadata, "fields": stored.fields | sheet.fields}
    return stored.model_copy(update=given | joined)


def fills_blanks(sent: EngineCall, row: Call) -> bool:
    """Whether `sent` has a client, payer or time that the stored call lacks."""
    given = details_of(sent)
    return any(given[name] and not getattr(row, name) for name in (*BLANK_TAGS, *BLANK_TIMES))


def blanks_fill(row: Call, sent: EngineCall, forms: Forms) -> None:
    old, form = as_stored(row), forms.named(row.form_id)
    _replace(Succession(row, old, filled(old, sent), form))


def form_of(sent: EngineCall, row: Call, forms: Forms) -> Form:
    """A call stays with its form, unless a higher revision names another."""
    is_moved = sent.revision > row.revision and sent.tag("form") not in ("", row.metadata.get("form"))
    return forms.for_call(sent) if is_moved else forms.named(row.form_id)


def call_revise(row: Call, sent: EngineCall, fields: Fields, form: Form, content_hash: str) -> None:
    """Put a higher revision in the stored one's place. `fields` are its own, with canonical gold values.

    Raises `Conflict`, with nothing changed, if it brings a gold value that a reviewer has overruled.
    """
    old = as_stored(row)
    # What it does not mention may have come from a spreadsheet, and stays. A null takes it away.
    tags = {name: old.metadata[name] for name in BLANK_TAGS if old.tag(name)}
    times = {name: getattr(old, name) for name in BLANK_TIMES if name not in sent.model_fields_set}
    new = sent.model_copy(update={"metadata": tags | sent.metadata, "fields": fields or old.fields, **times})
    succession = Succession(row, old, new, form)
    succession.golds_check()

    scored = row.earlier_revisions.filter(first_scored=True)
    if succession.is_moved:  # under another form, what was first scored can no longer be judged
        scored.update(first_scored=False)
        row.fairness = ""
    EarlierRevision.objects.create(
        call=row,
        number=row.revision,
        content=old.model_dump_json(exclude_unset=True),
        first_scored=succession.was_scored and not succession.is_moved and not scored.exists(),
    )
    Transcript.objects.filter(call=row).update(content=Transcript.encode(new.turns))
    if not (row.fairness and succession.was_scored):
        row.talk = talk_of(new)
    row.content_hash, row.bare = content_hash, row.bare and not fields
    _replace(succession)


def _replace(succession: Succession) -> None:
    row, former_client = succession.row, succession.row.client
    details = details_of(succession.new) | {"form_id": succession.form.name}
    details |= {name: getattr(row, name) for name in ("content_hash", "talk", "bare", "fairness")}
    if succession.needs_scoring:  # which also discards the scores being computed right now
        details |= {"scan": Scan.NEW, "attempts": 0, "scoring_until": None, "crashed": False}
    vars(row).update(details)
    due_times.due_times_set([row])
    Call.objects.filter(pk=row.pk).update(**details, default_due_at=row.default_due_at)
    changes = succession.values_carry_over()
    if row.client != former_client:  # no suggestion may rest on another client's call
        recollections.recollections_retrace(row)
        transaction.on_commit(recollections.recollections_forget, robust=True)
    items_change(changes, source=Source.IMPORT)
    if row.client != former_client:
        webhooks.call_reassign(row, former_client)
    row.refresh_from_db(fields=["items"])
