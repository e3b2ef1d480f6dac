"""What a speech model made of a call's recording."""

from dataclasses import dataclass, field

from autoreview.schema.calls import Call

Texts = list[tuple[str, float]]  # likeliest first, each with its log chance beside the first's


@dataclass(frozen=True)
class Hearings:
    listener: str = ""  # the speech model's name
    turns: dict[int, Texts] = field(default_factory=dict)  # by index; only some answers are heard
    seconds: float = 0.0  # of speech


class HeardCall(Call):
    """No sender can give one: only our own listening is evidence."""

    hearings: Hearings

    @staticmethod
    def of(call: Call, hearings: Hearings) -> "HeardCall":
        return HeardCall.model_construct(call.model_fields_set, **{**dict(call), "hearings": hearings})


def hearings_of(call: Call) -> Hearings:
    return call.hearings if isinstance(call, HeardCall) else Hearings()


def listening_outcome(listener: str) -> str:
    """For the person who asked that a model listen. `listener` is the one that training settled on."""
    if listener:
        return f"It listens with {listener}, and is certified for calls with and without a recording."
    return "It does not listen: too few of the fair values have a recording and times."
