"""Who gets which call next."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django.db.models import F, Func, QuerySet, Value

from reviewer.models import Item, SecondReview, Status, User
from reviewer.models.items import QUEUE_ORDER
from reviewer.services.review import leases, second_sample

Work = QuerySet[Any]  # of values, or of second reviews
SECOND_REVIEW_ORDER = [re.sub(r"\w+", r"item__\g<0>", name) for name in QUEUE_ORDER]


@dataclass(frozen=True)
class QueueFilter:
    """The part of the queue that a person is working on."""

    user: User
    field: str = ""
    payer: str = ""
    client: str = ""
    escalated: bool = False

    def items(self) -> QuerySet[Item]:
        visible = Item.objects.visible_to(self.user)
        waiting = visible.escalated() if self.escalated else visible.queued()
        return waiting.filter(**self._columns())

    def second_reviews(self) -> QuerySet[SecondReview]:
        waiting = SecondReview.objects.none() if self.escalated else second_sample.waiting_for(self.user)
        return waiting.filter(**self._columns("item__"))

    def work(self) -> list[Work]:
        return [self.items(), self.second_reviews()]

    def _columns(self, path: str = "") -> dict[str, str]:
        columns = {"field_id": self.field, "payer": self.payer, "client": self.client}
        return {path + column: value for column, value in columns.items() if value}

    @property
    def filters(self) -> dict[str, str]:
        return {name: value for name in ("field", "payer", "client") if (value := getattr(self, name))}


def work_next(
    scope: QueueFilter, *, ahead: bool = False, besides: Collection[int] = ()
) -> Item | SecondReview | None:
    """As `item_next`, with each second review in the place that its value had in the queue."""
    user = scope.user
    offered = scope.second_reviews().filter(leases.free_for(user)).exclude(skipped_by__contains=[user.pk])
    second = offered.exclude(call_id__in=besides).order_by(*SECOND_REVIEW_ORDER).first()
    if second and _is_next(second, scope, besides) and second_sample.call_lease_blind(second.call_id, user):
        return second
    return item_next(scope, ahead=ahead, besides=besides)


def _is_next(second: SecondReview, scope: QueueFilter, besides: Collection[int]) -> bool:
    """A call that this person has on screen stays there."""
    user = scope.user
    offered = scope.items().exclude(skipped_by__contains=[user.pk]).exclude(call_id__in=besides)
    running = leases.leased(escalated=False).values_list("call_id", "leased_to", "leased_ahead").distinct()
    on_screen = [pk for pk, holder, is_ahead in running if holder == user.pk and not is_ahead]
    if offered.filter(call_id__in=on_screen).exists():
        return False
    taken = [pk for pk, holder, _ in running if holder != user.pk]
    first = offered.exclude(call_id__in=taken).order_by(*QUEUE_ORDER).first()
    rivals = Item.objects.filter(pk__in=[second.item_id, first.pk if first else second.item_id])
    return rivals.order_by(*QUEUE_ORDER).values_list("pk", flat=True).first() == second.item_id


def item_next(scope: QueueFilter, *, ahead: bool = False, besides: Collection[int] = ()) -> Item | None:
    """The first value in the queue, with its whole call leased. Asking again gives the same one.

    `ahead` asks for a call to have ready, and `besides` names those that the page has already.
    """
    user = scope.user
    offered = scope.items().exclude(skipped_by__contains=[user.pk]).order_by(*QUEUE_ORDER)
    running = leases.leased(escalated=scope.escalated).values_list("call_id", "leased_to", "leased_ahead")
    calls: dict[tuple[bool, bool], set[int]] = {}
    for call_pk, holder, is_ahead in running.distinct():
        calls.setdefault((holder == user.pk, is_ahead), set()).add(call_pk)

    def among(*, own: bool, is_ahead: bool) -> QuerySet[Item]:
        return offered.filter(call_id__in=calls.get((own, is_ahead), ()))

    choices = [among(own=True, is_ahead=True), offered.exclude(call_id__in=set().union(*calls.values()))]
    if not ahead:
        choices = [among(own=True, is_ahead=False), *choices, among(own=False, is_ahead=True)]
    passed = set(besides)
    for choice in choices:
        while item := choice.exclude(call_id__in=passed).first():
            taken = leases.call_lease(item.call_id, user, escalated=scope.escalated, ahead=ahead)
            if taken and offered.filter(pk=item.pk).exists():  # or its last holder has just decided it
                return item
            passed.add(item.call_id)
            if taken:
                leases.leases_release(user, [item.call_id])
    return None


def item_skip(item: Item, user: User) -> None:
    """Leave it to others: this person is not offered it again until they ask."""
    rows_skip(Item.objects.filter(pk=item.pk, status=Status.NEEDS_REVIEW), user, touched=True)


def rows_skip(rows: Work, user: User, **also: object) -> None:
    fresh = rows.exclude(skipped_by__contains=[user.pk])
    fresh.update(skipped_by=Func(F("skipped_by"), Value(user.pk), function="array_append"), **also)


def rows_skipped(scope: QueueFilter) -> list[Work]:
    return [rows.filter(skipped_by__contains=[scope.user.pk]) for rows in scope.work()]


def rows_unskip(rows: Work, user: User) -> None:
    rows.update(skipped_by=Func(F("skipped_by"), Value(user.pk), function="array_remove"))
