"""The one place where an item is settled, changed or reopened."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, Subquery

from autoreview.schema.forms import Form
from reviewer import engine
from reviewer.models import (
    OPEN,
    SETTLED,
    Action,
    Call,
    Decision,
    DecisionText,
    Field,
    Installation,
    Item,
    Source,
    Status,
    User,
)
from reviewer.models.bulk import insert_rows, update_rows
from reviewer.models.forms import FIELD_ID
from reviewer.models.logs import ESCALATIONS
from reviewer.services import clock, derivation
from reviewer.services.delivery import feed, webhooks

OUTCOME_FIELDS = (
    *("status", "value", "reason", "source", "decided_by", "decided_at", "historical", "version"),
    "version_base",
    *("touched", "escalated_at", "leased_to", "leased_until", "skipped_by"),
)


@dataclass(frozen=True)
class Change:
    item: Item
    status: Status
    value: str | None = None
    action: Action = Action.SETTLE
    reason: str = ""
    note: str = ""
    duration_s: float | None = None
    credit: tuple[Source, User | None] | None = None  # whose outcome it is, when an earlier one is restored
    escalated_at: datetime | None = None  # when an escalation is restored


def gold_status(item: Item, gold: str | None, form: Form) -> Status:
    """What `gold` says of the item's live value."""
    if gold is None:
        return Status.NOT_GIVEN
    return Status.APPROVED if is_same(gold, item.live_value, item.field, form) else Status.CORRECTED


def is_same(one: str | None, other: str | None, name: str, form: Form) -> bool:
    """Whether two texts are one value of the field that `name` belongs to, if it has a definition."""
    definition = form.definition(name)
    return one == other or bool(definition and engine.same(one, other, definition, form.locale))


@transaction.atomic(savepoint=False)
def items_change(changes: Sequence[Change], *, source: Source, user: User | None = None) -> list[Decision]:
    """Apply and record each change, at most one an item, and reopen the fields built from a changed value.

    A change whose item has been decided on since it was read is dropped, so a late job or a stale page
    overwrites nobody. Returns the decisions made; each one's `item` is in its new state.
    """
    if not changes:
        return []
    Call.objects.filter(pk__in={change.item.call_id for change in changes}).only("pk").lock()
    stored = Item.objects.filter(pk__in=[change.item.pk for change in changes])
    rows = list(stored.values_list("pk", "version", Subquery(Installation.objects.values("version_floor"))))
    versions, floor = {pk: version for pk, version, _ in rows}, rows[0][2] if rows else 0
    changes = [change for change in changes if versions.get(change.item.pk) == change.item.version]
    steps = [_apply(change, source, user) for change in changes]
    steps += [_apply(change, Source.RULE, None) for change in _reopen_derived(steps, source)]

    decisions = [step.decision for step in steps]
    for decision in decisions:
        decision.item.version_base = floor or 0
    update_rows([decision.item for decision in decisions], OUTCOME_FIELDS)
    insert_rows(decisions)
    for step in steps:
        step.text.decision = step.decision
    insert_rows([step.text for step in steps])
    _deliver([step.decision for step in steps if step.is_news])
    if reopened := {one.item_id: one.item for one in decisions if one.status in OPEN}:
        for pk in items_set_aside(Item.objects.filter(pk__in=reopened)):
            reopened[pk].status = Status.UNDEFINED
    return decisions


def without_definition(items: QuerySet[Item]) -> QuerySet[Item]:
    return items.filter(~Exists(Field.objects.alias(key=FIELD_ID).filter(key=OuterRef("field_id"))))


def items_set_aside(items: QuerySet[Item]) -> list[int]:
    """Open values that have no definition cannot be reviewed, so they wait for one. Returns their keys."""
    pks = list(without_definition(items).filter(status__in=OPEN).values_list("pk", flat=True))
    Item.objects.filter(pk__in=pks).update(
        status=Status.UNDEFINED, leased_to=None, leased_until=None, escalated_at=None
    )
    return pks


