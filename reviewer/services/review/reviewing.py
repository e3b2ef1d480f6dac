"""What a person can do to a value. Each action names the version that they saw, so repeats are harmless."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.db import transaction

from autoreview.schema.calls import MAX_VALUE_CHARS
from autoreview.schema.errors import InputError
from autoreview.schema.forms import Form
from reviewer.models import OPEN, Action, Call, Decision, Item, Reason, Source, Status, User
from reviewer.services.decisions import Change, gold_status, items_change
from reviewer.services.review import leases, objections, second_sample


@dataclass
class Stale(Exception):
    """The item was decided on after this person saw it, and nothing was changed."""

    latest: Decision | None
    repeated: bool  # that decision was this very one, sent before


@dataclass(frozen=True)
class Sighting:
    """An item as a person had it on screen."""

    item: Item
    version: int
    user: User
    duration_s: float | None = None

    @property
    def is_current(self) -> bool:
        return self.item.version == self.version and may_decide(self.item, self.user)


def one_line(text: str | None) -> str:
    """A value as a text box can hold it."""
    return " ".join((text or "").split())


def gold_of(item: Item, text: str, siblings: Sequence[Item], form: Form, insist: Collection[str]) -> str:
    """The value that `text` stands for. Raises `InputError`, or its subclass `OddValue`."""
    if not (value := one_line(text)):
        raise InputError("Type a value, take a suggestion, or mark it as not given.")
    if len(value) > MAX_VALUE_CHARS or "\0" in value:
        raise InputError(f"A value is plain text of at most {MAX_VALUE_CHARS:,} characters.")
    normal = objections.value_accept(item, value, siblings, form, insist)
    return item.live_value if item.live_value and value == one_line(item.live_value) else normal


@transaction.atomic
def item_settle(seen: Sighting, text: str, form: Form, *, insist: Collection[str] = ()) -> Decision:
    """Make `text` the gold value. Raises `InputError` if it cannot be one.

    `insist` holds the keys of the objections that this person has seen, and overrules.
    """
    item = seen.item
    Call.objects.filter(pk=item.call_id).only("pk").lock()  # so that no name changes under the check
    try:
        gold = gold_of(item, text, list(Item.objects.filter(call=item.call_id)), form, insist)
    except objections.OddValue:
        if seen.is_current:
            raise
        gold = one_line(text)  # it is too late anyway, which matters more
    return _decide(seen, Change(item, gold_status(item, gold, form), gold, duration_s=seen.duration_s))


def item_mark_not_given(seen: Sighting, reason: Reason) -> Decision:
    return _decide(seen, Change(seen.item, Status.NOT_GIVEN, reason=reason, duration_s=seen.duration_s))


def item_escalate(seen: Sighting, note: str) -> Decision:
    """Move it to the supervisors' queue. Raises `InputError` without a note."""
    if not note.strip():
        raise InputError("Write a note, so that the supervisor knows what to look at.")
    change = Change(
        seen.item, Status.NEEDS_REVIEW, action=Action.ESCALATE, note=note, duration_s=seen.duration_s
    )
    return _decide(seen, change)


@transaction.atomic
def call_dismiss(seen: Sighting) -> Decision:
    """Settle this value, and the call's other open ones, as not given because the call failed."""

    def dismissal(item: Item, duration_s: float | None = None) -> Change:
        return Change(item, Status.NOT_GIVEN, None, Action.DISMISS, Reason.CALL_FAILED, duration_s=duration_s)

    decision = _decide(seen, dismissal(seen.item, seen.duration_s))
    others = Item.objects.filter(call_id=seen.item.call_id, status__in=OPEN)
    items_change(
        [dismissal(item) for item in others if may_decide(item, seen.user)],
        source=Source.PERSON,
        user=seen.user,
    )
    return decision


def is_reviewed(item: Item, form: Form) -> bool:
    """Neither a value without a definition is, nor the key of a row."""
    place = form.place(item.field)
    return place is not None and not form.is_key(place.field)


def may_decide(item: Item, user: User) -> bool:
    return user.is_supervisor or not item.escalated_at


@transaction.atomic(savepoint=False)
def _commit(seen: Sighting, change: Change) -> Decision | None:
    was_queued = seen.item.status == Status.NEEDS_REVIEW and not seen.item.escalated_at
    made = items_change([change], source=Source.PERSON, user=seen.user)
    if made and was_queued and made[0].item.is_settled:
        second_sample.second_review_draw(made[0], seen.user)
    if made[1:]:  # values built from this one stay with the person who knows why
        leases.call_lease(seen.item.call_id, seen.user)
        made[0].reopened = [each.field for each in made[1:]]
    return made[0] if made else None


def _decide(seen: Sighting, change: Change) -> Decision:
    if seen.is_current and (decision := _commit(seen, change)):
        return decision
    steps = seen.item.decisions.filter(text__isnull=False)  # none, if the call has just been erased
    latest = steps.select_related("text", "user").order_by("version").last()
    repeated = latest is not None and (
        (latest.user, latest.version, latest.action, latest.reason, latest.text.value, latest.text.note)
        == (seen.user, seen.version + 1, change.action, change.reason, change.value, change.note)
    )
    raise Stale(latest, repeated)
