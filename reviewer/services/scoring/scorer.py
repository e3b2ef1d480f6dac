"""Running the active model over the calls that await it. Postgres, not the queue, knows which those are."""

import gc
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from functools import cache, lru_cache
from typing import TypeVar

from django.db import transaction
from django.db.models import Exists, OuterRef

from autoreview.schema.calls import Call as EngineCall
from autoreview.schema.forms import Forms
from autoreview.schema.profiles import Profile
from autoreview.schema.verdicts import Verdict
from reviewer import engine
from reviewer.models import (
    OPEN,
    Call,
    Fairness,
    Installation,
    Item,
    Mode,
    ModelFile,
    ModelVersion,
    Reason,
    Scan,
    Source,
    Status,
    StoredVerdict,
)
from reviewer.models.bulk import insert_rows, update_rows
from reviewer.services.decisions import Change, items_change
from reviewer.services.promise import approval, probation
from reviewer.services.scoring import claims, findings, hearings, inputs, language, recollections
from reviewer.services.scoring.recollections import Verdicts

CASCADE_CLAIM = timedelta(minutes=9)  # language models take longer; the job's own time-out is ten minutes
LLM_PATIENCE = timedelta(minutes=5)  # for a batch; fields that the LLM has not reached by then go to review
MAX_ATTEMPTS = 5  # a crash counts against the calls that were being scored, whatever its cause
# The only fields that a model may approve. One whose lease has run out may still be on a reviewer's screen.
UNJUDGED = {"certified": False, "touched": False, "leased_to_id": None}
SCORED_FIELDS = (
    "status",
    "model",
    "certified",
    "model_approved",
    "correction",
    "probation",
    "probability",
    "asked",
    "suggestion",
    "proposal",
    "touched",
)

logger = logging.getLogger(__name__)
Found = TypeVar("Found")
Opener = Callable[[Call], EngineCall]
Profiles = dict[str, Profile]  # by call id


@transaction.atomic
def calls_rescan() -> int:
    """Have every call with an open field scored again. Scores being computed right now are discarded."""
    items = Item.objects.filter(call=OuterRef("pk"))
    fieldless = Call.objects.filter(~Exists(items), bare=True)
    count = claims.calls_score_again(Call.objects.all()) + claims.calls_mark_due(fieldless)
    if approval.is_approving():
        # These were fair because a person would see all their fields, which no longer holds. They leave the
        # sample together, before any score is known; kept, their approved fields would count as errors.
        exposed = Exists(items.filter(status__in=OPEN, **UNJUDGED))
        claims.calls_unscored().filter(exposed, fairness=Fairness.NO_APPROVALS).update(fairness="")
    return count


def score_batch(allow: Callable[[timedelta], object] = lambda term: None) -> int:
    """Score the next batch of calls; returns how many there were. `allow` is told how long that may take."""
    version = _active_version()
    model = _model(version)  # first, so that dying while it loads counts against no call
    with claims.batch_claimed() as claim, _collection_deferred():
        if calls := claim.calls:
            allow(claims.TERM)
            llm = None
            if model and model.cascade and model.cascade.is_used:
                claim.extend(CASCADE_CLAIM)
                allow(CASCADE_CLAIM)
                llm = language.llm_for_scoring(LLM_PATIENCE)
            forms = Installation.load().forms()
            _store(claim, *_judge(calls, model, forms, llm), version, forms)
    return len(calls)


def score_all() -> None:
    """Do the workers' job in this process."""
    while score_batch():
        pass


