"""A result: the one shape that exports, the API and webhooks give a field's outcome."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated, Any, cast

from django.db.models import Func, QuerySet, TextField
from django.db.models.functions import Cast
from pydantic import Field
from pydantic_core import from_json
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from reviewer.models import Item, Status
from reviewer.models.items import name_decider

COLUMNS = (
    *("field", "status", "value", "live_value", "suggestion", "probability", "reason", "version"),
    *("source", "model_id"),
)
# Postgres writes these as text several times faster than Django turns them into objects.
_AS_TEXT = {
    "stamp": Func(
        "decided_at",
        template="""to_char(%(expressions)s AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"')""",
        output_field=TextField(),
    ),
    "metadata": Cast("call__metadata", TextField()),
}


class Result(TypedDict):
    call: str
    field: str
    status: Annotated[
        str, Field(description="pending, needs_review, auto_approved, approved, corrected or not_given")
    ]
    value: Annotated[str | None, Field(description="Null until the field is settled")]
    live_value: str | None
    suggestion: str | None
    probability: Annotated[float | None, Field(description="That the live value is right")]
    decided_by: str | None
    decided_at: str | None
    reason: Annotated[str | None, Field(description="Why a value was not given, such as call_back")]
    version: Annotated[int, Field(description="Grows with each decision on this field")]
    metadata: dict[str, Any]


def results_of(items: QuerySet[Item], *, streamed: bool = False) -> Iterator[Result]:
    """In the order of `items`. Fields without a definition are left out."""
    defined = items.exclude(status=Status.UNDEFINED).annotate(**_AS_TEXT)
    rows = defined.values_list(*COLUMNS, *_AS_TEXT, "call__external_id", "decided_by__username", named=True)
    for row in rows.iterator(2000) if streamed else rows:
        found = outcome(row, row.decided_by__username, row.stamp)
        yield result(found, row.call__external_id, from_json(row.metadata))


def outcome(item: Any, username: str | None, decided_at: str | None) -> dict[str, Any]:
    """The part of a result that comes from an item, or from a row with its `COLUMNS`."""
    return {
        "field": item.field,
        "status": item.status,
        "value": item.value,
        "live_value": item.live_value,
        "suggestion": item.suggestion,
        "probability": None if item.probability is None else round(item.probability, 4),
        "decided_by": username or name_decider(item.source, None, item.model_id) or None,
        "decided_at": decided_at,
        "reason": item.reason or None,
        "version": item.version,
    }


def result(outcome: dict[str, Any], call_id: str, metadata: dict[str, Any]) -> Result:
    return cast(Result, {"call": call_id, **outcome, "metadata": metadata})


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
