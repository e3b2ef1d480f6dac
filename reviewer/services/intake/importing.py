"""Storing calls, in batches. The same call again changes nothing."""

import hashlib
import json
import random
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from itertools import zip_longest

from django.db import connection, transaction

from autoreview.schema.calls import MAX_ID_CHARS, FieldValue
from autoreview.schema.calls import Call as EngineCall
from autoreview.schema.forms import Form, Forms
from autoreview.schema.packing import PackedTurns
from reviewer.models import Call, ErasedCall, Fairness, Installation, Item, Scan, Transcript
from reviewer.models.bulk import insert_rows
from reviewer.services.intake import due_times, recordings, revisions
from reviewer.services.intake.amending import Conflict, Merger, golds_normalize, item_new
from reviewer.services.promise import approval, probation
from reviewer.services.scoring import claims, hearings

BATCH_SIZE = 500
CALL_ID_LOCKS = 1  # first key of the advisory locks
CALL_ID_KEYS = 4096  # few enough for Postgres's lock table, however many calls come at once
LOTTERY = random.SystemRandom()


class Result(StrEnum):
    CREATED = "created"
    UPDATED = "updated"  # gold values, missing fields or missing details were added
    REVISED = "revised"  # a higher revision replaced it
    UNCHANGED = "unchanged"
    CONFLICT = "conflict"  # other content under a known id and revision
    ERASED = "erased"
    UNKNOWN = "unknown"  # values for a call that is not stored
    INVALID = "invalid"


@dataclass(frozen=True)
class Outcome:
    id: str
    result: Result
    call: Call | None = None  # the stored row, unless refused
    problem: str = ""  # why it was refused; never quotes a value
    undefined: tuple[str, ...] = ()  # its fields that have no definition
    misfits: tuple[str, ...] = ()  # its fields whose gold value does not fit their definition

    @property
    def is_change(self) -> bool:
        return self.result in (Result.CREATED, Result.UPDATED, Result.REVISED)

    @property
    def warnings(self) -> list[str]:
        return [
            f"call {self.id}: fields.{name}: the gold value does not fit the field, and is kept as given"
            for name in self.misfits
        ]


@transaction.atomic
def calls_import(
    calls: Sequence[EngineCall], *, fair: bool = False, packed: Sequence[PackedTurns | None] = ()
) -> list[Outcome]:
    """Store up to about `BATCH_SIZE` calls in one transaction, and have them scored after it.

    Gives one outcome for each call, in order. A refused call stores nothing and spoils no other.
    `fair` declares them a fair sample, so a person will see each field that has no gold value.
    `packed` holds, for each, the turns that were taken out of it, if they were.
    """
    installation = Installation.load()
    forms, approving = installation.forms(), approval.is_approving()
    refusals = [_refuse_unstorable(call.id, call.fields, call) for call in calls]
    stored, erased = _look_up(call.id for call, refusal in zip(calls, refusals, strict=True) if not refusal)
    outcomes: list[Outcome] = []
    arrivals: dict[str, _Arrival] = {}
    merger, on_probation = Merger(forms), cache(probation.Gate().holds_all)
    for call, refusal, turns in zip_longest(calls, refusals, packed):
        if refusal or call.id in erased:
            outcomes.append(refusal or _erased(call.id))
            continue
        if call.id in arrivals:  # twice in one batch: store the first, then compare
            _store(list(arrivals.values()), forms)
            arrivals.clear()
        form = revisions.form_of(call, stored[call.id], forms) if call.id in stored else forms.for_call(call)
        arrival = _Arrival.of(call, form, turns)
        if call.id in stored:
            outcomes.append(_compare(stored[call.id], arrival, merger, fair and not call.simulated))
            continue
        if not call.simulated:  # it says nothing of real calls, in a certificate or in an audit
            unlike = on_probation(arrival.turns.profile.tagged_as(call))
            _draw(arrival, fair=fair, approving=approving, unlike=unlike, audit_rate=installation.audit_rate)
        arrivals[call.id], stored[call.id] = arrival, arrival.row
        undefined = _undefined(call.fields, form)
        outcomes.append(
            Outcome(call.id, Result.CREATED, arrival.row, undefined=undefined, misfits=arrival.misfits)
        )
    _store(list(arrivals.values()), forms)
    merger.write()
    _request_scoring(outcomes)
    return outcomes


