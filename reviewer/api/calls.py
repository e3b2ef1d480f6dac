"""Sending calls, their gold values and their recordings, and erasing them."""

from typing import Annotated, Any

from ninja import Query, Router, Status
from pydantic import BaseModel, Field, ValidationError

from autoreview.formats.records import OPTION_HELP, Entry
from autoreview.schema.calls import MAX_ID_CHARS, MAX_VALUE_CHARS, Call, FieldValue
from autoreview.schema.errors import InputError, describe
from reviewer.api import bodies, results
from reviewer.api.auth import INGEST, Bearer, Request
from reviewer.api.bodies import GoldReceipt, Receipt, Receipts, Refusal, errors, takes
from reviewer.models import Access, Token
from reviewer.services.access import access_log, via_token
from reviewer.services.intake import batches, importing, recordings
from reviewer.services.retention import erasure

router = Router(auth=INGEST, tags=["Calls in"])

CALL = {"$ref": "#/components/schemas/Call"}
EXAMPLE = {
    "id": "call-1",
    "turns": [
        {"speaker": "bot", "text": "What is the group number?"},
        {"speaker": "human", "text": "A D zero one five six"},
    ],
    "fields": {"group_number": "AD0156"},
}


class Gold(BaseModel, extra="forbid"):
    gold: dict[
        Annotated[str, Field(min_length=1, max_length=MAX_ID_CHARS)],
        Annotated[str, Field(max_length=MAX_VALUE_CHARS, pattern=r"\S")] | None,
    ]


@router.post(
    "/calls",
    response={200: Receipts, 201: Receipts, **errors(404, 409, 410, 413, 422)},
    openapi_extra=takes({"oneOf": [CALL, {"type": "array", "items": CALL}]}, EXAMPLE),
)
def send_calls(
    request: Request,
    id: str | None = Query(None, description="The id for a vendor's transcript"),
    bot: str | None = Query(None, description=OPTION_HELP["bot"]),
) -> Any:
    """One call, a list, JSON Lines, a vendor's transcript or report, or a spreadsheet; gzipped or not.

    A request is stored whole or not at all. The same call again changes nothing, and one with a
    higher `revision` replaces it.
    """
    entries, warnings = bodies.read_entries(request, id, bot)
    stored = batches.entries_store_all(entries, via=via_token(request.auth))
    outcomes = [one.outcome for one in stored]
    bodies.refuse_faulty(outcomes)
    warnings += [text for one in stored for text in one.warnings][: bodies.MAX_REMARKS]
    created = any(outcome.result == importing.Result.CREATED for outcome in outcomes)
    return Status(201 if created else 200, {"calls": list(map(Receipt.of, outcomes)), "warnings": warnings})


@router.post(
    "/calls/{path:id}/gold",
    response={200: GoldReceipt, **errors(404, 409, 410, 422)},
    openapi_extra=takes(Gold.model_json_schema(), {"gold": {"group_number": "AD0156", "copay": None}}),
)
def send_gold_values(request: Request, id: str) -> Any:
    """What a person found to be right, by field. Null means that the call never gave it."""
    try:
        gold = Gold.model_validate_json(bodies.read_body(request, bodies.MAX_GOLD_BYTES)).gold
    except ValidationError as error:
        raise Refusal(422, describe(error)) from None
    fields = {name: FieldValue(gold=value) for name, value in gold.items()}
    entry = Entry("", None, Call.model_construct(id=id, turns=[], fields=fields), values_only=True)
    outcomes = [stored.outcome for stored in batches.entries_store([entry], via=via_token(request.auth))]
    bodies.refuse_faulty(outcomes)
    return Receipt.of(outcomes[0]) | {"warnings": outcomes[0].warnings}


@router.put(
    "/calls/{path:id}/recording",
    response={204: None, **errors(404, 409, 410, 413, 422, 503)},
    openapi_extra=takes({"type": "string", "format": "binary"}, media_type="application/octet-stream"),
)
def send_recording(request: Request, id: str) -> Any:
    """The audio file as the body: WAV, MP3, AAC, Ogg, FLAC, M4A or WebM."""
    call = bodies.stored_call(id)
    try:
        stored = recordings.recording_store(call, *bodies.body_stream(request))
    except InputError as error:
        raise Refusal(413 if isinstance(error, recordings.TooLarge) else 422, str(error)) from None
    except OSError as error:
        raise Refusal(503, f"the recording was not stored: {error.strerror}") from None
    if not stored:
        bodies.stored_call(id)  # it may have gone during the upload
        raise Refusal(409, "the call has another recording")
    access_log(Access.Kind.IMPORT, via=via_token(request.auth), call_pk=call.pk, detail="Recording")
    return Status(204, None)


# On the router that has GET for this path, since Django gives a path to one view only.
@results.router.delete(
    "/calls/{path:id}",
    auth=Bearer(Token.Scope.ERASE),
    response={204: None, **errors(404, 410, 503)},
    tags=["Erasure"],
)
def erase_call(request: Request, id: str) -> Any:
    """Deletes the call for good, with its recording, values and deliveries, and refuses its id after."""
    try:
        erasure.call_erase(bodies.stored_call(id), via=via_token(request.auth))
    except erasure.Busy as error:
        raise Refusal(503, str(error)) from None
    return Status(204, None)
