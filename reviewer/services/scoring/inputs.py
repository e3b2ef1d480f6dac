"""A stored call's values, as the engine is given them."""

from collections.abc import Iterable, Sequence

from autoreview.schema.calls import Call as EngineCall
from autoreview.schema.calls import FieldValue
from autoreview.schema.forms import Form, Forms
from reviewer.models import Call, EarlierRevision, Item

COLUMNS = ("call", "field", "live_value", "expected", "added", "value", "source")  # for `fields_to_learn`


def fields_to_score(calls: Sequence[Call], forms: Forms) -> dict[int, dict[str, FieldValue]]:
    """What each sender gave, and the key of each row that a person added, so that its values are looked for.

    A value that the call lacked stays lacking: as a null, the engine might approve it.
    """
    form_of = {call.pk: forms.named(call.form_id) for call in calls}
    fields: dict[int, dict[str, FieldValue]] = {call.pk: {} for call in calls}
    items = Item.objects.filter(call__in=calls).order_by("pk")
    for pk, name, live, expected, added, value in items.values_list(
        "call_id", "field", "live_value", "expected", "added", "value"
    ):
        form = form_of[pk]
        if (place := form.place(name)) and (not added or (value and form.is_key(place.field))):
            fields[pk][name] = FieldValue(value=value if added else live, expected=expected)
    return fields


def fields_to_learn(items: Iterable[Item], form: Form) -> dict[str, FieldValue]:
    """With their gold values. Added ones are left out: they exist only where the bot missed something."""
    return {
        item.field: FieldValue(
            value=item.live_value,
            expected=item.expected,
            **({"gold": item.value} if item.is_labelled else {}),
        )
        for item in items
        if not item.added and form.place(item.field)
    }


def as_first_scored(call: EngineCall, first: Iterable[EarlierRevision]) -> EngineCall:
    """With the words and live values of its `first` scored revision, if that has been replaced.

    A certificate is about calls as they arrive. The gold values stay, and so does the client, who owns them.
    """
    for revision in first:
        sent = revision.sent
        fields = {
            name: call.fields[name].model_copy(update={"value": field.value, "expected": field.expected})
            for name, field in sent.fields.items()
            if name in call.fields
        }
        metadata = sent.metadata | {name: call.metadata.get(name) for name in ("client", "form")}
        return sent.model_copy(update={"fields": fields, "metadata": metadata})
    return call
