"""Telling a reviewer what became of their last action."""

from dataclasses import dataclass

from autoreview.schema.forms import Form
from reviewer.models import Action, Decision, Item, Status
from reviewer.services.review.reviewing import Stale


@dataclass(frozen=True)
class Notice:
    text: str
    tone: str = "success"
    call_pk: int | None = None  # a call worth opening


def field_label(name: str, form: Form) -> str:
    return form.label(name) if name in form.fields else name


def outcome(decision: Decision) -> str:
    """Such as "corrected to AD0156"."""
    if decision.action == Action.UNDO and decision.status != Status.NEEDS_REVIEW:
        return f"undone, back to {decision.text.value or 'not given'}"
    if decision.action != Action.SETTLE:
        return decision.get_action_display().lower()
    if decision.status == Status.NOT_GIVEN:
        return f"not given ({decision.get_reason_display().lower()})" if decision.reason else "not given"
    link = "to" if decision.status == Status.CORRECTED else "as"
    return f"{decision.get_status_display().lower()} {link} {decision.text.value}"


def saved(decision: Decision, form: Form) -> Notice:
    text = f"{field_label(decision.field, form)}: {outcome(decision)}."
    for name in decision.reopened:
        text += f" {field_label(name, form)} is built from it, and is open again."
    return Notice(text)


def undone(item: Item, form: Form) -> Notice:
    label = field_label(item.field, form)
    if item.is_settled:
        return Notice(f"Undone. {label} is {item.value or 'not given'} again.", "info", item.call_id)
    return Notice(f"Undone. {label} is open again.", "info")


def not_saved(stale: Stale, form: Form, typed: str) -> Notice:
    latest = stale.latest
    if latest is None:
        return Notice("Not saved: that field has changed since you saw it.", "warning")
    if stale.repeated:
        return Notice(f"Already saved. {saved(latest, form).text}", "info")
    yours = f" You sent {typed}." if typed else ""
    text = (
        f"Not saved: {field_label(latest.field, form)} was {outcome(latest)} by {latest.decider} meanwhile."
    )
    return Notice(text + yours, "warning", latest.call_id)
