"""Sums of tallies, and the shares that they give."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from reviewer import engine


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


@dataclass(frozen=True)
class Share:
    """Of `total` that were checked, `hits` were right. The names are those of `rows`, to list them by."""

    hits: int
    total: int
    total_name: str
    misses_name: str

    @property
    def misses(self) -> int:
        return self.total - self.hits

    @property
    def rate(self) -> float | None:
        return _ratio(self.hits, self.total)

    @property
    def interval(self) -> tuple[float, float]:
        return engine.interval(self.hits, self.total)


@dataclass(frozen=True)
class Counts:
    calls: int = 0
    untouched_calls: int = 0
    scored: int = 0
    auto_approved: int = 0
    waiting: int = 0
    settled: int = 0
    reviewed: int = 0
    wrong: int = 0
    audited: int = 0
    audit_errors: int = 0
    approved_nulls: int = 0
    audited_nulls: int = 0
    null_errors: int = 0
    auto_corrected: int = 0
    audited_corrections: int = 0
    correction_errors: int = 0
    shadowed: int = 0
    shadow_errors: int = 0
    shadowed_nulls: int = 0
    shadow_null_errors: int = 0
    shadowed_corrections: int = 0
    shadow_correction_errors: int = 0
    delay_s: float = 0
    review_delay_s: float = 0
    compared: int = 0
    agreed: int = 0
    changed_by_other: int = 0
    let_through: int = 0
    decisions: int = 0
    timed: int = 0
    time_s: float = 0

    @classmethod
    def total(cls, parts: Iterable[Self]) -> Self:
        return cls(*map(sum, zip(*(vars(part).values() for part in parts), strict=True)))

    @property
    def approvals(self) -> Share:
        """The audits of approved values. Those of nulls meet the target on their own."""
        return self._share("audited", "audit_errors")

    @property
    def nulls(self) -> Share:
        return self._share("audited_nulls", "null_errors")

    @property
    def corrections(self) -> Share:
        return self._share("audited_corrections", "correction_errors")

    @property
    def with_corrections(self) -> Share:
        """Corrections meet the target together with the approvals."""
        return self._share("audited_together", "errors_together")

    @property
    def shadow_approvals(self) -> Share:
        return self._share("shadowed", "shadow_errors")

    @property
    def shadow_nulls(self) -> Share:
        return self._share("shadowed_nulls", "shadow_null_errors")

    @property
    def shadow_corrections(self) -> Share:
        return self._share("shadowed_corrections", "shadow_correction_errors")

    @property
    def agreement(self) -> Share:
        return self._share("compared", "disagreed")

    @property
    def audited_together(self) -> int:
        return self.audited + self.audited_corrections

    @property
    def errors_together(self) -> int:
        return self.audit_errors + self.correction_errors

    @property
    def disagreed(self) -> int:
        return self.compared - self.agreed

    @property
    def unseen(self) -> int:
        """Values and nulls that the model approved."""
        return self.auto_approved + self.approved_nulls

    @property
    def for_people(self) -> int:
        return self.waiting + self.reviewed

    @property
    def automation(self) -> float | None:
        return _ratio(self.unseen, self.scored)

    @property
    def settled_unseen(self) -> float | None:
        return _ratio(self.unseen + self.auto_corrected, self.scored)

    @property
    def corrected_share(self) -> float | None:
        return _ratio(self.auto_corrected, self.scored)

    @property
    def untouched(self) -> float | None:
        return _ratio(self.untouched_calls, self.calls)

    @property
    def error_rate(self) -> float | None:
        """Of the bot: settled values whose live value was replaced or struck out."""
        return _ratio(self.wrong, self.settled)

    @property
    def seconds_each(self) -> float | None:
        return _ratio(self.time_s, self.timed)

    @property
    def mean_delay_s(self) -> float | None:
        return _ratio(self.delay_s, self.settled)

    @property
    def mean_review_delay_s(self) -> float | None:
        return _ratio(self.review_delay_s, self.reviewed)

    def _share(self, total: str, misses: str) -> Share:
        return Share(getattr(self, total) - getattr(self, misses), getattr(self, total), total, misses)
