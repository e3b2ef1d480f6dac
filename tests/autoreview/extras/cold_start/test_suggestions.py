"""What the tagger does for suggestions."""

import pytest

from autoreview.extras.cold_start import volunteered
from autoreview.schema.reasons import Reason
from tests.autoreview.speech import answer, call_of, first_suggestion, form_of, veto_of

SMALL_TALK = "Good morning, claims department. / We close at 5 and open at 9. / It takes 30 days. / Room 12."


@pytest.mark.parametrize(
    ("kind", "said", "value"),
    [
        ("name", "You're speaking with Joanna Pike.", "Joanna Pike"),
        ("name", "this is Kathy Pike, C-A-T-H-Y", "Cathy Pike"),
        ("code", "The one to quote is K T dash four four one seven.", "KT4417"),
        ("date", "It started on March 3rd, 2026.", "2026-03-03"),
        ("email", "just forward everything over to j dot pike at example dot org", "j.pike@example.org"),
        ("text", "She has the Galaxy S24 Ultra, I believe.", "galaxy s 24 ultra"),
    ],
)
def test_a_volunteered_value_is_suggested(kind, said, value):
    call = call_of(f"{SMALL_TALK} / {said} / Anything else?", {"value": None})
    assert first_suggestion(call, form_of(kind)) == value


def test_a_volunteered_value_is_never_approved():
    call = call_of(f"{SMALL_TALK} / Please quote KT-4417.", {"value": "KT4417"})
    assert veto_of(call, form_of("code")) == Reason.UNTIED


def test_an_asked_field_does_not_use_the_tagger(monkeypatch):
    monkeypatch.setattr(volunteered, "_entities", lambda text: pytest.fail("tagged"))
    assert first_suggestion(answer("name", "Joanna Pike"), form_of("name")) == "Joanna Pike"