@contextmanager
def _collection_deferred() -> Iterator[None]:
    """Searching a batch's objects for cycles took a quarter of its time, and its end frees them all."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _judge(
    calls: Sequence[Call], model: "engine.Model | None", forms: Forms, llm: "engine.Client | None"
) -> tuple[Verdicts, Profiles]:
    _add_asked_fields([call for call in calls if call.bare], forms)
    calls = _not_given_up(calls)
    fields = inputs.fields_to_score(calls, forms)
    readable = [call for call in calls if fields[call.pk]]
    heard = hearings.hearings_stored(call.pk for call in readable if call.recording)
    opened = cache(lambda call: hearings.as_heard(call.for_engine(fields[call.pk]), heard.get(call.pk)))
    verdicts = _check(readable, opened, model, forms, llm)
    language.outages_record(verdicts.values())
    judged = {name for name, _ in verdicts}
    profiles = {call.external_id: Profile.of(opened(call)) for call in readable if call.external_id in judged}
    return verdicts | _shaded(readable, opened, verdicts, profiles, model), profiles


def _active_version() -> int | None:
    return ModelVersion.objects.filter(active=True).values_list("pk", flat=True).first()


@lru_cache(maxsize=1)
def _model(version: int | None) -> "engine.Model | None":
    """The worker keeps its model loaded. One that cannot be opened approves nothing."""
    if version is None:
        return None
    content = ModelFile.objects.values_list("content", flat=True).get(pk=version)
    try:
        return engine.open_model(content)
    except ValueError:
        logger.exception("Model %s cannot be opened, so every field goes to review", version)
        return None


def _check(
    calls: Sequence[Call],
    opened: Opener,
    model: "engine.Model | None",
    forms: Forms,
    llm: "engine.Client | None" = None,
) -> Verdicts:
    """Where there is no model, or it fails on a call, an untrained one still makes suggestions."""
    checker = model or engine.untrained_model(forms)
    found = _despite_crashes(lambda batch: checker.check([*map(opened, batch)], forms, llm), calls)
    verdicts = {(verdict.call, verdict.field): verdict for verdict in found}
    checked = {verdict.call for verdict in found}
    failed = [call for call in calls if call.external_id not in checked]
    return verdicts | _check(failed, opened, None, forms) if model and failed else verdicts


def _shaded(
    calls: Sequence[Call],
    opened: Opener,
    verdicts: Verdicts,
    profiles: Profiles,
    model: "engine.Model | None",
) -> Verdicts:
    """Doubts about words, for every field that may meet a person: shading must not betray an audit."""
    answered = [verdict for verdict in verdicts.values() if verdict.attempts]
    if not (model and answered):
        return {}
    all_may = approval.switches().exists() or approval.current_pause()
    audits = {call.external_id for call in calls if call.audit}
    on_probation = cache(probation.Gate().holds_any)
    audits |= {name for name, profile in profiles.items() if on_probation(profile)}
    bound = [v for v in answered if all_may or v.decision != "approve" or v.call in audits]

    def shade(batch: Sequence[Call]) -> list[Verdict]:
        given = {call.external_id: call for call in batch}
        ours = [verdict for verdict in bound if verdict.call in given]
        return model.shade([opened(given[name]) for name in {verdict.call for verdict in ours}], ours)

    return {(verdict.call, verdict.field): verdict for verdict in _despite_crashes(shade, calls)}


def _despite_crashes(read: Callable[[Sequence[Call]], list[Found]], calls: Sequence[Call]) -> list[Found]:
    """If `read` raises, it gets the calls one by one, and those that make it raise are left out."""
    try:
        return read(calls) if calls else []
    except Exception:
        if len(calls) == 1:
            logger.exception("Scoring failed on call %s, which goes to review", calls[0].pk)
            return []
    return [found for call in calls for found in _despite_crashes(read, [call])]


def _not_given_up(calls: Sequence[Call]) -> list[Call]:
    return [call for call in calls if call.attempts <= MAX_ATTEMPTS]


def _add_asked_fields(calls: Sequence[Call], forms: Forms) -> None:
    """A call that cannot be searched gets every field, or no person would ever see it."""

    def find(batch: Sequence[Call]) -> list[tuple[int, list[str]]]:
        return [
            (call.pk, engine.asked_fields(call.for_engine({}), forms.named(call.form_id))) for call in batch
        ]

    if not calls:
        return
    asked = {call.pk: list(forms.named(call.form_id).fields) for call in calls} | dict(
        _despite_crashes(find, _not_given_up(calls))
    )
    with transaction.atomic():
        locked = Call.objects.filter(pk__in=asked).lock()
        present = set(Item.objects.filter(call__in=locked).values_list("call_id", "field"))
        missing = []
        for call in locked:
            form = forms.named(call.form_id)
            names = [form.value_name(field, row=0) for field in asked[call.pk] if not form.is_key(field)]
            missing += [
                Item.of(call, name, form, live_given=False)
                for name in names
                if (call.pk, name) not in present
            ]
        insert_rows(missing)


@transaction.atomic
def _store(
    claim: claims.Claim, verdicts: Verdicts, profiles: Profiles, version: int | None, forms: Forms
) -> None:
    calls = claim.still_held()
    locked = {call.pk: call for call in calls.only("external_id", "audit", "talk").lock()}
    if version != _active_version():
        calls.update(attempts=0, scoring_until=None)
        return
    verdicts = recollections.verdicts_trace(locked.values(), verdicts)
    # Locked too, or a reviewer could be handed one between this reading and its approval.
    items = list(Item.objects.filter(call_id__in=locked).select_for_update(no_key=True).order_by("pk"))
    ids = {pk: call.external_id for pk, call in locked.items()}
    items += findings.items_add_missed(items, ids, verdicts, forms)
    findings.items_reopen_inconsistent(items, ids, verdicts)
    overruled = {(item.call_id, item.field) for item in items if _is_overruled(item)}
    open_items = [item for item in items if item.status in OPEN]
    may_approve, gate = approval.approval_rule(), probation.Gate()
    ears = hearings.Ears(
        gate.version, [call for call in claim.calls if call.pk in locked], open_items, verdicts
    )
    labelled = {(item.call_id, item.field) for item in items if item.is_labelled}
    approved, by_rule, evidence, unread = [], [], [], set()
    for item in open_items:
        call = locked[item.call_id]
        verdict = verdicts.get((call.external_id, item.field))
        form = forms.named(item.form_id)
        place = form.place(item.field)
        if place and form.is_key(place.field) and not (item.added or item.escalated_at):
            by_rule.append(findings.key_settled(item))
            continue
        if place and not (verdict or item.added):
            unread.add(item.call_id)
        may_skip_review, is_held = _is_unjudged(item) and not call.audit, False
        if verdict:
            verdict, is_held = ears.restrict(item, may_approve.restrict(item, verdict))
            is_first = not (item.certified or item.revised)
            _note(item, verdict, version)
            if is_first and item.model_approved:
                _check_probation(item, call, profiles[call.external_id], gate)
            evidence.append(StoredVerdict(item=item, content=StoredVerdict.encode(verdict)))
            in_doubt = overruled if item.correction is None else labelled
            may_skip_review &= in_doubt.isdisjoint((call.pk, name) for name in verdict.derives_from)
        if verdict and may_skip_review and item.model_approved and may_approve(item):
            approved.append(_as_the_model_says(item))
        elif verdict and place and form.fields[place.field].optional and _needs_no_answer(item, verdict):
            by_rule.append(Change(item, Status.NOT_GIVEN, reason=Reason.NOT_ASKED))
        elif not (is_held and item.status == Status.PENDING):
            item.status = Status.NEEDS_REVIEW if place else Status.UNDEFINED
            item.touched |= may_approve.mode(item) == Mode.OFF  # or a rescan would take it for a new one

    update_rows(open_items, SCORED_FIELDS)
    StoredVerdict.objects.filter(pk__in=[row.pk for row in evidence]).delete()
    insert_rows(evidence)
    items_change(approved, source=Source.MODEL)
    items_change(by_rule, source=Source.RULE)
    crashed = unread - {row.item.call_id for row in evidence}
    done = {"scan": Scan.DONE, "attempts": 0, "scoring_until": None}
    if calls.filter(pk__in=crashed).update(**done, crashed=True):
        logger.warning("These calls could not be scored, and go to review: %s", sorted(crashed))
    calls.update(**done, crashed=False)


def _as_the_model_says(item: Item) -> Change:
    if item.correction is not None:
        return Change(item, Status.AUTO_CORRECTED, item.correction)
    return Change(
        item, Status.NOT_GIVEN if item.live_value is None else Status.AUTO_APPROVED, item.live_value
    )


def _is_unjudged(item: Item) -> bool:
    return all(getattr(item, name) == value for name, value in UNJUDGED.items())


def _note(item: Item, verdict: Verdict, version: int | None) -> None:
    item.suggestion = verdict.suggestions[0].value.replace("\0", "") if verdict.suggestions else None
    item.proposal = verdict.proposal and verdict.proposal.replace("\0", "")
    item.asked = bool(verdict.questions)
    if item.revised:
        item.probability = verdict.probability
    elif not item.certified:  # the first certified judgement stands
        item.model_id, item.certified = version, verdict.certified
        item.model_approved = verdict.decision != "flag" and not item.added
        item.correction = item.proposal if verdict.decision == "correct" and item.model_approved else None
        item.probability = verdict.probability


def _check_probation(item: Item, call: Call, profile: Profile, gate: probation.Gate) -> None:
    item.probation = gate.probation_for(item, profile)
    if item.probation and (model := _model(item.model_id)) and call.talk in model.trained_on:
        # To be right on talk that it has learned from proves nothing.
        item.model_approved, item.correction = False, None


def _is_overruled(item: Item) -> bool:
    return item.status == Status.CORRECTED or (
        item.status == Status.NOT_GIVEN and item.live_value is not None
    )


def _needs_no_answer(item: Item, verdict: Verdict) -> bool:
    absent = item.live_value is None and verdict.finds_nothing
    return absent and not (item.touched or item.added or item.expected)
