"""Who gets which call next."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import F, Func, QuerySet, Value

from reviewer.models import Item, Status, User
from reviewer.models.items import QUEUE_ORDER
from reviewer.services.review import leases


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
        columns = {"field_id": self.field, "payer": self.payer, "client": self.client}
        return waiting.filter(**{column: value for column, value in columns.items() if value})

    @property
    def filters(self) -> dict[str, str]:
        return {name: value for name in ("field", "payer", "client") if (value := getattr(self, name))}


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
    fresh = Item.objects.filter(pk=item.pk, status=Status.NEEDS_REVIEW).exclude(
        skipped_by__contains=[user.pk]
    )
    fresh.update(skipped_by=Func(F("skipped_by"), Value(user.pk), function="array_append"), touched=True)


def items_skipped(scope: QueueFilter) -> QuerySet[Item]:
    return scope.items().filter(skipped_by__contains=[scope.user.pk])


def items_unskip(items: QuerySet[Item], user: User) -> None:
    items.update(skipped_by=Func(F("skipped_by"), Value(user.pk), function="array_remove"))
