"""Results as CSV or JSON Lines, filtered and streamed. Postgres writes the lines, with COPY."""

import codecs
import re
from collections.abc import Generator, Mapping, Sequence
from datetime import datetime
from itertools import islice
from typing import Any, NotRequired, TypedDict

from django.db import connection
from django.db.models import Q, QuerySet

from reviewer.models import Item, User
from reviewer.services.access import export_log
from reviewer.services.delivery import json_lines
from reviewer.services.delivery.results import MEMBERS, result_rows

FORMATS = {"csv": "text/csv", "jsonl": "application/jsonl"}
PIECE_ROWS = 1000
_CELLS = ", ".join('"audit"::text' if name == "audit" else f'"{name}"' for name in MEMBERS)  # not t and f
_COPY = {
    "csv": f"COPY (SELECT {_CELLS} FROM {{}}) TO STDOUT (FORMAT csv)",
    "jsonl": f"COPY (SELECT {json_lines.CELLS} FROM {{}}) TO STDOUT",
}
# Also after a semicolon, tab or line break, where a spreadsheet set to another delimiter starts a cell.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[ \"\xa0]*[=+\-@＝＋－＠])|^(?=[\t\r])")
_CELL = re.compile(r'"([^"]*(?:""[^"]*)*)"|[^,]+')
# Each byte's part in `_FORMULA`: "," may come before a sign, "-" begins one, and "!" is a tab or a return.
_PARTS = bytes.maketrans(b'\0;\n "\xa0=+@\xef\t\r!', b",,,,,,----!!.")
_MARKS = (re.compile(b"-(?<=,-)"), re.compile(b"!"))  # each begins with its rarer byte, which is quicker
_LOOKUPS = {
    "status": "status__in",
    "payer": "payer",
    "client": "client",
    "since": "decided_at__gte",
    "before": "decided_at__lt",
    "arrived_since": "arrived_at__gte",
    "arrived_before": "arrived_at__lt",
}


class Filters(TypedDict):
    status: NotRequired[list[str]]
    field: NotRequired[str]
    payer: NotRequired[str]
    client: NotRequired[str]
    since: NotRequired[datetime | None]
    before: NotRequired[datetime | None]
    arrived_since: NotRequired[datetime | None]
    arrived_before: NotRequired[datetime | None]
    no_history: NotRequired[bool]


def items_matching(filters: Filters, user: User | None = None) -> QuerySet[Item]:
    """Without a `user` it is for the command, which sees everything."""
    items = (Item.objects.visible_to(user) if user else Item.objects.all()).defined()
    if field := filters.get("field"):
        items = items.filter(Q(field_id=field) | Q(field=field))
    items = items.filter(
        **{_LOOKUPS[name]: value for name, value in filters.items() if value and name in _LOOKUPS}
    )
    return items.filter(historical=False) if filters.get("no_history") else items


def results_export(
    file_format: str, filters: Filters, user: User | None = None, *, for_excel: bool = False
) -> Generator[bytes, None, None]:
    """The file in pieces of whole lines. The database connection is busy until it ends or is closed."""
    return items_export(items_matching(filters, user), file_format, filters, user, for_excel=for_excel)


def items_export(
    items: QuerySet[Item],
    file_format: str,
    chosen_by: Mapping[str, Any],
    user: User | None,
    *,
    for_excel: bool,
) -> Generator[bytes, None, None]:
    """`chosen_by` is what the access log says of them."""
    items = export_log(items, {"format": file_format, **chosen_by}, user)
    return _pieces(items.order_by("call_id", "pk"), file_format, for_excel)


def _pieces(items: QuerySet[Item], file_format: str, for_excel: bool) -> Generator[bytes, None, None]:
    if file_format == "csv":  # without the mark, Excel garbles accents
        yield codecs.BOM_UTF8 * for_excel + ",".join(MEMBERS).encode() + b"\r\n"
    query, parameters = result_rows(items).query.sql_with_params()
    names = ", ".join(f'"{name}"' for name in MEMBERS)
    command = _COPY[file_format].format(f"({query}) AS result ({names})")
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        cursor.copy(command, parameters) as copy,
    ):
        lines = map(bytes, copy)  # kept as views, they would keep the garbage collector busy
        while piece := list(islice(lines, PIECE_ROWS)):
            yield _spreadsheet_lines(piece) if file_format == "csv" else json_lines.json_lines(piece)


def _spreadsheet_lines(lines: Sequence[bytes]) -> bytes:
    """With CSV's line ends, and no cell that runs as a formula. A glance at all finds the few to look at."""
    text = b"\0".join([b"", *lines, b""])  # Postgres's text holds no NUL
    parts = text.translate(_PARTS)
    starts = {text.rfind(b"\0", 0, found.end()) + 1 for mark in _MARKS for found in mark.finditer(parts)}
    pieces, done = [], 1
    for start in sorted(starts):
        end = text.index(b"\n\0", start)
        pieces += [text[done:start], _CELL.sub(_defused, text[start:end].decode()).encode()]
        done = end
    return b"".join([*pieces, text[done:]]).replace(b"\n\0", b"\r\n")


def _defused(cell: re.Match[str]) -> str:
    return _FORMULA.sub(r"\1'", cell[0]) if cell[1] is None else '"' + _FORMULA.sub(r"\1'", cell[1]) + '"'
