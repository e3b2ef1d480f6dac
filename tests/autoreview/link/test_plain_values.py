"""Words beside a marked value that are no part of it."""

import pytest

from tests.autoreview.speech import answer, first_suggestion, form_of, veto_of

STARTED = {"started_at": "2027-03-05T10:00:00-05:00"}  # a Friday


@pytest.mark.parametrize(
    ("kind", "label", "script", "written"),
    [
        ("name", "Representative's name", "This is Odette, can I get your T I N first", "Odette"),
        ("name", "Doctor's name", "Bot: Who is the doctor? / She is booked with Dr. Ian Marsh", "Ian Marsh"),
        ("code", "Check or EFT number", "Bot: What is the check number? / EFT 5530182", "5530182"),
        ("date", "Check-in date", "Bot: When do you arrive? / next Monday until next Friday", "2027-03-08"),
    ],
)
def test_the_value_is_read_without_them(kind, label, script, written):
    form = form_of(kind, label=label)
    assert first_suggestion(answer(kind, script, **STARTED), form) == written
    assert veto_of(answer(kind, script, written, **STARTED), form) is None


@pytest.mark.parametrize(
    ("kind", "label", "script", "live"),
    [
        ("name", "Doctor's name", "Bot: Who is the doctor? / It's Dr. Ian Marsh", "Dr. Ian Marsh"),
        ("text", "Hotel", "Bot: Which hotel? / The Larch House", "Larch House"),
        ("text", "Hotel", "Bot: Which hotel? / The Larch House", "The Larch House"),
    ],
)
def test_a_title_or_an_article_may_be_kept_or_left_out(kind, label, script, live):
    assert veto_of(answer(kind, script, live), form_of(kind, label=label)) is None
