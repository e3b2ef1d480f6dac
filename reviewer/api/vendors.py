"""Addresses that voice platforms post their reports to."""

import logging
from typing import Any

from ninja import Router

from reviewer.api import bodies
from reviewer.api.auth import (
    INGEST,
    BlandSignature,
    ElevenLabsSignature,
    Request,
    RetellSignature,
    VapiSecret,
    VapiSignature,
)
from reviewer.api.bodies import Receipt, Receipts, Refusal, errors, takes
from reviewer.models import Call
from reviewer.services.access import via_token
from reviewer.services.intake import batches, importing

router = Router(tags=["Voice platforms"])
logger = logging.getLogger(__name__)
SHARED: dict[str, Any] = {
    "response": {200: Receipts, **errors(413, 422)},
    "openapi_extra": takes({"type": "object"}),
}


@router.post("/vapi", auth=[VapiSignature(), VapiSecret(), INGEST], **SHARED)
def receive_from_vapi(request: Request) -> Any:
    """Stores an `end-of-call-report`, and acknowledges other messages."""
    return _receive(request, "Vapi")


@router.post("/retell", auth=[RetellSignature(), INGEST], **SHARED)
def receive_from_retell(request: Request) -> Any:
    """Stores a `call_analyzed` event, and acknowledges other events."""
    return _receive(request, "Retell")


@router.post("/elevenlabs", auth=[ElevenLabsSignature(), INGEST], **SHARED)
def receive_from_elevenlabs(request: Request) -> Any:
    """Stores a `post_call_transcription` event, and acknowledges other events."""
    return _receive(request, "ElevenLabs")


@router.post("/bland", auth=[BlandSignature(), INGEST], **SHARED)
def receive_from_bland(request: Request) -> Any:
    """Stores a finished call, and acknowledges other messages."""
    return _receive(request, "Bland")


def _receive(request: Request, vendor: str) -> dict[str, Any]:
    """A retry can differ from the first try, so a known id is acknowledged, and the first version stands."""
    entries, warnings = bodies.read_entries(request)
    if any(entry.format != vendor for entry in entries):
        raise Refusal(422, f"this is not a report from {vendor}; send it to /api/calls")
    outcomes = [stored.outcome for stored in batches.entries_store(entries, via=via_token(request.auth))]
    bodies.refuse_faulty([outcome for outcome in outcomes if outcome.result == importing.Result.INVALID])
    for outcome in outcomes:
        if outcome.problem:
            # By our own number, since the sender's id may name a patient.
            pk = Call.objects.filter(external_id=outcome.id).values_list("pk", flat=True).first()
            logger.warning(
                "%s sent call %s again, and it was not stored: %s", vendor, pk or "?", outcome.result
            )
            warnings.append(outcome.problem)
    return {"calls": list(map(Receipt.of, outcomes)), "warnings": warnings}
