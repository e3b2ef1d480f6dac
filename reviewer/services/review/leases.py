"""A lease keeps two reviewers off one call, and runs out by itself.

It is written on the call's waiting values. Escalated ones are leased apart from the others, so that a
supervisor need not wait for the reviewer who is still on the call. A page also leases its next call
*ahead*, to have it ready; such a lease gives way to a colleague who would otherwise have nothing to do.
"""

from collections.abc import Collection
from datetime import timedelta

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from reviewer.models import Item, Status, User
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


@transaction.atomic(savepoint=False)
def leases_release(user: User, call_pks: Collection[int] | None = None) -> None:
    """Hand back these calls, or else all that this person holds."""
    held = Item.objects.filter(leased_to=user)
    _write(held if call_pks is None else held.filter(call_id__in=call_pks), leased_to=None, leased_until=None)


def _waiting(escalated: bool) -> QuerySet[Item]:
    return Item.objects.filter(status=Status.NEEDS_REVIEW, escalated_at__isnull=not escalated)


def _write(items: QuerySet[Item], **lease: object) -> None:
    """Passes over locked rows, so it never waits for a decision and cannot deadlock with one."""
    update_locked(items.order_by().select_for_update(skip_locked=True, no_key=True), **lease)
