import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autoreview.transcript.comparison import compare

WORDS = st.sampled_from(
    ["fifteen", "50", "no", "isn't", "AD", "b", "um", "double", "oh", "$2.50", "İ", "-", "one"]
)
TEXTS = st.lists(WORDS | st.text(max_size=5), max_size=10).map(" ".join)


@pytest.mark.parametrize(
    ("reference", "hypothesis"),
    [
        ("Okay, nine thirty five.", "ok 9 35"),
        ("A D zero one five six", "AD0156"),
        ("four double two oh nine", "42209"),
        ("twenty five dollars", "$25.00"),
        ("March twenty first", "march 21st"),
        ("I am, um, all right", "I'm alright"),
        ("It doesn't need one", "it does not need one"),
        ("Beyoncé", "beyonce"),
        ("e mail", "email"),
        ("", "uh"),
    ],
)
def test_formatting_is_no_error(reference, hypothesis):
    assert compare(reference, hypothesis).errors == 0


@pytest.mark.parametrize(
    ("reference", "hypothesis", "errors", "explanation"),
    [
        ("the copay is fifteen", "the copay is fifty", 2, '"fifteen" was misheard as "fifty"'),
        ("when is Joe's concert", "when is Joe says concert", 2, '"Joe\'s" was misheard as "Joe says"'),
        ("it is not covered", "it is covered", 1, '"not" was dropped'),
        ("it is covered", "well it is covered", 1, '"well" was added'),
        ("group 620700", "group 62070", 1, '"620700" was misheard as "62070"'),
        ("2.5", "25", 1, '"2.5" was misheard as "25"'),
        ("Yes.", "", 1, '"Yes" was dropped'),
    ],
)
def test_errors_are_counted_and_explained(reference, hypothesis, errors, explanation):
    found = compare(reference, hypothesis)
    assert (found.errors, found.explanation) == (errors, explanation)


def test_only_the_word_that_holds_the_error_is_wrong():
    assert compare("It's AD0156", "It's eight D zero 156.").wrong_words() == [
        False,
        True,
        False,
        False,
        False,
    ]


@given(TEXTS, TEXTS)
@settings(derandomize=True, max_examples=150, deadline=None)
def test_any_two_texts_can_be_compared(reference, hypothesis):
    found = compare(reference, hypothesis)
    assert len(found.wrong_words()) == len(hypothesis.split())
    assert found.errors <= len(found.said) + len(found.heard)
    assert bool(found.errors) == bool(found.explanation)
    assert compare(reference, reference).errors == 0
