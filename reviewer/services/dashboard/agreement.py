"""How often two reviewers agree, and who approves what the other changes."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Count, Q, QuerySet, TextField, Value
from django.db.models.functions import Coalesce
from django.db.models.lookups import Exact

from reviewer.models import SecondReview
from reviewer.models.items import GOLD_SOURCES, search_key

Row = dict[str, Any]

SIDES = {"first": "second", "second": "first"}
PAIR_CONDITIONS = {"compared": Q(agreed__isnull=False), "agreed": Q(agreed=True)}


def side_conditions(side: str) -> dict[str, Q]:
    """By the column of `Tally` that counts them for the reviewer on this side.

    A change does not count against them once a supervisor has ruled for what they had kept.
    """
    own, ruling = (
        Coalesce(search_key(column), Value(""), output_field=TextField())
        for column in (f"{side}_value", "item__value")
    )
    kept = Q(**{f"{side}_kept": True})
    upheld = kept & Q(item__source__in=GOLD_SOURCES) & Q(Exact(own, ruling))
    changed = PAIR_CONDITIONS["compared"] & Q(**{f"{SIDES[side]}_kept": False}) & ~upheld
    return PAIR_CONDITIONS | {"changed_by_other": changed, "let_through": changed & kept}


def by_field(reviews: QuerySet[SecondReview], **groups: Any) -> Iterator[tuple[str, Row]]:
    """A field's id and its counts, for each of `groups`."""
    return _counted(reviews, "item__field_id", PAIR_CONDITIONS, groups)


def by_reviewer(reviews: QuerySet[SecondReview], **groups: Any) -> Iterator[tuple[str, Row]]:
    """A name and its counts, once for each side."""
    for side in SIDES:
        yield from _counted(reviews, f"{side}_user__username", side_conditions(side), groups)


def _counted(
    reviews: QuerySet[SecondReview], column: str, conditions: dict[str, Q], groups: dict[str, Any]
) -> Iterator[tuple[str, Row]]:
    counts = {f"{name}_count": Count("pk", filter=condition) for name, condition in conditions.items()}
    for found in reviews.filter(PAIR_CONDITIONS["compared"]).values(column, **groups).annotate(**counts):
        row = {name.removesuffix("_count"): count for name, count in found.items()}
        yield row.pop(column), row