def items_send_back(items: QuerySet[Item], *, user: User, note: str = "") -> int:
    """Reopen the settled ones among `items` for review. Returns how many there were."""
    settled = items.filter(status__in=SETTLED).order_by("pk")
    count = after = 0
    while batch := list(settled.filter(pk__gt=after)[:1000]):
        changes = [Change(item, Status.NEEDS_REVIEW, action=Action.SEND_BACK, note=note) for item in batch]
        count += len(items_change(changes, source=Source.PERSON, user=user))
        after = batch[-1].pk
    return count


def _deliver(decisions: Sequence[Decision]) -> None:
    """Runs in the deciding transaction, under the calls' locks, for each settling, change and reopening."""
    feed.feed_append(decisions)
    webhooks.webhooks_queue(decisions)


@dataclass(frozen=True)
class _Step:
    decision: Decision
    text: DecisionText
    is_news: bool  # the delivered result differs from before, if only in who decided it
    differs: bool  # in more than that
    moved: bool  # a value built from this one can no longer be trusted


def _apply(change: Change, source: Source, user: User | None) -> _Step:
    item, now, settles = change.item, clock.decision_time(change.item), change.status in SETTLED
    decision = Decision(
        call_id=item.call_id,
        item=item,
        version=item.version + 1,
        field=item.field,
        action=change.action,
        previous_status=item.status,
        status=change.status,
        reason=change.reason,
        source=source,
        user=user,
        model_id=item.model_id if source == Source.MODEL else None,
        duration_s=change.duration_s,
        created_at=now,
    )
    text = DecisionText(call_id=item.call_id, previous_value=item.value, value=change.value, note=change.note)
    differs = (item.status, item.value, item.reason) != (change.status, change.value, change.reason)
    is_revision = (
        change.action == Action.REVISE
    )  # it decides nothing, but a result holds more than its outcome
    has_result, moved = settles or item.is_settled, not is_revision and _moves(change)

    item.status, item.value, item.reason = change.status, change.value, change.reason
    earlier = item.source, item.decided_by_id
    item.source, item.decided_by = (change.credit or (source, user)) if settles else ("", None)
    is_repeat = not differs and earlier == (item.source, item.decided_by_id)  # nobody is told of it
    item.decided_at = (item.decided_at if is_revision or is_repeat else now) if settles else None
    item.version, item.historical = decision.version, False
    item.touched = item.touched or not (source == Source.MODEL or is_revision)
    item.escalated_at = now if change.action in ESCALATIONS else change.escalated_at
    item.leased_to, item.leased_until, item.skipped_by = None, None, []
    return _Step(decision, text, has_result and (is_revision or not is_repeat), differs or is_revision, moved)


def _moves(change: Change) -> bool:
    item = change.item
    if change.status in (Status.APPROVED, Status.AUTO_APPROVED):
        return item.status in (Status.CORRECTED, Status.NOT_GIVEN) or item.correction is not None
    return change.status in SETTLED and change.value != (item.value if item.is_settled else item.live_value)


def _reopen_derived(steps: Sequence[_Step], source: Source) -> list[Change]:
    """Such as a reference number that is "my name and today's date", once the name is settled otherwise."""
    settling = [step for step in steps if step.differs and step.decision.item.is_settled]
    if not settling:
        return []
    name_ids = set(Field.objects.filter(kind="name").values_list(FIELD_ID, flat=True))
    named = [step for step in settling if step.decision.item.field_id in name_ids]
    names: dict[int, list[tuple[_Step, derivation.Name]]] = {}
    for step, name in zip(named, derivation.names_of([step.decision.item for step in named]), strict=True):
        names.setdefault(step.decision.call_id, []).append((step, name))
    siblings = (
        Item.objects.filter(call_id__in=names, value__isnull=False)
        .exclude(pk__in=[step.decision.item_id for step in steps])
        .select_related("evidence")
    )
    if source != Source.PERSON:  # only a person overrules an import
        siblings = siblings.exclude(source=Source.IMPORT)
    return [
        Change(item, Status.NEEDS_REVIEW, action=Action.SOURCE_CHANGED)
        for item in siblings
        if any(_outdates(step, name, item) for step, name in names[item.call_id])
    ]


def _outdates(step: _Step, name: derivation.Name, item: Item) -> bool:
    said = derivation.derives_from(item)
    if step.moved and name.builds([item.value], said):
        return not engine.begins_with(item.value, name.item.value)
    return name.is_contradicted_by(item.value, said)
