"""The fields that a value is built from, and the value built again once one of them has changed."""

from collections.abc import Sequence

from autoreview.schema.forms import Form
from autoreview.schema.verdicts import Verdict
from reviewer import engine
from reviewer.models import Action, Decision, Item, Status
from reviewer.services.review.reviewing import one_line


def sources_of(
    item: Item,
    verdict: Verdict | None,
    siblings: Sequence[Item],
    history: Sequence[Decision],
    form: Form,
) -> list[Item]:
    """Those with a gold value. `history` holds the call's decisions, latest first."""
    values = _values(item, history)

    def is_source(other: Item) -> bool:
        if verdict and other.field in verdict.derives_from:
            return True
        names = _values(other, history) if form.fields[other.field].kind == "name" else []
        return any(engine.begins_with(value, name) for value in values for name in names)

    return [other for other in siblings if other != item and other.is_labelled and is_source(other)]


def rebuilt_value(
    item: Item, verdict: Verdict | None, sources: Sequence[Item], history: Sequence[Decision]
) -> str | None:
    """Scoring never sees gold values, so a value built from a corrected name is built again here."""
    reopened = any(step.item_id == item.pk and step.action == Action.SOURCE_CHANGED for step in history)
    values = [*_values(item, history), *(each.value for each in (verdict.suggestions if verdict else ()))]
    for source in sources:
        if source.value and (reopened or source.status == Status.CORRECTED):
            names = _values(source, history)
            return next(
                filter(None, (engine.with_name(value, source.value, names) for value in values)), None
            )
    return None


def _values(item: Item, history: Sequence[Decision]) -> list[str]:
    """Every value that it has had, latest first, but for those that were undone."""
    steps = [step for step in history if step.item_id == item.pk and step.action != Action.UNDO]
    values = (item.value, *(step.text.previous_value for step in steps), item.live_value)
    return [one_line(value) for value in values if value]
