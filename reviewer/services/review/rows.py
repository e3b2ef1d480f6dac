"""Adding a row that the bot missed, such as a second claim, and taking one out again."""

from django.db import transaction

from autoreview.schema.calls import MAX_FIELDS
from autoreview.schema.errors import InputError
from autoreview.schema.forms import MAX_ROWS, Form
from reviewer import engine
from reviewer.models import Call, Item, Reason, Scan, Source, Status, User
from reviewer.models.bulk import insert_rows
from reviewer.services.decisions import Change, is_same, items_change
from reviewer.services.enqueuing import Job, enqueue
from reviewer.services.review import leases


@transaction.atomic
def row_add(call: Call, group: str, key_text: str, user: User, form: Form) -> list[Item]:
    """The new row's open values, leased to `user`. Suggestions follow once the call is scored again.

    Raises `InputError` for an unknown group, or a key that does not fit or that another row has.
    """
    if group not in form.groups:
        raise InputError(f"The form has no group called {group}.")
    if not Call.objects.filter(pk=call.pk).only("pk").lock():
        raise InputError("The call has just been erased.")
    items, key = list(Item.objects.filter(call=call)), form.key_of(group)
    value = _new_key(key_text, key, items, form) if key else None
    row = max(form.rows(item.field for item in items)[group], default=-1) + 1
    names = [form.value_name(field, row) for field in form.fields if form.group_of(field) == group]
    if row >= MAX_ROWS or len(items) + len(names) > MAX_FIELDS:
        raise InputError(f"A call has at most {MAX_ROWS} rows of a group, and {MAX_FIELDS:,} values.")
    added = [
        Item.of(call, name, form, added=True, touched=True, status=Status.NEEDS_REVIEW) for name in names
    ]
    insert_rows(added)
    keys = [item for item in added if key and item.field == form.value_name(key, row)]
    items_change([Change(item, Status.CORRECTED, value) for item in keys], source=Source.PERSON, user=user)
    Call.objects.filter(pk=call.pk).update(scan=Scan.NEW, attempts=0, scoring_until=None)
    enqueue(Job.SCORE)
    leases.call_lease(call.pk, user)
    return list(Item.objects.filter(pk__in=[item.pk for item in added if item not in keys]).order_by("pk"))


def _new_key(text: str, key: str, items: list[Item], form: Form) -> str:
    """Refusing a repeat also makes a second click, or a second reviewer, harmless."""
    value = engine.normalize(text, form.fields[key], form.locale)
    for item in items:
        known = item.value if item.is_settled else item.live_value
        if item.field == form.value_name(key, item.row) and is_same(value, known, item.field, form):
            raise InputError(f"The call already has a row for {value}.")
    return value


@transaction.atomic
def row_remove(call: Call, group: str, row: int, user: User, form: Form) -> None:
    """Its values may have been delivered, so they are settled as not given, and not deleted.

    Raises `InputError` for a row that came with the call.
    """
    Call.objects.filter(pk=call.pk).only("pk").lock()
    in_row = Item.objects.defined().filter(call=call, row=row).order_by("pk")
    items = [item for item in in_row if form.group_of(item.field) == group]
    if not items or not all(item.added for item in items):
        raise InputError("Only a row that was added here can be removed.")
    changes = [
        Change(item, Status.NOT_GIVEN, reason=Reason.NOT_APPLICABLE)
        for item in items
        if item.status != Status.NOT_GIVEN
    ]
    items_change(changes, source=Source.PERSON, user=user)
