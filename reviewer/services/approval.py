"""Whether the model's approvals take effect: the operator's switches, and the pause."""

from dataclasses import dataclass, replace

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from reviewer import engine
from reviewer.models import Item, Mode, ModelVersion, Pause, Scope, Switch, User

APPROVAL_LOCK = (5, 0)


@dataclass(frozen=True)
class Rule:
    """The switches and the pause, as read once for a batch."""

    modes: dict[tuple[str, str], str]  # by scope and key
    paused: bool

    def mode(self, item: Item) -> str:
        places = [(Scope.ALL, ""), *((scope, getattr(item, scope)) for scope in Scope if scope != Scope.ALL)]
        return max((self.modes.get(place, Mode.ON) for place in places), key=Mode.values.index)

    def restrict(self, item: Item, verdict: engine.Verdict) -> engine.Verdict:
        """Where approval is off, the model decides nothing; its suggestions remain."""
        if self.mode(item) != Mode.OFF:
            return verdict
        return replace(verdict, decision="flag", certified=False, held_back="Approval is switched off")

    def __call__(self, item: Item) -> bool:
        """Whether an item that the model approved may skip review."""
        return not self.paused and self.mode(item) == Mode.ON


def approval_rule() -> Rule:
    """Call it in the transaction that approves: no switch or pause can then change until that ends."""
    _lock("pg_advisory_xact_lock_shared")
    modes = {(switch.scope, switch.key): switch.mode for switch in switches()}
    return Rule(modes, paused=current_pause() is not None)


def is_approving() -> bool:
    """False while every field goes to a person, which makes an arriving call a fair one."""
    return (
        ModelVersion.objects.filter(active=True, certified=True).exists()
        and not switches().filter(scope=Scope.ALL).exists()
        and not current_pause()
    )


def switches() -> QuerySet[Switch]:
    """Those that hold something back now."""
    return Switch.objects.filter(ended_at=None).exclude(mode=Mode.ON)


def last_pause() -> Pause | None:
    """Lifted or not, no call from before it may certify a model again."""
    return Pause.objects.order_by("-created_at").first()


def current_pause() -> Pause | None:
    """The last pause, unless the active model earned its certificate on later calls."""
    pause = last_pause()
    if not pause:
        return None
    lifted = ModelVersion.objects.filter(active=True, certified=True, started_at__gt=pause.created_at)
    return None if lifted.exists() else pause


@transaction.atomic
def switch_set(scope: str, key: str, mode: str, *, user: User | None = None) -> Switch:
    """From its return, nothing that it holds back is approved. Fields already waiting stay with people."""
    _lock("pg_advisory_xact_lock")
    standing = Switch.objects.filter(scope=scope, key=key, ended_at=None)
    if unchanged := standing.filter(mode=mode).first():
        return unchanged
    standing.update(ended_at=timezone.now())
    return Switch.objects.create(scope=scope, key=key, mode=mode, set_by=user)


@transaction.atomic
def approval_pause(pause: Pause) -> None:
    """Store `pause`, unless approval is paused already."""
    _lock("pg_advisory_xact_lock")
    if not current_pause():
        pause.created_at = timezone.now()
        pause.save()


def _lock(function: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s, %s)", APPROVAL_LOCK)
