"""Every kind that a fields file may name works through the whole engine."""

from typing import get_args

import pytest

from autoreview.kinds.audible import from_audible, to_audible
from autoreview.kinds.values import same
from autoreview.schema.forms import KindName
from tests.autoreview.speech import answer, first_suggestion, form_of, veto_of

EXAMPLES = {
    "code": ("A four four eight one", "A4481"),
    "name": ("Dana K", "Dana K"),
    "date": ("March third 2026", "2026-03-03"),
    "boolean": ("yes it is", "yes"),
    "money": ("twenty five dollars", "25.00"),
    "percent": ("twenty percent", "20"),
    "number": ("thirty visits", "30"),
    "phone": ("801 555 0142", "+18015550142"),
    "email": ("it's claims at example dot org", "claims@example.org"),
    "choice": ("it's a P P O", "PPO"),
    "address": ("P O box 30271 Salt Lake City Utah 84130", "PO Box 30271, Salt Lake City, UT 84130"),
    "text": ("Harbor Foods", "Harbor Foods"),
}


@pytest.mark.parametrize("kind", get_args(KindName))
def test_a_value_said_clearly_is_suggested_and_not_vetoed(kind):
    (spoken, written), form = EXAMPLES[kind], form_of(kind)
    call, field = answer(kind, spoken, written), (form.fields["value"], form.locale)
    assert first_suggestion(call, form) == written
    assert veto_of(call, form) is None
    assert same(from_audible(to_audible(written, *field), *field), written, *field)
