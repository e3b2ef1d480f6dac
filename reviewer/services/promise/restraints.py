"""What holds approval back outlives a restore: the backup's model is the very one that it may be about."""

from dataclasses import dataclass

from reviewer.models import Mode, ModelVersion, Pause, Switch, User
from reviewer.services.promise import approval


@dataclass(frozen=True)
class Restraints:
    pause: Pause | None
    switches: list[Switch]


def restraints_read() -> Restraints:
    """The last pause is among them even if it is lifted, since the model that lifted it is about to go."""
    pause = Pause.objects.select_related("model").order_by("-pk").first()
    return Restraints(pause, list(approval.switches().select_related("set_by")))


def restraints_reimpose(earlier: Restraints) -> Restraints:
    """Add those that the restored database lacks, and return them. None of its own is loosened."""
    pause = earlier.pause
    if not pause or Pause.objects.filter(created_at=pause.created_at).exists():
        pause = None
    else:  # ids are those of the database that has gone, so the model is told by its time
        same = pause.model and ModelVersion.objects.filter(requested_at=pause.model.requested_at).first()
        pause.pk, pause.model, pause.last_call_pk = None, same, approval.last_call_pk()
        pause.save()
    restored = {(switch.scope, switch.key): switch.mode for switch in approval.switches()}
    strictness = Mode.values.index
    switches = [
        approval.switch_set(switch.scope, switch.key, switch.mode, user=_namesake(switch.set_by))
        for switch in earlier.switches
        if strictness(switch.mode) > strictness(restored.get((switch.scope, switch.key), Mode.ON))
    ]
    return Restraints(pause, switches)


def _namesake(user: User | None) -> User | None:
    return User.objects.filter(username=user.username).first() if user else None
