"""Checks the models' promises against what people found, and pauses approval when one is broken."""

from collections import Counter, defaultdict
from datetime import datetime
from typing import NamedTuple

from django.db.models import Case, Count, Exists, F, OuterRef, Q, QuerySet, Value, When
from django.db.models.lookups import Exact

from autoreview.schema.profiles import Promise
from reviewer import engine
from reviewer.models import (
    Decision,
    Fairness,
    Item,
    Mode,
    ModelVersion,
    Pause,
    Source,
    Status,
    Switch,
    SwitchScope,
    User,
)
from reviewer.models.items import GOLD_SOURCES, search_key
from reviewer.services.promise import approval

_ONCE_AUTO_APPROVED = Exists(Decision.objects.filter(item=OuterRef("pk"), source=Source.MODEL))
_JUDGED = Q(model_approved=True, source__in=GOLD_SOURCES, probation=None)
# Values that a model approved and a person then judged, and that were bound for a person whatever their
# scores. A correction made after an auto-approval does not count: only errors would be reported that way.
# Nor does a value on probation, of which nothing was promised.
AUDITED = _JUDGED & (Q(call__audit=True) | (Q(call__fairness=Fairness.NO_APPROVALS) & ~_ONCE_AUTO_APPROVED))
# Both speak of the value that was first scored, whatever a revision has made of it.
NULL = (Q(revised=False, live_value=None) | Q(revised=True, first_value=None)) & Q(correction=None)
_FIRST_IS_GOLD = (
    Q(first_value=F("value"), first_value__isnull=False, value__isnull=False)
    | Q(first_value=F("live_value"), first_value__isnull=False, status=Status.APPROVED)
    | Q(first_value=None, status=Status.NOT_GIVEN)
)
WRONG = (
    Q(revised=False, status__in=[Status.CORRECTED, Status.AUTO_CORRECTED])
    | Q(revised=False, status=Status.NOT_GIVEN, live_value__isnull=False)
    | (Q(revised=True, source__in=GOLD_SOURCES) & ~_FIRST_IS_GOLD)
)
CORRECTS = Q(correction__isnull=False)
# `WRONG` is the bot's error. This is the model's, whether it approved the live value or put its own forward.
MISSED = (~CORRECTS & WRONG) | (
    CORRECTS & (Q(value=None) | ~Q(Exact(search_key("value"), search_key("correction"))))
)
_ORDINARY = Promise("", False)


class _Audit(NamedTuple):
    """What one model approved in one call, under one promise."""

    model: int
    target: float
    errors: int
    total: int


def audits_check() -> None:
    """Run the sequential test on each promise. It spans every model since the last pause.

    A test that began afresh with each retrain would never hear of the audits that were still waiting,
    and under frequent retrains would never gather enough.
    """
    if approval.current_pause():
        return
    pause = approval.last_pause()
    certified = ModelVersion.objects.filter(certified=True, after_pause=pause.pk if pause else 0)
    versions = {version.pk: version for version in certified}
    promises = {promise for version in versions.values() for promise in version.promises}
    audited = Item.objects.filter(AUDITED, model__in=versions)
    tests = list(_audits(audited.exclude(CORRECTS), versions, promises).items())
    # Corrections answer to the ordinary promise together with the approvals, which must also keep it alone.
    if corrects := any(one.certificate and one.certificate.corrections for one in versions.values()):
        tests.append((_ORDINARY, _audits(audited, versions, promises)[_ORDINARY]))
    for promise, audits in tests:
        shares = [engine.Share(audit.errors, audit.total) for audit in audits]
        if engine.promise_broken(shares, [audit.target for audit in audits], len(promises) + corrects):
            approval.approval_pause(_pause_for(promise, audits))
            return


def _audits(
    items: QuerySet[Item], versions: dict[int, ModelVersion], promises: set[Promise]
) -> dict[Promise, list[_Audit]]:
    """In order of arrival."""
    critical = {promise.field for promise in promises}
    rows = (
        _in_force(items)
        .annotate(
            own=Case(When(field_id__in=critical, then="field_id"), default=Value("")),
            null=NULL,
        )
        .values_list("call_id", "model_id", "own", "null")
        .annotate(errors=Count("pk", filter=MISSED), total=Count("pk"))
        .order_by("call_id", "model_id")
    )
    audits = defaultdict(list)
    for _, model, field, null, errors, total in rows:
        promise, target = versions[model].promise_for(field, null)
        audits[promise].append(_Audit(model, target, errors, total))
    return audits


def _pause_for(promise: Promise, audits: list[_Audit]) -> Pause:
    """It names the model that fell furthest short."""
    excess = Counter[int]()
    for audit in audits:
        excess[audit.model] += audit.errors - (1 - audit.target) * audit.total  # type: ignore[assignment]
    ((worst, _),) = excess.most_common(1)
    own = [audit for audit in audits if audit.model == worst]
    return Pause(
        model_id=worst,
        field=promise.field,
        nulls=promise.nulls,
        target=own[0].target,
        audited=sum(audit.total for audit in own),
        errors=sum(audit.errors for audit in own),
    )


def _in_force(items: QuerySet[Item]) -> QuerySet[Item]:
    """Leave out a field, payer or client that is switched to review: its errors reach nobody.

    Once it is switched on again, its earlier audits count against the active model alone.
    """
    narrow = Switch.objects.exclude(scope=SwitchScope.ALL).exclude(mode=Mode.ON)
    latest = {(switch.scope, switch.key): switch for switch in narrow.order_by("pk")}
    for switch in latest.values():
        held = Q(**{SwitchScope(switch.scope).column: switch.key})
        if switch.ended_at:
            held &= Q(call_id__lte=switch.last_call_pk, model__active=False)
        items = items.exclude(held)
    return items


def shadowed() -> Q:
    """Values that a model would have approved, and that a person judged under a narrow switch to shadow."""
    held = Q(pk__in=[])
    for switch in Switch.objects.filter(mode=Mode.SHADOW).exclude(scope=SwitchScope.ALL):
        spell = Q(**{SwitchScope(switch.scope).column: switch.key}, decided_at__gte=switch.set_at)
        held |= spell & Q(call_id__lte=switch.last_call_pk) if switch.ended_at else spell
    return _JUDGED & held & ~Q(_ONCE_AUTO_APPROVED)


def approved_since(since: datetime, user: User, **columns: str) -> QuerySet[Item]:
    """The model's approvals, nulls too, that `user` may send back. `columns` narrows them."""
    narrowed = {SwitchScope(name).column: value for name, value in columns.items() if value}
    return Item.objects.visible_to(user).filter(source=Source.MODEL, decided_at__gte=since, **narrowed)
