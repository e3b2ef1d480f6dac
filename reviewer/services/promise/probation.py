"""Calls unlike those that certified the model go to people, until their audits prove the target."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Count, Min, Q
from django.utils import timezone

from autoreview.schema.profiles import Profile, Promise
from reviewer import engine
from reviewer.models import Access, Item, ModelVersion, Probation
from reviewer.models.items import GOLD_SOURCES
from reviewer.services.access import access_log
from reviewer.services.promise.audits import MISSED

_REVIEWED = Q(source__in=GOLD_SOURCES)


class Gate:
    """What is on probation under the active model, as read once for a batch."""

    def __init__(self) -> None:
        self.version = version = ModelVersion.current() or ModelVersion()
        self.certificate = None if version.outdated else version.certificate
        self.targets = version.promises if self.certificate else {}
        self._era = {"policy": version.policy, "after_pause": version.after_pause}
        self._rows = {
            (row.profile, row.promise): row
            for row in (Probation.objects.filter(**self._era).order_by("pk") if self.targets else ())
            if row.target == self.targets.get(row.promise)
        }

    def reason(self, profile: Profile, promise: Promise) -> str:
        """Why such values may not be approved yet. Empty if they may."""
        row = self._rows.get((profile, promise))
        if not self.certificate or (row and row.passed_at) or self.certificate.proves(profile, promise):
            return ""
        # A later certificate may cover them with no margin, but retrying until one does would prove nothing.
        return self.certificate.unlike(profile, promise) or ("too few to prove the target" if row else "")

    def holds_any(self, profile: Profile) -> bool:
        return any(self.reason(profile, promise) for promise in self.targets)

    def holds_all(self, profile: Profile) -> bool:
        return bool(self.targets) and all(self.reason(profile, promise) for promise in self.targets)

    def probation_for(self, item: Item, profile: Profile) -> Probation | None:
        """The one that holds back an item which the model approves. The first such item begins it."""
        is_null = item.live_value is None and item.correction is None
        promise, target = self.version.promise_for(item.field_id, is_null)
        if not self.reason(profile, promise):
            return None
        if (profile, promise) not in self._rows:
            self._rows[profile, promise], _ = Probation.objects.get_or_create(
                profile_json=profile.model_dump(),
                **promise._asdict(),
                target=target,
                defaults=None,
                **self._era,
            )
        return self._rows[profile, promise]

    def running(self) -> list[Probation]:
        return [row for key, row in self._rows.items() if self.reason(*key)]


@dataclass(frozen=True)
class Standing:
    probation: Probation
    reason: str
    values: str  # what its promise is for, in words
    tally: engine.Audit
    progress: engine.Progress

    @property
    def reviewed(self) -> int:
        return self.tally.right + self.tally.wrong

    @property
    def is_failing(self) -> bool:
        """Whether the audits already show that the target is missed."""
        return engine.interval(self.tally.right, self.reviewed)[1] < self.probation.target


def standings() -> list[Standing]:
    """How far each running probation has got, oldest first."""
    gate = Gate()
    running = gate.running()
    audits = _audits(running)
    return [
        Standing(
            row,
            gate.reason(row.profile, row.promise),
            row.promise.describe(gate.version.label),
            engine.Audit(*map(sum, zip(engine.Audit(0, 0), *audits[row.pk], strict=True))),
            engine.probation_progress(audits[row.pk], row.target),
        )
        for row in running
    ]


def probations_check() -> None:
    """End those whose audits have proved the target. Values that are waiting stay with people."""
    for standing in standings():
        row = standing.probation
        if standing.progress.proven:
            Probation.objects.filter(pk=row.pk).update(passed_at=timezone.now())
            detail = f"{row} passed, with {standing.tally.wrong:,} wrong among {standing.reviewed:,} values"
            access_log(Access.Kind.CHANGE, via="automatic", detail=detail)


def _audits(probations: Collection[Probation]) -> dict[int, list[engine.Audit]]:
    """For each, its calls in order of arrival. Of those with the same talk, only the first counts."""
    rows = (
        Item.objects.defined()
        .filter(probation__in=probations, model_approved=True)
        .values_list("probation", "call_id")
        .annotate(
            talk=Min("call__talk"),
            right=Count("pk", filter=_REVIEWED & ~MISSED),
            wrong=Count("pk", filter=_REVIEWED & MISSED),
            waiting=Count("pk", filter=~_REVIEWED),
        )
        .order_by("call_id")
    )
    calls: dict[int, dict[str | int, engine.Audit]] = defaultdict(dict)
    for probation, call, talk, *counts in rows:
        calls[probation].setdefault(talk or call, engine.Audit(*counts))
    return {row.pk: list(calls[row.pk].values()) for row in probations}
