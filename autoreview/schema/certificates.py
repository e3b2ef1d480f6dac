"""What a trained model may promise, and the counts behind it."""

from typing import Annotated

from pydantic import BaseModel, Field

from autoreview.schema.forms import Forms
from autoreview.schema.profiles import Coverage, Profile, Promise

CONFIDENCE = 0.95
# The version of all the code between a call and its score: readers, vetoes, the corrector and the features.
# A certificate speaks only for the policy that earned it, so raise this with any change that moves a score.
POLICY = 2

Threshold = Annotated[float, Field(allow_inf_nan=False)]  # no probability is below NaN


class FieldFigures(BaseModel, frozen=True):
    """One field's fair labels, scored by models that did not train on them."""

    target: float
    threshold: Threshold | None  # None: this field is never approved
    stranger_threshold: Threshold = 0.0  # a payer with little history must pass this one too
    unheard_threshold: Threshold = 0.0  # and so must a call without a recording, where the model listens
    note: str  # why it is not approved; empty when it is
    labels: int
    right: int  # live values that were right
    approved: int
    errors: int  # among the approved; an unsettled field counts as one
    interval: tuple[float, float]  # 95% interval for this field's own precision

    @property
    def precision(self) -> float | None:
        return 1 - self.errors / self.approved if self.approved else None

    @property
    def recall(self) -> float:
        return (self.approved - self.errors) / self.right if self.right else 0.0


class CurvePoint(BaseModel, frozen=True):
    """What certifying the ordinary fields at `target` would have given."""

    target: float
    automation: float  # share of fair fields approved
    precision: float | None


class Certificate(BaseModel, frozen=True):
    target: float
    fields: dict[str, FieldFigures]  # by `Form.field_id`, like the next
    nulls: dict[str, FieldFigures] = {}  # for null live values, which meet the target on their own
    # None unless asked for. Their thresholds are those of `fields`, and they meet the target with those.
    corrections: dict[str, FieldFigures] | None = None
    corrections_interval: tuple[float, float] = (0.0, 1.0)  # for the precision of them all
    curve: tuple[CurvePoint, ...] = ()
    window: tuple[str, str] | None = None  # ids of the first and last fair call used
    reviews_needed: int | None = None  # estimate, when nothing is certified and more labels would help
    coverage: tuple[Coverage, ...] | None = None  # None: not recorded, as in 0.1.0, so no call is unlike
    repeats: int = 0  # calls left out for having the talk of another
    passed_over: int = 0  # reviewed calls left out with the backlog around them
    unsettled: int = 0  # values in the window that nobody has reviewed

    @property
    def certified(self) -> bool:
        return any(figures.threshold is not None for figures in self.fields.values())

    @property
    def fair_labels(self) -> int:
        """The reviews that it rests on."""
        return sum(figures.labels for figures in (*self.fields.values(), *self.nulls.values()))

    def threshold(self, name: str) -> float | None:
        return self.fields[name].threshold if name in self.fields else None

    def promises(self, forms: Forms) -> dict[Promise, float]:
        """The target of each promise that it makes. `forms` are the model's own."""
        return {
            Promise(field_id if forms.scored[field_id].critical else "", nulls): figures.target
            for nulls, fields in ((False, self.fields), (True, self.nulls))
            for field_id, figures in fields.items()
            if figures.threshold is not None
        }

    def unlike(self, profile: Profile, promise: Promise) -> str:
        """How such calls differ from those for which it makes the promise. Empty if it speaks for them."""
        if self.coverage is None:
            return ""
        known = {each.profile: each for each in self.coverage if each.promise == promise}
        if profile in known and known[profile].missed:
            return "such calls missed the target in training"
        gaps = [profile.differences(each.profile) for each in known.values() if each.covered]
        nearest = min(gaps, key=len, default=["too few such calls in training"])
        return ", ".join(nearest)

    def proves(self, profile: Profile, promise: Promise) -> bool:
        return any(c.proven for c in self.coverage or () if (c.profile, c.promise) == (profile, promise))

    def summary(self) -> str:
        """The outcome in a few sentences, for the person who asked for the training."""
        apart = sum(c.approved for c in self.coverage or () if self.unlike(c.profile, c.promise))
        notes = {
            "Approvals from a bot, recogniser or feed that it does not speak for": apart,
            "Unreviewed values among the fair calls, which count as wrong if approved": self.unsettled,
            "Reviewed calls left out until the backlog around them is reviewed": self.passed_over,
            "Calls left out for repeating the talk of another": self.repeats,
        }
        return " ".join([self._outcome(), *(f"{note}: {count:,}." for note, count in notes.items() if count)])

    def _outcome(self) -> str:
        target = f"{self.target * 100:g}%"
        if not self.certified:
            outlook = (
                f"About {self.reviews_needed:,} more fair reviews are likely needed."
                if self.reviews_needed
                else "Even the best-scored values are wrong too often for this target; "
                "more reviews may improve the model, or choose a lower target."
            )
            return (
                f"Nothing is certified at {target} precision, so every field goes to review. "
                f"Fair reviews that counted: {self.fair_labels:,}. {outlook}"
            )
        figures = self.fields.values()
        approved, errors = sum(f.approved for f in figures), sum(f.errors for f in figures)
        recall = (approved - errors) / sum(f.right for f in figures)
        return (
            f"Certified at {target} precision with {CONFIDENCE:.0%} confidence. On held-out fair calls it "
            f"approved {approved:,} values, {errors:,} of them wrong, and {recall:.1%} of the right ones."
            f"{self._of_nulls()}{self._of_corrections()}"
        )

    def _of_corrections(self) -> str:
        if self.corrections is None:
            return ""
        if not (count := sum(f.approved for f in self.corrections.values())):
            return " It corrects nothing: too few of its proposals are as sure as its approvals."
        errors, (low, high) = sum(f.errors for f in self.corrections.values()), self.corrections_interval
        return (
            f" It corrected {count:,} more, {errors:,} of them wrongly ({low:.1%} to {high:.1%} right), "
            "and these meet the target together with the approvals."
        )

    def _of_nulls(self) -> str:
        approved, errors = (
            sum(f.approved for f in self.nulls.values()),
            sum(f.errors for f in self.nulls.values()),
        )
        return f" It also settled {approved:,} as not given, {errors:,} of them wrongly." if approved else ""
