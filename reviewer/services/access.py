"""The access log. It outlives erasure, so an entry never holds a call's id, text or values."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.db.models import Count, F, QuerySet, Value
from django.db.models.functions import Coalesce

from reviewer.models import Access, Item, User
from reviewer.models.keysets import Holds, KeySetField, KeySetOf

COMMAND = "command"
MAX_DETAIL_CHARS = 2000


def access_log(
    kind: Access.Kind,
    *,
    user: User | None = None,
    via: str = "",
    call_pk: int | None = None,
    call_pks: Iterable[Any] | None = None,
    count: int | None = None,
    detail: str = "",
) -> None:
    """`call_pk` is the one call that it concerns, and `call_pks` are many."""
    Access.objects.create(
        kind=kind,
        user=user,
        via=via,
        call_id=call_pk,
        calls=None if call_pks is None else list(call_pks),
        count=count,
        detail=detail.replace("\0", "")[:MAX_DETAIL_CHARS],
    )


def change_log(detail: str, user: User | None = None) -> None:
    """A change to how the installation works. Without a `user`, a command made it."""
    access_log(Access.Kind.CHANGE, user=user, via="" if user else COMMAND, detail=detail)


def export_log(items: QuerySet[Item], filters: Mapping[str, Any], user: User | None) -> QuerySet[Item]:
    """Returns `items`, held to the calls that were logged: others may come to match before they are read."""
    found = calls_of(items)
    access_log(Access.Kind.EXPORT, user=user, via="" if user else COMMAND, detail=listed(filters), **found)
    logged = Holds(Value(found["call_pks"], KeySetField()), F("call_id"))
    # Unwrapped, Postgres takes it to hold for one row in 200, and plans for a small export.
    return items.filter(Coalesce(logged, Value(False)))


def calls_of(rows: QuerySet) -> dict[str, Any]:
    """`count` and `call_pks` for `access_log`, without reading the rows into memory."""
    found = rows.aggregate(count=Count("pk"), call_pks=KeySetOf("call_id"))
    return found | {"call_pks": found["call_pks"] or []}


def listed(settings: Mapping[str, Any]) -> str:
    """Filters or settings as a line of text. Those left empty are left out."""
    return "; ".join(
        f"{name}: {', '.join(map(str, value)) if isinstance(value, list) else value}"
        for name, value in settings.items()
        if value not in (None, "", [])
    )


def via_token(token: Any) -> str:
    """How the log names a token, a vendor's key or a webhook."""
    return f"{token._meta.model_name} {token.pk}"
