"""Hearing the recordings: for the calls that wait, and for those that a model is to learn from."""

import logging
import shutil
import tempfile
import time
from collections.abc import Callable, Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet

from autoreview.schema.calls import Call as EngineCall
from autoreview.schema.errors import InputError
from autoreview.schema.forms import Forms
from autoreview.schema.hearings import Hearings
from reviewer import engine
from reviewer.models import OPEN, Call, Fairness, Hearing, Installation, Item
from reviewer.services import retrying
from reviewer.services.scoring import claims, hearings, inputs

LEASE_S = 900
DELAYS_S = (30, 300, 3600)  # while the storage or the speech model cannot be reached
TRAINING_PATIENCE = timedelta(hours=1)  # a retrain goes on with what is heard by then; the next hears more
NO_SPEECH_MODEL = "the speech model cannot be opened"

logger = logging.getLogger(__name__)


def hearings_due() -> QuerySet[Hearing]:
    return retrying.due(Hearing.objects.exclude(turns_hash=""))


def lacks_speech_model() -> bool:
    """Whether the active model listens, and the latest call that was tried found nothing to listen with."""
    outcomes = Hearing.objects.exclude(outcome="").order_by("-pk").values_list("outcome", flat=True)
    return hearings.is_listening() and outcomes.first() == NO_SPEECH_MODEL


def hear_next() -> bool:
    """Make one attempt at the call that has waited longest. False if none is due."""
    for row in retrying.claim(hearings_due(), 1, LEASE_S):
        try:
            listener = engine.listener()
            listener.prepare()
        except InputError as error:
            logger.error("Calls are scored without their recordings. %s", error)
            _conclude(row, NO_SPEECH_MODEL, None, DELAYS_S)
        else:
            _attempt(row, listener, Installation.load().forms())
        return True
    return False


def hear_for_training(pks: Sequence[int], forms: Forms, progress: Callable[[str, float], None]) -> None:
    """The latest first. Raises `InputError` if the speech model cannot be opened."""
    listener, until = engine.listener(), time.monotonic() + TRAINING_PATIENCE.total_seconds()
    recorded = Call.objects.filter(pk__in=pks, crashed=False).exclude(recording="").order_by("-pk")
    recorded_pks = list(recorded.values_list("pk", flat=True))
    for done, pk in enumerate(recorded_pks):
        if time.monotonic() > until:
            return
        progress("Listening to the recordings", done / len(recorded_pks))
        if (row := _begin(pk, listener)) is not None:
            listener.prepare()
            _attempt(row, listener, forms)


@transaction.atomic
def _begin(pk: int, listener: "engine.Listener") -> Hearing | None:
    """The call's row, claimed; None if it is gone, or this listener has heard it as it now stands."""
    for call in Call.objects.filter(pk=pk).lock():
        row, key = Hearing.objects.filter(pk=pk).first(), hearings.turns_hash(call.for_engine({}))
        if not row or (row.turns_hash, row.found.listener) != (key, listener.name):
            Hearing(call=call, turns_hash=key).save()
            return next(iter(retrying.claim(Hearing.objects.filter(pk=pk), 1, LEASE_S)), None)
    return None


def _attempt(row: Hearing, listener: "engine.Listener", forms: Forms) -> None:
    call = Call.objects.filter(pk=row.pk).select_related("transcript").first()
    if call is None:
        return
    if row.attempts > len(DELAYS_S) + 1:
        _conclude(row, "the worker died on it", None)
        return
    given = call.for_engine(inputs.fields_to_score([call], forms)[call.pk])
    if hearings.turns_hash(given) != row.turns_hash:
        _conclude(row, "the call was revised", None)
        return
    try:
        found = _hear(call, given, listener, forms)
    except InputError as error:
        logger.warning("Call %s is scored without its recording: %s", call.pk, error)
        _conclude(row, str(error), None)
    except OSError as error:
        logger.warning("The recording of call %s cannot be read: %s", call.pk, error.strerror)
        _conclude(row, f"not read: {error.strerror}", None, DELAYS_S)
    except Exception:
        logger.exception("Listening failed on call %s, which is scored without its recording", call.pk)
        _conclude(row, "listening failed; the log has the traceback", None)
    else:
        _conclude(row, "heard", found)


def _hear(call: Call, given: EngineCall, listener: "engine.Listener", forms: Forms) -> Hearings:
    """From a copy, so that the storage's faults are not taken for the recording's."""
    with call.recording.open("rb") as stored, tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stored, copy)
        copy.seek(0)
        return listener.hear(given, forms, copy)


@transaction.atomic
def _conclude(row: Hearing, outcome: str, found: Hearings | None, delays_s: Sequence[float] = ()) -> None:
    """Whatever the outcome, the values that were held are now judged."""
    call = Call.objects.filter(pk=row.pk)
    call.only("pk").lock()
    if not retrying.conclude(row, outcome, done=found is not None, delays_s=delays_s):
        return
    late = bool(found and found.turns and _judge_afresh(row.pk))
    content = Hearing.encode(found) if found else ""
    Hearing.objects.filter(pk=row.pk).update(content=content, holding=False, late=late)
    claims.calls_score_again(call)


def _judge_afresh(pk: int) -> int:
    """The values that this model flagged without the recording, and that no person has yet been shown.

    A call that is fair because a person sees all its values must stay so.
    """
    flagged = Item.objects.filter(call_id=pk, status__in=OPEN, certified=True, model_approved=False)
    unseen = flagged.filter(touched=False, leased_to=None, revised=False, model__active=True)
    reopened = unseen.exclude(model__listener="").exclude(call__fairness=Fairness.NO_APPROVALS)
    return reopened.update(certified=False)
