"""What verdicts tell of a call beyond its open values. The caller holds the calls' locks."""

from collections.abc import Mapping, Sequence

from autoreview.schema.forms import Forms
from autoreview.schema.reasons import Reason
from reviewer.models import OPEN, Action, Call, Item, Source, Status
from reviewer.models.bulk import insert_rows
from reviewer.services.decisions import Change, items_change
from reviewer.services.scoring.recollections import Verdicts


def items_add_missed(
    items: Sequence[Item], ids: Mapping[int, str], verdicts: Verdicts, forms: Forms
) -> list[Item]:
    """One for each field that the bot left out though the call gives it. A finished call stays finished.

    `ids` holds each call's id by its key.
    """
    unfinished = {item.call_id for item in items if item.status in OPEN}
    known = {(ids[item.call_id], item.field) for item in items}
    missed = [key for key, verdict in verdicts.items() if key not in known and verdict.decision == "flag"]
    calls = Call.objects.filter(pk__in=unfinished, external_id__in={call_id for call_id, _ in missed})
    by_id = {call.external_id: call for call in calls} if missed else {}
    added = [
        Item.of(call, name, forms.named(call.form_id), added=True, live_given=False)
        for call_id, name in missed
        if (call := by_id.get(call_id))
    ]
    insert_rows(added)
    return added


def items_reopen_inconsistent(items: Sequence[Item], ids: Mapping[int, str], verdicts: Verdicts) -> None:
    """What the model settled goes to review if a value that came later breaks a rule with it, or differs."""
    changes = [
        Change(item, Status.NEEDS_REVIEW, action=Action.SEND_BACK)
        for item in items
        if item.source == Source.MODEL
        and (verdict := verdicts.get((ids[item.call_id], item.field)))
        and (
            verdict.broken_rules
            or Reason.UNEXPECTED.wording in verdict.reasons
            or (item.correction and item.expected)
        )
    ]
    items_change(changes, source=Source.RULE)


def key_settled(item: Item) -> Change:
    """The caller knew a row's key beforehand, so it is delivered as it came."""
    return Change(item, Status.APPROVED if item.live_value else Status.NOT_GIVEN, item.live_value)
