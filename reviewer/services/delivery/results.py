"""A result: the one shape that exports, the API and webhooks give a field's outcome.

Postgres works out each member, so that it can write a whole export by itself.
"""

from datetime import UTC, datetime
from typing import Annotated, Any, cast

from django.db.models import (
    BooleanField,
    Case,
    ExpressionWrapper,
    F,
    FloatField,
    Func,
    Q,
    QuerySet,
    TextField,
    Value,
    When,
)
from django.db.models.functions import Cast, Coalesce, Concat, NullIf
from pydantic import Field
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from reviewer.models import Fairness, Item, Source, Status


class Result(TypedDict):
    call: str
    field: str
    status: Annotated[
        str,
        Field(description=", ".join(one for one in Status.values if one != Status.UNDEFINED)),
    ]
    value: Annotated[str | None, Field(description="Null until the field is settled")]
    live_value: str | None
    suggestion: str | None
    probability: Annotated[float | None, Field(description="That the live value is right")]
    decided_by: str | None
    decided_at: str | None
    reason: Annotated[str | None, Field(description="Why a value was not given, such as call_back")]
    version: Annotated[int, Field(description="Grows with each decision on this field, not always by one")]
    metadata: dict[str, Any]
    form: str
    arrived_at: Annotated[str, Field(description="When the call first arrived")]
    audit: Annotated[bool, Field(description="Whether the audit lottery drew the call")]


def _timestamp(column: str) -> Func:
    template = """to_char(%(expressions)s AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"')"""
    return Func(column, template=template, output_field=TextField())


_DECIDER = Case(
    When(
        source=Source.MODEL,
        then=Concat(Value("model "), Cast("model_id", TextField()), output_field=TextField()),
    ),
    default=NullIf("source", Value("")),
    output_field=TextField(),
)
# A call that came with some gold values may be drawn without being fair.
_DRAWN = Q(call__audit=True, call__fairness__in=[Fairness.LOTTERY, ""])
VERSION = F("version") + F("version_base")
# What the feed keeps of a decision.
OUTCOME: dict[str, Any] = {
    **{name: F(name) for name in ("field", "status", "value", "live_value", "suggestion")},
    "probability": Func(
        "probability", template="round(%(expressions)s * 1e4) / 1e4", output_field=FloatField()
    ),
    "decided_by": Coalesce("decided_by__username", _DECIDER, output_field=TextField()),
    "decided_at": _timestamp("decided_at"),
    "reason": NullIf("reason", Value("")),
    "version": VERSION,
}
# What the call supplies, for any row that has one.
OF_CALL: dict[str, Any] = {
    "call": F("call__external_id"),
    "metadata": F("call__metadata"),
    "form": F("call__form_id"),
    "arrived_at": _timestamp("call__arrived_at"),
    "audit": ExpressionWrapper(_DRAWN, BooleanField()),
}
MEMBERS = {name: (OUTCOME | OF_CALL)[name] for name in Result.__annotations__}


def result_rows(items: QuerySet[Item]) -> QuerySet[Item, Any]:
    """The `MEMBERS` of each, in the order of `items`. Fields without a definition are left out."""
    return items.exclude(status=Status.UNDEFINED).values_list(*MEMBERS.values())


def results_of(items: QuerySet[Item]) -> list[Result]:
    return [cast(Result, dict(zip(MEMBERS, row, strict=True))) for row in result_rows(items)]


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
