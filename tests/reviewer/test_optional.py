"""An optional null skips review only when the engine, too, finds no value."""

import pytest

from reviewer.models import Field, Item, Reason, Status
from reviewer.services.scoring import scorer
from tests.reviewer.factories import make_call, store


def scored(said):
    Field.objects.update(optional=True)
    turns = [
        {"speaker": "bot", "text": "Anything else?"},
        *({"speaker": "human", "text": one} for one in said),
    ]
    store(make_call(fields={"group_number": None}, turns=turns))
    scorer.score_all()
    return Item.objects.get()


def test_a_value_that_the_speaker_gave_unasked_goes_to_review(form):
    item = scored(["Yes, the group number is A D zero one five six."])
    assert (item.status, item.suggestion) == (Status.NEEDS_REVIEW, "AD0156")


def test_one_that_nobody_gave_is_settled(form):
    item = scored(["No, that is everything. Goodbye."])
    assert (item.status, item.reason) == (Status.NOT_GIVEN, Reason.NOT_ASKED)


@pytest.mark.parametrize(
    "said", [["well " * 500 + "the group number is A D zero one five six"], ["well " * 3000] * 300]
)
def test_a_call_that_was_not_read_whole_proves_no_absence(form, said):
    assert scored(said).status == Status.NEEDS_REVIEW
