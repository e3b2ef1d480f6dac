"""Who gets which field next. A lease keeps two reviewers apart, and runs out by itself."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import F, Func, Q, QuerySet, Value
from django.utils import timezone

from reviewer.models import Item, Status, User
from reviewer.models.items import QUEUE_ORDER

LEASE = timedelta(minutes=2)  # the review screen renews it while its reviewer is active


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
        return waiting.filter(**self.filters)

    @property
    def filters(self) -> dict[str, str]:
        return {name: value for name in ("field", "payer", "client") if (value := getattr(self, name))}


@transaction.atomic(savepoint=False)
def item_next(scope: QueueFilter) -> Item | None:
    """Lease the first field in the queue, with the rest of its call. Asking again gives the same one."""
    user = scope.user
    offered = scope.items().exclude(skipped_by__contains=[user.pk]).order_by(*QUEUE_ORDER)
    if leases_renew(user):
        # Named by key, so that Postgres looks these few up instead of walking the queue for them.
        held = list(Item.objects.filter(leased_to=user).values_list("pk", flat=True))
        if item := offered.filter(pk__in=held).first():
            return item
        leases_release(user)
    free = offered.filter(_free_for(user))
    # Locking the call keeps two arrivals from splitting it. A rescan may hold every call's lock, though.
    for locks in (("self", "call"), ("self",)):
        locked = free.select_related("call").select_for_update(skip_locked=True, no_key=True, of=locks)
        if item := locked.first():
            _lease(free.filter(call_id=item.call_id), user)
            return item
    return None


def item_take(item: Item, user: User) -> bool:
    """Lease one waiting item, out of turn. False if somebody else has it."""
    waiting = Item.objects.filter(_free_for(user), pk=item.pk, status=Status.NEEDS_REVIEW)
    return bool(waiting.update(leased_to=user, leased_until=timezone.now() + LEASE))


@transaction.atomic(savepoint=False)
def leases_renew(user: User) -> int:
    return _lease(Item.objects.filter(leased_to=user), user)


@transaction.atomic(savepoint=False)
def leases_release(user: User) -> None:
    _lease(Item.objects.filter(leased_to=user), None)


def item_skip(item: Item, user: User) -> None:
    """Leave it to others: this person is not offered it again until they ask."""
    fresh = Item.objects.filter(pk=item.pk, status=Status.NEEDS_REVIEW).exclude(
        skipped_by__contains=[user.pk]
    )
    fresh.update(skipped_by=Func(F("skipped_by"), Value(user.pk), function="array_append"), touched=True)
    Item.objects.filter(pk=item.pk, leased_to=user).update(leased_to=None, leased_until=None)


def items_skipped(scope: QueueFilter) -> QuerySet[Item]:
    return scope.items().filter(skipped_by__contains=[scope.user.pk])


def items_unskip(items: QuerySet[Item], user: User) -> None:
    items.update(skipped_by=Func(F("skipped_by"), Value(user.pk), function="array_remove"))


def _free_for(user: User) -> Q:
    return Q(leased_until=None) | Q(leased_until__lt=timezone.now()) | Q(leased_to=user)


def _lease(items: QuerySet[Item], user: User | None) -> int:
    """Passes over locked rows, so it never waits for a decision and cannot deadlock with one."""
    unlocked = items.order_by().select_for_update(skip_locked=True, no_key=True).values("pk")
    until = timezone.now() + LEASE if user else None
    return Item.objects.filter(pk__in=unlocked).update(leased_to=user, leased_until=until)
