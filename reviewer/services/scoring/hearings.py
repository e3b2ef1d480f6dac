"""What scoring asks of listening, and takes from it. Scoring itself never waits for a recording.

Until a call is heard, its unsure values go to review as usual. Only those that would be settled, and that
the recording may yet overturn, are held back, and not for long.
"""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from autoreview.schema.calls import Call as EngineCall
from autoreview.schema.hearings import HeardCall
from autoreview.schema.reasons import Reason
from autoreview.schema.verdicts import Verdict
from reviewer.models import Call, Hearing, Item, ModelVersion, Transcript
from reviewer.services.enqueuing import Job, enqueue
from reviewer.services.scoring import claims
from reviewer.services.scoring.recollections import Verdicts

PATIENCE = timedelta(minutes=1)  # for a recording that was announced, or a listener that is getting nowhere
LONGEST_HOLD = timedelta(minutes=15)
TOO_LATE = "The recording came after the first verdict, and the value is not sure enough to overturn that"


def turns_hash(call: EngineCall) -> str:
    return hashlib.sha256(Transcript.encode(call.turns).encode()).hexdigest()


def hearings_stored(call_pks: Iterable[int]) -> dict[int, Hearing]:
    return Hearing.objects.in_bulk(list(call_pks))


def as_heard(call: EngineCall, hearing: Hearing | None) -> EngineCall:
    is_current = hearing and hearing.content and hearing.turns_hash == turns_hash(call)
    return HeardCall.of(call, hearing.found) if hearing and is_current else call


def is_listening() -> bool:
    return ModelVersion.objects.filter(active=True).exclude(listener="").exists()


def recordings_expect(call_pks: Collection[int]) -> None:
    """For new calls that name a recording, which is stored or copied a moment after them."""
    if call_pks and is_listening():
        rows = [Hearing(call_id=pk, holding=True) for pk in call_pks]
        Hearing.objects.bulk_create(rows, ignore_conflicts=True)


def recording_note(call: Call) -> None:
    """It has just been stored. Scoring the call again asks for it to be heard."""
    if is_listening():
        claims.calls_score_again(Call.objects.filter(pk=call.pk))


def holds_release() -> None:
    """Have calls judged without their recordings, if those are too long in coming or in being heard."""
    now = timezone.now()
    waiting = Hearing.objects.filter(holding=True, created_at__lt=now - PATIENCE)
    if not waiting.exists():
        return
    if Hearing.objects.filter(state=Hearing.State.DONE, due_at__gt=now - PATIENCE).exists():
        waiting = waiting.filter(Q(call__recording="") | Q(created_at__lt=now - LONGEST_HOLD))
    with transaction.atomic():
        calls = Call.objects.filter(pk__in=list(waiting.values_list("pk", flat=True)))
        claims.calls_score_again(calls)
        Hearing.objects.filter(call__in=calls).update(holding=False)


class Ears:
    """A batch's hearings. It asks for those that are lacking, so make it under the calls' locks."""

    def __init__(
        self, version: ModelVersion, calls: Sequence[Call], items: Sequence[Item], verdicts: Verdicts
    ) -> None:
        self._target = version.precision
        self._rows = hearings_stored(call.pk for call in calls) if version.listener else {}
        waiting = {(item.call_id, item.field) for item in items}
        recorded = {call.external_id: call for call in calls if version.listener and call.recording}
        wanted = {
            call
            for (call_id, field), verdict in verdicts.items()
            if verdict.worth_hearing and (call := recorded.get(call_id)) and (call.pk, field) in waiting
        }
        for call in recorded.values():
            row, key = self._rows.get(call.pk), turns_hash(call.for_engine({}))
            if call in wanted and (not row or row.turns_hash != key):
                self._rows[call.pk] = Hearing(call_id=call.pk, turns_hash=key, holding=True)
                self._rows[call.pk].save()
                enqueue(Job.LISTEN)
            elif row and not row.turns_hash:  # it has come as announced, and holds nothing worth hearing
                self._rows.pop(call.pk).delete()

    def restrict(self, item: Item, verdict: Verdict) -> tuple[Verdict, bool]:
        """The verdict as far as it stands for now, and whether its value should wait to be heard.

        The certificate allows each value one try. A second must be as sure as the target by itself, so
        that it cannot dilute what the first ones earned.
        """
        row, settles = self._rows.get(item.call_id), verdict.decision != "flag"
        if row and row.holding and (verdict.worth_hearing or verdict.derives_from or not settles):
            provisional = replace(verdict, decision="flag", certified=False)
            return provisional, settles or verdict.code == Reason.WEAK_UNHEARD
        if row and row.late and settles and verdict.settling_probability < self._target:
            return replace(verdict, decision="flag", held_back=TOO_LATE), False
        return verdict, False
