"""Reading requests within their limits, and the shapes of replies."""

import io
import re
from typing import Any

from django.http import HttpRequest
from ninja import Schema

from autoreview.formats.records import Entry, Options, Problem
from autoreview.schema.calls import MAX_CALL_BYTES
from reviewer import engine
from reviewer.models import Call, ErasedCall, Installation
from reviewer.runtime.limits import wait_for_turn
from reviewer.services.intake.importing import Outcome, Result
from reviewer.services.intake.recordings import Readable

MAX_CALLS = 10_000
MAX_FIELDS = 100_000  # of all the calls together, like the next
MAX_PARTS = 500_000
MAX_GOLD_BYTES = 1 << 20
LIGHT_BYTES = 256 << 10  # plain JSON up to this size never waits for another request
TOO_MUCH = (
    f"a request may hold at most {MAX_CALLS:,} calls, {MAX_FIELDS:,} fields, "
    f"and {MAX_PARTS:,} turns, alternatives and metadata entries"
)
MAX_REMARKS = 20
STATUSES = {Result.CONFLICT: 409, Result.ERASED: 410, Result.UNKNOWN: 404, Result.INVALID: 422}


class Refusal(Exception):
    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status


class Error(Schema):
    detail: str


class Receipt(Schema):
    id: str
    result: Result
    undefined_fields: list[str]

    @classmethod
    def of(cls, outcome: Outcome) -> dict[str, Any]:
        return {"id": outcome.id, "result": outcome.result, "undefined_fields": outcome.undefined}


class GoldReceipt(Receipt):
    warnings: list[str]


class Receipts(Schema):
    calls: list[Receipt]
    warnings: list[str]


def errors(*statuses: int) -> dict[int, type[Error]]:
    return dict.fromkeys((401, 403, *statuses), Error)


def takes(
    schema: dict[str, Any], example: Any = None, media_type: str = "application/json"
) -> dict[str, Any]:
    """Documents a request body that the view reads for itself."""
    content = {"schema": schema} | ({"example": example} if example else {})
    return {"requestBody": {"required": True, "content": {media_type: content}}}


def body_stream(request: HttpRequest) -> tuple[Readable, int | None]:
    """The body and its stated length. Django alone would take a chunked one to be empty."""
    length = request.META.get("CONTENT_LENGTH") or ""
    if not length and request.META.get("wsgi.input_terminated"):
        return request.META["wsgi.input"], None
    return request, int(length) if length.isdecimal() else None


def read_body(request: HttpRequest, most_bytes: int = MAX_CALL_BYTES) -> bytes:
    if "autoreview.body" not in request.META:  # a signature's check has read it already
        request.META["autoreview.body"] = _read(request, most_bytes)
    return request.META["autoreview.body"]


def _read(request: HttpRequest, most_bytes: int) -> bytes:
    """Piece by piece, since the server's own reader would hold several copies."""
    stream, length = body_stream(request)
    body = io.BytesIO()
    while max(length or 0, body.tell()) <= most_bytes:
        try:
            piece = stream.read(1 << 16)
        except OSError:  # a broken chunk, or a sender that has gone
            raise Refusal(400, "the request was cut short") from None
        if not piece:
            if length and body.tell() != length:
                raise Refusal(400, "the request was cut short")
            return body.getvalue()
        body.write(piece)
    raise Refusal(413, f"a request may have at most {most_bytes >> 20} MB")


def read_entries(
    request: HttpRequest, call_id: str | None = None, bot: str | None = None
) -> tuple[list[Entry], list[str]]:
    """The request's calls and the warnings about them. Any problem refuses it whole."""
    body = read_body(request)
    if len(body) > LIGHT_BYTES or not re.match(rb"\s*[\[{]", body):
        wait_for_turn(request)
    options = Options(
        Installation.load().forms(),
        bot,
        name_ids=bool(call_id),
        most_bytes=MAX_CALL_BYTES,
        most_calls=MAX_CALLS,
    )
    is_json = "json" in (request.content_type or "")
    entries: list[Entry] = []
    problems: list[str] = []
    warnings: list[str] = []
    fields = parts = 0
    for record in engine.read_stream(io.BytesIO(body), "", options, name=call_id or "", is_json=is_json):
        if isinstance(record, Entry):
            entries.append(record)
            fields, parts = fields + len(record.call.fields), parts + record.call.parts
        elif isinstance(record, Problem) and record.too_large:
            raise Refusal(413, str(record))
        else:
            (problems if isinstance(record, Problem) else warnings).append(str(record))
        skipped = len(warnings) - 2 * len(entries)  # about as many messages held no call
        if max(len(entries), skipped) > MAX_CALLS or fields > MAX_FIELDS or parts > MAX_PARTS:
            raise Refusal(413, TOO_MUCH)
        if len(problems) == MAX_REMARKS:
            break
    if problems:
        raise Refusal(422, "\n".join(problems))
    return entries, warnings[:MAX_REMARKS]


def refuse_faulty(outcomes: list[Outcome]) -> None:
    if faulty := [outcome for outcome in outcomes if outcome.problem][:MAX_REMARKS]:
        causes = (f"call {outcome.id}: {outcome.problem}" for outcome in faulty)
        raise Refusal(STATUSES[faulty[0].result], "\n".join(causes))


def stored_call(call_id: str) -> Call:
    call = None if "\0" in call_id else Call.objects.filter(external_id=call_id).first()
    if call is None and ErasedCall.among([call_id]):
        raise Refusal(410, "the call with this id was erased")
    if call is None:
        raise Refusal(404, "no call has this id")
    return call
