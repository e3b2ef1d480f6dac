"""Telling a reviewer what became of their last action."""

from dataclasses import dataclass

from autoreview.schema.forms import Form
from reviewer.models import Action, Decision, Status
from reviewer.services.review.reviewing import Stale
from reviewer.services.review.undoing import Undone


@dataclass(frozen=True)
class Notice:
    text: str
    tone: str = "success"


GONE = Notice("Not saved: that field is no longer in the system, or no longer yours to see.", "warning")
NOT_UNDONE = Notice("Nothing was undone: that decision has been replaced since.", "warning")


def outcome(decision: Decision) -> str:
    """Such as "corrected to AD0156"."""
    if decision.action == Action.UNDO and decision.status != Status.NEEDS_REVIEW:
        return f"undone, back to {decision.text.value or 'not given'}"
    if decision.action != Action.SETTLE:
        return decision.get_action_display().lower()
    if decision.status == Status.NOT_GIVEN:
        return f"not given ({decision.get_reason_display().lower()})" if decision.reason else "not given"
    link = "to" if decision.status in (Status.CORRECTED, Status.AUTO_CORRECTED) else "as"
    return f"{decision.get_status_display().lower()} {link} {decision.text.value}"


def saved(decision: Decision, form: Form) -> Notice:
    text = f"{form.value_label(decision.field)}: {outcome(decision)}."
    for name in decision.reopened:
        text += f" {form.value_label(name)} is built from it, and is open again."
    return Notice(text)


def undone(undo: Undone, form: Form) -> Notice:
    item = undo.item
    state = "with the supervisors" if item.escalated_at else "open"
    state = (item.value or "not given") if item.is_settled else state
    what = f"{form.value_label(item.field)} of call {item.call.external_id}"
    if undo.repeated:
        return Notice(f"Already undone. {what} is {state}.", "info")
    return Notice(f"Undone. {what} is {state} again.", "info")


def not_saved(stale: Stale, form: Form, *, typed: str = "", note: str = "") -> Notice:
    """It repeats what the reviewer wrote, which is nowhere else now."""
    latest = stale.latest
    if latest and stale.repeated:
        return Notice(f"Already saved. {saved(latest, form).text}", "info")
    cause = "that field has changed since you saw it"
    if latest:
        cause = f"{form.value_label(latest.field)} was {outcome(latest)} by {latest.decider} meanwhile"
    yours = f" You sent {typed}." if typed else f" Your note was: {note}" if note else ""
    return Notice(f"Not saved: {cause}.{yours}", "warning")
