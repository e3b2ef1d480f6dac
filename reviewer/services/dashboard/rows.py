"""The rows behind each figure of the dashboard, as they stand now."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import reduce
from operator import or_
from typing import Any

from django.db.models import Q, QuerySet

from reviewer.models import Call, Decision, Item, SecondReview, Status, User
from reviewer.services.clock import midnight
from reviewer.services.dashboard import agreement, conditions, deadlines

NOW = {"waiting": "Values waiting for review", "overdue": "Overdue values", "due_soon": "Values due soon"}
VALUES = {
    "scored": "Scored values",
    "unseen": "Auto-approved values and nulls",
    "approved_nulls": "Auto-approved nulls",
    "auto_corrected": "Auto-corrected values",
    "calls": "Values of scored calls",
    "untouched_calls": "Values of calls that needed nobody",
    "settled": "Settled values",
    "reviewed": "Values that a person settled",
    "for_people": "Values that need or needed a person",
    "wrong": "Bot errors found",
    "audited": "Audited approvals",
    "audit_errors": "Audited approvals that were wrong",
    "audited_nulls": "Audited nulls",
    "null_errors": "Audited nulls that were wrong",
    "audited_corrections": "Audited corrections",
    "correction_errors": "Audited corrections that were wrong",
    "audited_together": "Audited approvals and corrections",
    "errors_together": "Audited approvals and corrections that were wrong",
    "shadowed": "Approvals in shadow",
    "shadow_errors": "Approvals in shadow that were wrong",
    "shadowed_nulls": "Nulls approved in shadow",
    "shadow_null_errors": "Nulls approved in shadow that were wrong",
    "shadowed_corrections": "Corrections in shadow",
    "shadow_correction_errors": "Corrections in shadow that were wrong",
}
DECISIONS = {"decisions": "Reviewers' decisions"}
SECOND_REVIEWS = {
    "compared": "Decisions that had a second review",
    "disagreed": "Second reviews that differed",
    "changed_by_other": "Values that the other reviewer changed",
    "let_through": "Values kept that the other reviewer changed",
}
TITLES = NOW | VALUES | DECISIONS | SECOND_REVIEWS
_SUMS = {
    "unseen": ("auto_approved", "approved_nulls"),
    "for_people": ("waiting", "reviewed"),
    "audited_together": ("audited", "audited_corrections"),
    "errors_together": ("audit_errors", "correction_errors"),
}
_COLUMNS = {"field": "field_id", "payer": "payer"}


@dataclass(frozen=True)
class Rows:
    """`by` and `key` name a line of one of the dashboard's tables: a field, a payer or a reviewer."""

    user: User
    figure: str
    start: date
    end: date
    client: str = ""
    by: str = ""
    key: str = ""

    @property
    def title(self) -> str:
        return TITLES[self.figure]

    @property
    def kind(self) -> str:
        return (
            "decision"
            if self.figure in DECISIONS
            else "second review"
            if self.figure in SECOND_REVIEWS
            else "value"
        )

    @property
    def is_now(self) -> bool:
        """Whether the period makes no difference."""
        return self.figure in NOW

    def listed(self) -> QuerySet[Any]:
        if self.figure in DECISIONS:
            return (
                self._decisions()
                .select_related("call", "item", "text", "user")
                .order_by("-created_at", "-pk")
            )
        if self.figure in SECOND_REVIEWS:
            reviews = self._second_reviews().select_related(
                "call", "item__decided_by", "first_user", "second_user"
            )
            return reviews.order_by("-pk")
        order = "due_at" if self.figure in deadlines.due_conditions() else "-call_id"
        return self.values().select_related("call", "decided_by").order_by(order, "pk")

    def values(self) -> QuerySet[Item]:
        """The rows themselves, or else the values that they are about."""
        if self.kind != "value":
            rows = self._decisions() if self.figure in DECISIONS else self._second_reviews()
            return Item.objects.filter(pk__in=rows.values_list("item_id", flat=True))
        items = Item.objects.visible_to(self.user).filter(conditions.WORK, self._line())
        if of_calls := conditions.call_conditions().get(self.figure):
            return items.filter(call__in=Call.objects.filter(of_calls, self._during("arrived_at")))
        known = conditions.value_conditions() | deadlines.due_conditions()
        wanted = reduce(or_, (known[name] for name in _SUMS.get(self.figure, [self.figure])))
        return items.filter(wanted, Q() if self.is_now else self._during("call__arrived_at"))

    def approvals(self) -> QuerySet[Item]:
        """For a reviewer's decisions: the values that stand as the bot wrote them on that person's word."""
        if (self.figure, self.by) != ("decisions", "reviewer"):
            return Item.objects.none()
        kept = Q(status=Status.APPROVED) | Q(status=Status.NOT_GIVEN, live_value=None, added=False)
        return self.values().filter(kept, self._by("decided_by"))

    def _decisions(self) -> QuerySet[Decision]:
        decisions = conditions.by_people(Decision.objects.visible_to(self.user))
        return decisions.filter(self._during("created_at"), self._line("item__"), self._by("user"))

    def _second_reviews(self) -> QuerySet[SecondReview]:
        sides = [
            self._by(f"{side}_user")
            & (agreement.side_conditions(side) | {"disagreed": Q(agreed=False)})[self.figure]
            for side in agreement.SIDES
        ]
        reviews = SecondReview.objects.visible_to(self.user)
        return reviews.filter(reduce(or_, sides), self._during("call__arrived_at"), self._line("item__"))

    def _during(self, column: str) -> Q:
        return Q(
            **{
                f"{column}__gte": midnight(self.start),
                f"{column}__lt": midnight(self.end + timedelta(days=1)),
            }
        )

    def _line(self, path: str = "") -> Q:
        client = Q(**{f"{path}client": self.client}) if self.client else Q()
        return client & (Q(**{path + _COLUMNS[self.by]: self.key}) if self.by in _COLUMNS else Q())

    def _by(self, column: str) -> Q:
        return Q(**{f"{column}__username": self.key}) if self.by == "reviewer" else Q()
