"""The rules that a value would break, so that a reviewer is asked before it is saved."""

from collections.abc import Iterable

from autoreview.schema.forms import Form
from reviewer import engine
from reviewer.models import Item


def rules_broken_by(
    item: Item, value: str | None, form: Form, siblings: Iterable[Item] | None = None
) -> list[engine.BrokenRule]:
    """Against the call's settled values. An open one is still to be looked at, and may be the wrong one.

    `siblings` spares the query for the call's items.
    """
    if not form.rules:
        return []
    others = Item.objects.filter(call_id=item.call_id) if siblings is None else siblings
    values = {other.field: other.value for other in others if other.is_settled} | {item.field: value}
    return [rule for rule in engine.broken_rules(values, form) if item.field in rule.names]
