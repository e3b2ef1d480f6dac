"""Results as CSV or JSON Lines, filtered and streamed."""

import csv
import io
import re
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from itertools import islice
from typing import Any, NotRequired, TypedDict

from django.db.models import QuerySet
from pydantic_core import to_json

from reviewer.models import Item, User
from reviewer.services.access import export_log
from reviewer.services.delivery.results import Result, results_of

FORMATS = {"csv": "text/csv", "jsonl": "application/jsonl"}
HEADINGS = tuple(Result.__annotations__)
# Also after a semicolon, tab or line break, where a spreadsheet set to another delimiter starts a cell.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[ \"\xa0]*[=+\-@＝＋－＠])|^(?=[\t\r])")
_LOOKUPS = {
    "status": "status__in",
    "field": "field",
    "payer": "payer",
    "client": "client",
    "since": "decided_at__gte",
    "before": "decided_at__lt",
}


class Filters(TypedDict):
    status: NotRequired[list[str]]
    field: NotRequired[str]
    payer: NotRequired[str]
    client: NotRequired[str]
    since: NotRequired[datetime | None]
    before: NotRequired[datetime | None]
    no_history: NotRequired[bool]


def results_export(file_format: str, filters: Filters, user: User | None = None) -> Iterator[str]:
    """The file in pieces. Without a `user` it is the command's, which sees everything."""
    items = _matching(Item.objects.visible_to(user).defined() if user else Item.objects.defined(), filters)
    items = export_log(items, filters, user)
    return _pieces(results_of(items.order_by("call_id", "pk"), streamed=True), file_format)


def _matching(items: QuerySet[Item], filters: Filters) -> QuerySet[Item]:
    items = items.filter(
        **{_LOOKUPS[name]: value for name, value in filters.items() if value and name in _LOOKUPS}
    )
    return items.filter(historical=False) if filters.get("no_history") else items


def _pieces(results: Iterator[Result], file_format: str) -> Iterator[str]:
    if file_format == "csv":
        yield ",".join(HEADINGS) + "\r\n"
    while batch := list(islice(results, 1000)):
        yield _as_csv(batch) if file_format == "csv" else "".join(f"{_as_json(row)}\n" for row in batch)


def _as_json(value: Any) -> str:
    return to_json(value).decode()


def _as_csv(results: list[Result]) -> str:
    text, defused = io.StringIO(), cache(_defused)  # most cells come again
    rows = ({**result, "metadata": _as_json(result["metadata"])}.values() for result in results)
    csv.writer(text).writerows(
        [defused(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue()


def _defused(cell: str) -> str:
    return _FORMULA.sub(r"\1'", cell) if _FORMULA.search(cell) else cell
