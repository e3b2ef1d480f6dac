"""The names that a value is built from, and the value built again once one of them has changed."""

from collections.abc import Sequence

from autoreview.schema.verdicts import Verdict
from reviewer.models import Action, Decision, Item, Status
from reviewer.services.derivation import Name
from reviewer.services.review.reviewing import one_line


def sources_of(
    item: Item, verdict: Verdict | None, trail: Sequence[Decision], names: Sequence[Name]
) -> list[Name]:
    """`trail` holds the item's steps."""
    values, said = _values(item, trail), verdict.derives_from if verdict else ()
    return [name for name in names if name.item != item and name.builds(values, said)]


def rebuilt_value(
    item: Item, verdict: Verdict | None, trail: Sequence[Decision], sources: Sequence[Name]
) -> str | None:
    """Scoring never sees gold values, so a value built from a corrected name is built again here."""
    reopened = any(step.action == Action.SOURCE_CHANGED for step in trail)
    values = [*_values(item, trail), *(each.value for each in (verdict.suggestions if verdict else ()))]
    for name in sources:
        if name.item.value and (reopened or name.item.status == Status.CORRECTED):
            return next(filter(None, map(name.rebuilt, values)), None)
    return None


def _values(item: Item, trail: Sequence[Decision]) -> list[str]:
    """Every value that it has had, latest first, but for those that were undone."""
    values = (item.value, *(step.text.previous_value for step in reversed(trail)), item.live_value)
    return [one_line(value) for value in values if value]