@transaction.atomic
def calls_amend(
    amendments: Sequence[tuple[str, Mapping[str, FieldValue]]], sheets: Sequence[EngineCall] = ()
) -> list[Outcome]:
    """Add gold values or missing fields to stored calls, given as (call id, fields). One outcome each.

    `sheets` holds, for each, all that its rows say of the call, such as a client or a higher revision.
    """
    forms = Installation.load().forms()
    given = list(zip_longest(amendments, sheets))
    refusals = [_refuse_unstorable(id, fields, sheet) for (id, fields), sheet in given]
    stored, erased = _look_up(
        id for (id, _), refusal in zip(amendments, refusals, strict=True) if not refusal
    )
    outcomes, merger = [], Merger(forms)
    for ((id, fields), sheet), refusal in zip(given, refusals, strict=True):
        if refusal or id in erased:
            outcomes.append(refusal or _erased(id))
        elif id in stored:
            outcomes.append(_amend(stored[id], fields, sheet, merger))
        else:
            outcomes.append(Outcome(id, Result.UNKNOWN, problem="no call has this id"))
    merger.write()
    _request_scoring(outcomes)
    return outcomes


@dataclass(frozen=True)
class _Arrival:
    call: EngineCall  # it may lack its turns
    form: Form
    row: Call
    turns: PackedTurns
    fields: Mapping[str, FieldValue]
    misfits: tuple[str, ...]

    @classmethod
    def of(cls, call: EngineCall, form: Form, packed: PackedTurns | None = None) -> "_Arrival":
        turns = packed or PackedTurns.of(call)
        times = [time and time.timestamp() for time in (call.started_at, call.due_at)]
        head = json.dumps([call.metadata, call.priority, times], sort_keys=True)
        row = Call(
            external_id=call.id,
            form_id=form.name,
            content_hash=hashlib.sha256((head + turns.content).encode()).hexdigest(),
            talk=turns.talk,
            **revisions.details_of(call),
            audio_url=call.audio if call.audio and "://" in call.audio else "",
            bare=not call.fields,
        )
        return cls(call, form, row, turns, *golds_normalize(call.fields, form))

    @property
    def whole(self) -> EngineCall:
        return self.call if self.call.turns else self.turns.put_back(self.call)


def _draw(arrival: _Arrival, *, fair: bool, approving: bool, unlike: bool, audit_rate: float) -> None:
    """Decide, before any score exists, whether the call may certify a model and must meet a person."""
    row = arrival.row
    if fair:
        row.fairness, row.audit = Fairness.IMPORTED, True
    elif any(field.reviewed for field in arrival.fields.values()):
        # Nobody has said how its gold values were picked, so it cannot certify. Its others are audited.
        row.audit = LOTTERY.random() < audit_rate
    elif LOTTERY.random() < audit_rate:
        row.fairness, row.audit = Fairness.LOTTERY, True
    elif not approving:
        row.fairness = Fairness.NO_APPROVALS
    elif unlike:
        row.fairness, row.audit = Fairness.PROBATION, True


def _store(arrivals: Sequence[_Arrival], forms: Forms) -> None:
    for arrival in arrivals:
        form = forms.named(arrival.row.form_id)
        to_score = any(form.place(name) and not field.reviewed for name, field in arrival.fields.items())
        arrival.row.scan = Scan.NEW if to_score or arrival.row.bare else Scan.DONE
    due_times.due_times_set([arrival.row for arrival in arrivals])
    insert_rows([arrival.row for arrival in arrivals])
    insert_rows([Transcript(call_id=one.row.pk, content=one.turns.content) for one in arrivals], binary=True)
    items: list[Item] = [
        item_new(arrival.row, name, field, forms.named(arrival.row.form_id))
        for arrival in arrivals
        for name, field in arrival.fields.items()
    ]
    insert_rows(items)
    recordings.copies_request(arrival.row for arrival in arrivals)
    hearings.recordings_expect([one.row.pk for one in arrivals if one.call.audio and one.row.scan])


def _amend(row: Call, fields: Mapping[str, FieldValue], sheet: EngineCall | None, merger: Merger) -> Outcome:
    if sheet and sheet.revision > row.revision:
        merger.write()
        whole = revisions.laid_over(sheet, revisions.as_stored(row))
        return _compare(
            row, _Arrival.of(whole, revisions.form_of(whole, row, merger.forms)), merger, fair=False
        )
    if sheet and revisions.is_outdated(sheet, row):
        return Outcome(row.external_id, Result.UNCHANGED, row)
    return _merge(row, *golds_normalize(fields, merger.forms.named(row.form_id)), merger, sheet)


