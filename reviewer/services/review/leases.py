"""A lease keeps two reviewers off one call, and runs out by itself.

It is written on the call's waiting values. Escalated ones are leased apart from the others, so that a
supervisor need not wait for the reviewer who is still on the call. A page also leases its next call
*ahead*, to have it ready; such a lease gives way to a colleague who would otherwise have nothing to do.
Second reviews have leases of their own.
"""

from collections.abc import Collection
from datetime import timedelta

from django.db import connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from reviewer.models import Item, SecondReview, Status, User
from reviewer.models.bulk import update_locked

LEASE = timedelta(minutes=2)  # the review screen renews it while its reviewer is active
LEASING_LOCK = 14  # with the call's key, a key for Postgres's advisory locks


def leased(*, escalated: bool) -> QuerySet[Item]:
    """The values whose lease is running."""
    return _waiting(escalated).filter(leased_to__isnull=False, leased_until__gt=timezone.now())


@transaction.atomic(savepoint=False)
def call_lease(call_pk: int, user: User, *, escalated: bool = False, ahead: bool = False) -> bool:
    """Take or renew the lease. False if somebody else has it."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s, %s)", [LEASING_LOCK, call_pk % 2**31])
    holders = set(
        leased(escalated=escalated).filter(call_id=call_pk).values_list("leased_to", "leased_ahead")
    )
    if any(holder != user.pk and (ahead or not is_ahead) for holder, is_ahead in holders):
        return False
    _write(
        _waiting(escalated).filter(call_id=call_pk),
        leased_to=user,
        leased_until=timezone.now() + LEASE,
        leased_ahead=ahead and (user.pk, False) not in holders,  # another tab may have it on screen
    )
    return True


def free_for(user: User) -> Q:
    """Rows on which nobody else's lease is running."""
    return Q(leased_to=None) | Q(leased_to=user) | Q(leased_until__lte=timezone.now())


@transaction.atomic(savepoint=False)
def second_reviews_lease(pks: Collection[int], user: User) -> None:
    """Take or renew those that nobody else has."""
    free = SecondReview.objects.filter(free_for(user), pk__in=pks)
    _write(free, leased_to=user, leased_until=timezone.now() + LEASE)


@transaction.atomic(savepoint=False)
def leases_release(user: User, call_pks: Collection[int] | None = None) -> None:
    """Hand back these calls, or else all that this person holds."""
    which = Q(leased_to=user) & (Q() if call_pks is None else Q(call_id__in=call_pks))
    for held in (Item.objects.filter(which), SecondReview.objects.filter(which)):
        _write(held, leased_to=None, leased_until=None)


def _waiting(escalated: bool) -> QuerySet[Item]:
    return Item.objects.filter(status=Status.NEEDS_REVIEW, escalated_at__isnull=not escalated)


def _write(rows: QuerySet, **lease: object) -> None:
    """Passes over locked rows, so it never waits for a decision and cannot deadlock with one."""
    update_locked(rows.order_by().select_for_update(skip_locked=True, no_key=True), **lease)
