"""Checks the active model's promise against what people found, and pauses approval when it is broken."""

from collections import defaultdict
from datetime import datetime

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from autoreview.schema.forms import Form
from reviewer import engine
from reviewer.models import Decision, Fairness, Item, ModelVersion, Pause, Source, Status, SwitchScope, User
from reviewer.models.items import GOLD_SOURCES
from reviewer.services.promise import approval

_ONCE_AUTO_APPROVED = Exists(Decision.objects.filter(item=OuterRef("pk"), version=1, source=Source.MODEL))
# Values that a model approved and a person then judged, and that were bound for a person whatever their
# scores. A correction made after an auto-approval does not count: only errors would be reported that way.
AUDITED = Q(model_approved=True, source__in=GOLD_SOURCES) & (
    Q(call__audit=True) | (Q(call__fairness=Fairness.NO_APPROVALS) & ~_ONCE_AUTO_APPROVED)
)
WRONG = Q(status=Status.CORRECTED) | Q(status=Status.NOT_GIVEN, live_value__isnull=False)


def audits_check() -> None:
    """Run the sequential test on each promise of the active model: one shared, and one a critical field."""
    version = ModelVersion.current()
    certificate = version and version.certificate
    if not version or not certificate or not certificate.certified or approval.current_pause():
        return
    form = Form.model_validate(version.form_json)
    critical = [name for name in certificate.fields if form.fields[name].critical]
    audited = _in_force(Item.objects.filter(AUDITED, model=version))
    promises = {"": (certificate.target, audited.exclude(field__in=critical))}
    promises |= {name: (certificate.fields[name].target, audited.filter(field=name)) for name in critical}
    for field, (target, items) in promises.items():
        by_call = items.values("call_id").order_by("call_id")
        rows = by_call.annotate(errors=Count("pk", filter=WRONG), total=Count("pk"))
        calls = [engine.Share(*row) for row in rows.values_list("errors", "total")]
        if engine.promise_broken(calls, target, len(promises)):
            errors, total = map(sum, zip(*calls, strict=True))
            approval.approval_pause(
                Pause(model=version, field=field, target=target, audited=total, errors=errors)
            )
            return


def _in_force(items: QuerySet[Item]) -> QuerySet[Item]:
    """Leave out a field, payer or client that is switched to review: its errors reach nobody."""
    keys = defaultdict(list)
    for switch in approval.switches().exclude(scope=SwitchScope.ALL):
        keys[switch.scope].append(switch.key)
    for scope in keys:
        items = items.exclude(**{f"{scope}__in": keys[scope]})
    return items


def approved_since(since: datetime, user: User, **columns: str) -> QuerySet[Item]:
    """The auto-approved values that `user` may send back; `columns` narrows by field, payer or client."""
    narrowed = {name: value for name, value in columns.items() if value}
    return Item.objects.visible_to(user).filter(
        status=Status.AUTO_APPROVED, decided_at__gte=since, **narrowed
    )