def _compare(row: Call, arrival: _Arrival, merger: Merger, fair: bool) -> Outcome:
    call, id = arrival.call, row.external_id
    try:
        if call.revision < row.revision:
            revisions.earlier_check(row, arrival.whole, arrival.form)
            return Outcome(id, Result.UNCHANGED, row)
        if call.revision > row.revision:
            merger.write()
            revisions.call_revise(row, arrival.whole, arrival.fields, arrival.form, arrival.row.content_hash)
            undefined = _undefined(call.fields, arrival.form)
            outcome = Outcome(id, Result.REVISED, row, undefined=undefined, misfits=arrival.misfits)
        elif row.content_hash == arrival.row.content_hash:
            outcome = _merge(row, arrival.fields, arrival.misfits, merger)
        else:
            revisions.content_check(arrival.whole, revisions.as_stored(row))
            outcome = _merge(row, arrival.fields, arrival.misfits, merger, call)
    except Conflict as conflict:
        return Outcome(id, Result.CONFLICT, problem=str(conflict))
    late: dict[str, object] = {}
    if fair and not row.fairness:
        late |= {"fairness": Fairness.IMPORTED, "audit": True}
    if arrival.row.audio_url not in ("", row.audio_url) and not row.recording:
        late["audio_url"] = arrival.row.audio_url
    if outcome.problem or not late:
        return outcome
    Call.objects.filter(pk=row.pk).update(**late)
    vars(row).update(late)
    recordings.copies_request([row] if "audio_url" in late else [])
    return outcome if outcome.is_change else replace(outcome, result=Result.UPDATED)


def _merge(
    row: Call,
    fields: Mapping[str, FieldValue],
    misfits: tuple[str, ...],
    merger: Merger,
    details: EngineCall | None = None,
) -> Outcome:
    try:
        changed = merger.merge(row, fields)
    except Conflict as conflict:
        return Outcome(row.external_id, Result.CONFLICT, problem=str(conflict))
    if details and revisions.fills_blanks(details, row):
        merger.write()
        revisions.blanks_fill(row, details, merger.forms)
        changed = True
    result = Result.UPDATED if changed else Result.UNCHANGED
    undefined = _undefined(fields, merger.forms.named(row.form_id))
    return Outcome(row.external_id, result, row, undefined=undefined, misfits=misfits)


def _look_up(ids: Iterable[str]) -> tuple[dict[str, Call], set[str]]:
    """Lock these ids against other importers; find which are stored and which were erased."""
    wanted = set(ids)
    keys = sorted({zlib.crc32(id.encode()) % CALL_ID_KEYS for id in wanted})
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT pg_advisory_xact_lock(%s, key) FROM unnest(%s::int[]) key", [CALL_ID_LOCKS, keys]
        )
    stored = Call.objects.filter(external_id__in=wanted).prefetch_related("items").lock()
    return {row.external_id: row for row in stored}, ErasedCall.among(wanted)


def _refuse_unstorable(
    id: str, fields: Mapping[str, FieldValue], call: EngineCall | None = None
) -> Outcome | None:
    """Postgres would refuse the whole batch over one such call."""
    places = {"id": id, "a field's name": "".join(fields)}
    places |= {
        f"fields.{name}": f"{field.value}{field.gold}{field.expected}" for name, field in fields.items()
    }
    if call:
        places["audio"] = call.audio or ""
        for name in ("payer", "client"):
            if len(call.tag(name)) > MAX_ID_CHARS:
                problem = f"metadata.{name}: longer than {MAX_ID_CHARS} characters"
                return Outcome(id, Result.INVALID, problem=problem)
    place = next((place for place, text in places.items() if "\0" in text), None)
    return Outcome(id, Result.INVALID, problem=f"{place}: holds a NUL character") if place else None


def _erased(id: str) -> Outcome:
    return Outcome(id, Result.ERASED, problem="a call with this id was erased, and may not be stored again")


def _undefined(fields: Iterable[str], form: Form) -> tuple[str, ...]:
    return tuple(name for name in fields if not form.place(name))


def _request_scoring(outcomes: Sequence[Outcome]) -> None:
    changed = (outcome.call for outcome in outcomes if outcome.is_change)
    claims.scoring_request(sum(1 for row in changed if row and row.scan))
