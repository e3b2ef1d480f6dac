"""Which decisions get a second review, and who may give it.

The first decision is delivered at once, and nothing waits for the second. Whoever has been shown the call's
decisions since can no longer give it; the access log knows who they are.
"""

import random
from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from reviewer.models import Access, Decision, Installation, Item, SecondReview, Status, User
from reviewer.services.access import access_log
from reviewer.services.decisions import without_definition
from reviewer.services.review import leases

LOTTERY = random.SystemRandom()
PATIENCE = timedelta(days=7)  # then one that nobody has given is dropped
BLIND_VIEW = "For a second review, without its decisions"


def second_review_draw(decision: Decision, user: User) -> None:
    """Call it in the transaction in which `user` has settled a value of the ordinary queue.

    A row that was added is left out, since to show it would be to show a decision.
    """
    item = decision.item
    if item.is_in_added_row or LOTTERY.random() >= Installation.load().second_review_rate:
        return
    colleagues = User.objects.filter(is_active=True).exclude(pk=user.pk)
    if any(not each.is_limited or item.client in each.clients for each in colleagues):
        SecondReview.objects.create(
            call_id=item.call_id,
            item=item,
            version=item.version,
            drawn_at=decision.created_at,
            first_user=user,
            first_value=item.value,
            first_kept=keeps(item, item.status),
        )


def keeps(item: Item, status: str) -> bool:
    """Whether to settle it so is to leave it as the bot wrote it."""
    return status == Status.APPROVED or (status == Status.NOT_GIVEN and item.live_value is None)


def standing() -> QuerySet[SecondReview]:
    """Those whose value has not been decided again, revised or sent back since."""
    undefined = without_definition(Item.objects.filter(pk=OuterRef("item")))
    recent = SecondReview.objects.filter(drawn_at__gt=timezone.now() - PATIENCE)
    return recent.filter(~Exists(undefined), version=F("item__version"))


def blind_for(user: User) -> QuerySet[SecondReview]:
    """Those that this person may give, or has given and may still change."""
    views = Access.objects.filter(kind=Access.Kind.VIEW, user=user, call=OuterRef("call"))
    seen = views.filter(created_at__gte=OuterRef("drawn_at")).exclude(detail=BLIND_VIEW)
    theirs = (standing() & SecondReview.objects.visible_to(user)).exclude(first_user=user)
    return theirs.filter(~Exists(seen), Q(agreed=None) | Q(second_user=user))


def waiting_for(user: User) -> QuerySet[SecondReview]:
    """A call's ordinary work comes first, since a page shows a call either whole or blind."""
    queued = Item.objects.queued().filter(call=OuterRef("call"))
    return blind_for(user).filter(~Exists(queued), agreed=None)


def in_hand(call_pk: int, user: User) -> QuerySet[SecondReview]:
    return blind_for(user).filter(Q(leased_to=user) | Q(second_user=user), call=call_pk)


@transaction.atomic(savepoint=False)
def call_lease_blind(call_pk: int, user: User) -> bool:
    """Take or renew the call's second reviews. False if none of them is this person's now."""
    pks = list(blind_for(user).filter(call=call_pk, agreed=None).values_list("pk", flat=True))
    leases.second_reviews_lease(pks, user)
    return in_hand(call_pk, user).exists()


def calls_hidden_from(user: User) -> set[int]:
    """Those of which this person is giving a second review right now. Pages leave out their decisions."""
    held = blind_for(user).filter(agreed=None, leased_to=user, leased_until__gt=timezone.now())
    return set(held.values_list("call_id", flat=True))


def calls_awaiting(user: User, call_pks: Collection[int]) -> set[int]:
    """Those of which this person may yet be asked for one. To list a call is not to open it."""
    return set(blind_for(user).filter(agreed=None, call__in=call_pks).values_list("call_id", flat=True))


def blind_view_log(call_pk: int, user: User) -> None:
    access_log(Access.Kind.VIEW, user=user, call_pk=call_pk, detail=BLIND_VIEW)
