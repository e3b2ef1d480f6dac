"""Whether the model's approvals take effect: the operator's switches, and the pause."""

from dataclasses import dataclass, replace

from django.db import connection, transaction
from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from autoreview.schema.certificates import POLICY
from autoreview.schema.verdicts import Verdict
from reviewer.models import Call, Installation, Item, Mode, ModelVersion, Pause, Switch, SwitchScope, User

APPROVAL_LOCK = (5, 0)


@dataclass(frozen=True)
class Rule:
    """The switches and the pause, as read once for a batch."""

    modes: dict[tuple[str, str], str]  # by scope and key
    paused: bool
    corrects: bool

    def mode(self, item: Item) -> str:
        if not self.modes:
            return Mode.ON
        places = [
            (SwitchScope.ALL, ""),
            *((scope, getattr(item, scope.column)) for scope in SwitchScope if scope != SwitchScope.ALL),
        ]
        return max((self.modes.get(place, Mode.ON) for place in places), key=Mode.values.index)

    def restrict(self, item: Item, verdict: Verdict) -> Verdict:
        """Where approval is off, the model decides nothing; its suggestions remain."""
        if verdict.decision == "correct" and not self.corrects:
            verdict = replace(verdict, decision="flag", held_back="Auto-correction is switched off")
        if self.mode(item) != Mode.OFF:
            return verdict
        return replace(verdict, decision="flag", certified=False, held_back="Approval is switched off")

    def __call__(self, item: Item) -> bool:
        """Whether an item that the model approved may skip review."""
        return not self.paused and not item.probation_id and self.mode(item) == Mode.ON


def approval_rule() -> Rule:
    """Call it in the transaction that approves: no switch or pause can then change until that ends."""
    _lock("pg_advisory_xact_lock_shared")
    modes = {(switch.scope, switch.key): switch.mode for switch in switches()}
    return Rule(modes, paused=current_pause() is not None, corrects=Installation.load().auto_correct)


def is_approving() -> bool:
    """False while every field goes to a person, which makes an arriving call a fair one."""
    return (
        ModelVersion.objects.filter(active=True, certified=True, policy=POLICY).exists()
        and not switches().filter(scope=SwitchScope.ALL).exists()
        and not current_pause()
    )


@dataclass(frozen=True)
class State:
    name: str
    tone: str  # a badge's CSS class
    detail: str


def describe_state() -> State:
    """What happens to the next call, taking the installation as a whole."""
    version, pause = ModelVersion.current(), current_pause()
    overall = switches().filter(scope=SwitchScope.ALL).values_list("mode", flat=True).first()
    if pause:
        return State("Paused", "error", f"{pause} Only a retrain, certified on later calls, lifts the pause.")
    if overall == Mode.OFF:
        return State("Off", "warning", "Every value goes to review, and the model only suggests.")
    if not version or not (certificate := version.certificate):
        return State("No model", "warning", "Every value goes to review until a model is certified.")
    if version.outdated:
        return State("Outdated", "warning", outdated_notice(version))
    if not version.certified:
        return State("Not certified", "warning", certificate.summary())
    if overall == Mode.SHADOW:
        return State("Shadow", "info", f"{version} records its decisions, but every value goes to review.")
    return State("On", "success", f"{version}: {certificate.summary()} {correction_notice(version)}".strip())


def correction_notice(version: ModelVersion | None) -> str:
    """Empty unless the setting of auto-correction and this model's certificate say different things."""
    corrections = certificate.corrections if version and (certificate := version.certificate) else None
    if Installation.load().auto_correct:
        return "Auto-correction begins once a retrain has certified it." if corrections is None else ""
    return "Auto-correction is switched off in the settings, so nothing is corrected." if corrections else ""


def outdated_notice(version: ModelVersion) -> str:
    return (
        f"{version} was trained by a version of Auto Review that read calls differently, so it only "
        "suggests. The app retrains by itself, and every value goes to review until that is done."
    )


def suspended_fields(version: ModelVersion | None = None) -> list[str]:
    """Those that a model, by default the active one, certified but whose definition has changed since."""
    version = version or ModelVersion.current()
    if not version or not (certificate := version.certificate):
        return []
    frozen = version.forms.by_name
    return [
        field_id
        for field_id, (form, field) in Installation.load().forms().fields.items()
        if any(
            figures[field_id].threshold is not None
            for figures in (certificate.fields, certificate.nulls)
            if field_id in figures
        )
        and not form.reads_like(frozen[form.name], field)
    ]


def switches() -> QuerySet[Switch]:
    """Those that hold something back now."""
    return Switch.objects.filter(ended_at=None).exclude(mode=Mode.ON)


def last_pause() -> Pause | None:
    """Lifted or not, no call from before it may certify a model again."""
    return Pause.objects.order_by("-pk").first()


def current_pause() -> Pause | None:
    """The last pause, until a model is certified on later calls.

    After that it stands again only while a certificate from before it is active, as after a rollback.
    """
    pause = last_pause()
    if not pause:
        return None
    certified = ModelVersion.objects.filter(Q(after_pause=pause.pk) | Q(active=True), certified=True)
    return None if set(certified.values_list("after_pause", flat=True)) == {pause.pk} else pause


@transaction.atomic
def switch_set(scope: str, key: str, mode: str, *, user: User | None = None) -> Switch:
    """From its return, nothing that it holds back is approved. Fields already waiting stay with people."""
    _lock("pg_advisory_xact_lock")
    standing = Switch.objects.filter(scope=scope, key=key, ended_at=None)
    if unchanged := standing.filter(mode=mode).first():
        return unchanged
    standing.update(ended_at=timezone.now(), last_call_pk=last_call_pk())
    return Switch.objects.create(scope=scope, key=key, mode=mode, set_by=user)


@transaction.atomic
def approval_pause(pause: Pause) -> None:
    """Store `pause`, unless approval is paused already."""
    _lock("pg_advisory_xact_lock")
    if not current_pause():
        pause.last_call_pk = last_call_pk()
        pause.save()


def last_call_pk() -> int:
    return Call.objects.aggregate(last=Max("pk", default=0))["last"]


def _lock(function: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s, %s)", APPROVAL_LOCK)
