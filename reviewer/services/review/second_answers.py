"""Giving a second review, and taking it back. One that differs sends the value to the supervisors."""

from collections.abc import Collection

from django.db import transaction
from django.utils import timezone

from autoreview.schema.forms import Form
from reviewer.models import Action, Call, Decision, SecondReview, Source, Status, User
from reviewer.services.decisions import Change, gold_status, is_same, items_change
from reviewer.services.review import leases, reviewing, second_sample, undoing


class Gone(Exception):
    """A colleague has given it, its value has changed, or this person has seen the first decision."""


@transaction.atomic
def second_review_give(
    asked: SecondReview, text: str | None, user: User, form: Form, *, insist: Collection[str] = ()
) -> SecondReview:
    """None stands for not given. It replaces this person's earlier answer. Raises `Gone` or `InputError`."""
    review = _locked(asked, user)
    item = review.item
    # With no siblings: an objection that rests on their settled values would give those away.
    value = None if text is None else reviewing.gold_of(item, text, [], form, insist)
    if review.agreed is not None:
        if value == review.second_value:
            return review
        _withdraw(review, user)
    review.second_user, review.second_value = user, value
    review.second_kept = second_sample.keeps(item, gold_status(item, value, form))
    review.agreed = is_same(value, review.first_value, item.field, form)
    if not review.agreed:
        note = (
            ", and ".join(f"{name} chose {chosen or 'not given'}" for name, chosen in choices(review)) + "."
        )
        dispute = Change(item, Status.NEEDS_REVIEW, action=Action.DISPUTE, note=note)
        items_change([dispute], source=Source.PERSON, user=user)
    _save(review)
    return review


@transaction.atomic
def second_review_undo(asked: SecondReview, user: User) -> None:
    """It is this person's to give again. Raises `Gone`."""
    review = _locked(asked, user)
    if review.agreed is not None:
        _withdraw(review, user)
        _save(review)
    leases.second_reviews_lease([review.pk], user)


def choices(review: SecondReview) -> list[tuple[str, str | None]]:
    """Each reviewer's name and value."""
    sides = [(review.first_user, review.first_value), (review.second_user, review.second_value)]
    return [(user.username, value) for user, value in sides if user]


def _locked(asked: SecondReview, user: User) -> SecondReview:
    Call.objects.filter(pk=asked.call_id).only("pk").lock()
    if not (review := second_sample.blind_for(user).select_related("item").filter(pk=asked.pk).first()):
        raise Gone
    return review


def _withdraw(review: SecondReview, user: User) -> None:
    if not review.agreed:
        trail = undoing.trails_of(Decision.objects.filter(item=review.item))[review.item_id]
        items_change([undoing.way_back(review.item, trail)], source=Source.PERSON, user=user)
    review.second_user, review.second_value, review.second_kept, review.agreed = None, None, False, None


def _save(review: SecondReview) -> None:
    review.version, review.changed_at = review.item.version, timezone.now()
    review.leased_to, review.leased_until = None, None
    review.save()
