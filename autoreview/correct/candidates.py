"""A value that a field may have, and how well it explains what was heard."""

from dataclasses import dataclass

NAN = float("nan")


@dataclass(slots=True)
class Candidate:
    audible: str
    likelihood: float  # log chance of what was heard, up to a constant of the field
    prior: float  # log chance by history, formats and common names
    blind: bool = True  # found without sight of the live value
    format: float = NAN  # log chance of its shape
    worst_attempt: float = NAN  # log likelihood of the attempt that fits it least
    spoken: float = NAN  # names: the share of `likelihood` that comes from the spoken form
    rarest_part: float = NAN  # names: log chance of the least common part
    familiar: float = NAN  # known values that share its least familiar part, or its opening letters
    confusable: float = NAN  # how often such characters turn out to be others; names: how odd its letters are
    other_format: float = NAN  # codes: log odds of the best other format, with any characters, over this code
    weakest_place: float = NAN  # live value: the smallest lead of one of its characters over the next best
    weakest_vote: float = NAN  # live value: the least evidence for one of its characters

    @property
    def score(self) -> float:
        return self.likelihood + self.prior
