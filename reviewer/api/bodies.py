"""Reading requests within their limits, and the shapes of replies."""

import io
from typing import Any

from django.http import HttpRequest
from ninja import Schema

from reviewer import engine
from reviewer.models import Call, Installation
from reviewer.services.importing import Outcome, Result
from reviewer.services.recordings import Readable

MAX_CALLS = 10_000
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


def read_body(request: HttpRequest) -> bytes:
    if "autoreview.body" not in request.META:  # a signature's check has read it already
        stream, length = body_stream(request)
        body = b"" if (length or 0) > engine.MAX_CALL_BYTES else stream.read(engine.MAX_CALL_BYTES + 1)
        if max(length or 0, len(body)) > engine.MAX_CALL_BYTES:
            raise Refusal(413, f"a request may have at most {engine.MAX_CALL_BYTES >> 20} MB")
        if length and len(body) != length:
            raise Refusal(400, "the request was cut short")
        request.META["autoreview.body"] = body
    return request.META["autoreview.body"]


def read_entries(
    request: HttpRequest, call_id: str | None = None, bot: str | None = None
) -> tuple[list[engine.Entry], list[str]]:
    """The request's calls and the warnings about them. Any problem refuses it whole."""
    options = engine.Options(
        Installation.load().form(), bot, name_ids=bool(call_id), most_bytes=engine.MAX_CALL_BYTES
    )
    is_json = "json" in (request.content_type or "")
    entries: list[engine.Entry] = []
    problems: list[str] = []
    warnings: list[str] = []
    for record in engine.read_stream(
        io.BytesIO(read_body(request)), "", options, name=call_id or "", is_json=is_json
    ):
        if isinstance(record, engine.Entry):
            entries.append(record)
        else:
            (problems if isinstance(record, engine.Problem) else warnings).append(str(record))
        if len(entries) + len(warnings) > 2 * MAX_CALLS or len(entries) > MAX_CALLS:
            raise Refusal(413, f"a request may hold at most {MAX_CALLS:,} calls")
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
    if call is None:
        raise Refusal(404, "no call has this id")
    return call
