"""The sheet of a second review. It is made from what the bot wrote, so that no decision can show in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from autoreview.schema.calls import Turn
from autoreview.schema.forms import Form
from reviewer.display.sheet import Sheet, ValueState
from reviewer.models import Item, SecondReview, Status, User
from reviewer.services.review.reviewing import one_line

AS_SENT = ("pk", "field", "field_id", "row", "live_value", "expected")
ASIDE = ValueState(0, "aside", None, is_changed=False, remark="", is_skipped=False)


@dataclass(frozen=True)
class BlindSheet(Sheet):
    reviews: Mapping[int, SecondReview]  # by item

    @classmethod
    def of(
        cls,
        reviews: Sequence[SecondReview],
        items: Sequence[Item],
        form: Form,
        turns: Sequence[Turn],
        user: User,
    ) -> "BlindSheet":
        """Other values' verdicts are left out: a model that has learned the decision may have made them."""
        by_item = {review.item_id: review for review in reviews}
        undecided = [
            Item(status=Status.NEEDS_REVIEW, **{name: getattr(item, name) for name in AS_SENT})
            for item in items
            if not item.is_in_added_row
        ]
        verdicts = {
            item.pk: item.evidence.verdict
            for item in items
            if item.pk in by_item and hasattr(item, "evidence")
        }
        return cls(form, undecided, verdicts, {}, [], turns, user, {}, by_item)

    def shown(self) -> dict[str, object]:
        return super().shown() | {"is_second": True}

    def _state(self, item: Item) -> ValueState:
        return blind_state(self.reviews[item.pk], self.user) if item.pk in self.reviews else ASIDE


def blind_state(review: SecondReview, user: User) -> ValueState:
    """The review's key stands for the version, since the value's own would count its decisions."""
    state = replace(ASIDE, version=review.pk, status="open", is_skipped=user.pk in review.skipped_by)
    if review.agreed is None:
        return state
    value = review.second_value and one_line(review.second_value)
    return replace(state, status="settled", value=value, is_changed=not review.second_kept)
