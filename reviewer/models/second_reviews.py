"""A sample of decisions, each made again by somebody who has not seen it. Deleted with the call."""

from django.contrib.postgres.fields import ArrayField
from django.db import models

from reviewer.models.calls import Call
from reviewer.models.items import Item
from reviewer.models.users import ClientQuerySet, User


class SecondReviewQuerySet(ClientQuerySet["SecondReview"]):
    client_path = "item__client"


class SecondReview(models.Model):
    """To *keep* is to leave what the bot wrote as it is, a null too. A null value is one not given."""

    call = models.ForeignKey(Call, models.CASCADE, related_name="+")
    item = models.ForeignKey(Item, models.CASCADE, related_name="second_reviews")
    version = models.IntegerField()  # the item's; once that has moved on, nothing here can change
    drawn_at = models.DateTimeField()

    first_user = models.ForeignKey(User, models.PROTECT, "+", db_index=False)
    first_value = models.TextField(null=True, blank=True)  # noqa: DJ001
    first_kept = models.BooleanField()

    second_user = models.ForeignKey(User, models.PROTECT, "+", null=True, blank=True, db_index=False)
    second_value = models.TextField(null=True, blank=True)  # noqa: DJ001
    second_kept = models.BooleanField(default=False)
    agreed = models.BooleanField(null=True, blank=True)  # null: it has no answer
    changed_at = models.DateTimeField(null=True, blank=True, db_index=True)  # answered, or that undone

    leased_to = models.ForeignKey(User, models.SET_NULL, "+", null=True, blank=True)
    leased_until = models.DateTimeField(null=True, blank=True)
    skipped_by = ArrayField(models.BigIntegerField(), default=list, blank=True)

    objects = SecondReviewQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["drawn_at"], condition=models.Q(agreed=None), name="second_review_open")
        ]

    def __str__(self) -> str:
        return f"Second review {self.pk}"
