"""What speaks against a value that a reviewer has typed. They may insist, once they have seen it."""

import re
from collections.abc import Collection, Mapping, Sequence

from autoreview.schema.errors import InputError
from autoreview.schema.forms import Form
from reviewer import engine
from reviewer.models import Item
from reviewer.services import derivation
from reviewer.services.review import rules

MISFIT = "misfit"
SIGNS = {"<=": "≤", ">=": "≥", "==": "=", "!=": "≠"}


class OddValue(InputError):
    """`objections` holds the words of each under a key, which a reviewer who insists sends back."""

    def __init__(self, objections: Mapping[str, str]) -> None:
        super().__init__(" ".join(objections.values()))
        self.keys = list(objections)


def value_accept(item: Item, text: str, siblings: Sequence[Item], form: Form, insist: Collection[str]) -> str:
    """The canonical form of `text`, or `text` itself if it has none. Raises `OddValue`."""
    objections, value = {}, text
    definition = form.definition(item.field)
    assert definition
    try:
        value = engine.normalize(text, definition, form.locale)
    except InputError as error:
        objections[MISFIT] = str(error)
    if name := derivation.name_contradicted(item, value, siblings, form):
        objections[f"name {name.item.pk} {name.item.version}"] = (
            f"The name is {name.item.value} now, which makes this {name.rebuilt(value)}."
        )
    for rule in rules.rules_broken_by(item, value, form, siblings):
        objections[f"rule {rule.check}"] = f"This breaks a rule: {rule_in_words(rule, form)}."
    if not set(objections) <= set(insist):
        raise OddValue(objections)
    return value


def rule_in_words(rule: engine.BrokenRule, form: Form) -> str:
    """With labels in place of the fields' names."""
    words = SIGNS | {
        place.field: form.label(place.field) for place in filter(None, map(form.place, rule.names))
    }
    return re.sub(
        r"[<>=!]=|\"[^\"]*\"|'[^']*'|[\w.]+", lambda found: words.get(found[0], found[0]), rule.check
    )
