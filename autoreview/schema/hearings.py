"""What a speech model made of a call's recording."""

from dataclasses import dataclass, field

from autoreview.schema.calls import Call
from autoreview.schema.certificates import Certificate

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


def listening_outcome(listener: str, certificate: Certificate | None) -> str:
    """For the person who asked that a model listen. `listener` is the one that training settled on."""
    if not listener:
        return "It does not listen: too few of the fair values have a recording and times."
    if not (certificate and certificate.certified):
        return f"It listens with {listener}, which for now only improves its suggestions."
    approving = [figures for figures in certificate.fields.values() if figures.threshold is not None]
    if all(figures.unheard_threshold > 1 for figures in approving):
        return f"It listens with {listener}. Calls without a recording are not certified, and go to review."
    return f"It listens with {listener}, and is certified for calls with and without a recording."
