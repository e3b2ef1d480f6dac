"""Finding calls by what a person remembers of them."""

from collections.abc import Collection
from contextlib import suppress

from django.db.models import F

from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition, KindName
from reviewer import engine
from reviewer.models import Call, Installation, Item, User

KINDS_WRITTEN_MANY_WAYS: tuple[KindName, ...] = ("money", "percent", "number", "date", "phone", "address")


def calls_matching(query: str, user: User, most: int, hidden: Collection[int] = ()) -> set[int]:
    """The keys of the latest whose id starts with `query`, and of those that hold it as a whole value.

    The `hidden` ones are found by their ids alone.
    """
    calls, items = Call.objects.visible_to(user), Item.objects.visible_to(user).exclude(call_id__in=hidden)
    by_id = calls.filter(external_id__istartswith=query).values_list("pk", flat=True)
    holders = items.holding(*_spellings(query)).values_list("call_id", flat=True)
    latest = holders.order_by(F("call_id") * -1)  # not "-call_id", which would walk all calls
    return {*by_id.filter(external_id__iexact=query), *by_id[:most], *latest[:most]}


def _spellings(query: str) -> set[str]:
    """`$20` is stored as 20.00 once it is settled, and the bot may have written 20."""
    found, locale = {query, query.lstrip("$£").replace(",", "") or query}, Installation.load().form().locale
    for kind in KINDS_WRITTEN_MANY_WAYS:
        with suppress(InputError):
            found.add(engine.normalize(query, FieldDefinition(kind=kind), locale))
    return found
