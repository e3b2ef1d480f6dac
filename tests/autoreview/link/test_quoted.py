from datetime import UTC, datetime

import pytest

from autoreview.link.quoted import read_words
from autoreview.schema.forms import Form


@pytest.mark.parametrize(
    ("kind", "words", "value"),
    [
        ("code", "A D zero one five six.", "AD0156"),
        ("code", "003-6626-47,", "003-6626-47"),
        ("money", "$1,500", "1500.00"),
        ("money", "the family deductible is three thousand dollars", "3000.00"),
        ("money", "um let me check", "um let me check"),
        ("percent", "twenty percent", "20"),
        ("date", "November 30th, 2026.", "2026-11-30"),
        ("name", "Philippa, initial D.", "Philippa D"),
        ("boolean", "Yes, it is.", "yes"),
        ("text", "Acme & Sons,", "Acme & Sons"),
    ],
)
def test_picked_words_are_read_as_the_fields_kind(kind, words, value):
    form = Form.model_validate({"fields": {"answer": {"kind": kind, "qualifiers": ["individual"]}}})
    assert read_words(words, "answer", form, datetime(2027, 2, 4, 12, tzinfo=UTC)) == value
