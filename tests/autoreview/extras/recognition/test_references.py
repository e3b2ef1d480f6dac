import pytest

from autoreview.link.gathering import gather
from autoreview.schema.forms import parse_form
from autoreview.training.references import transcribed
from tests.autoreview.speech import answer, call_of, form_of


def references(call, form):
    return transcribed(call, gather(call, form))


@pytest.mark.parametrize(
    ("kind", "heard", "gold", "reference"),
    [
        ("code", "It's 8 D 0156.", "AD0156", "It's A D 0156."),
        ("code", "B as in boy, 7 4 4 1", "B7451", "B as in boy, 7 4 5 1"),
        ("code", "A D zero one five six", "AD0156", "A D zero one five six"),
        ("name", "Terry Anderson", "Kerry Anderson", "Kerry Anderson"),
        ("name", "Helen Nelson", "Ruth Nelson", "Ruth Nelson"),
        ("name", "It's Darren, T-A-R-R-E-N, initial G", "Darren G", "It's Darren, D-A-R-R-E-N, initial G"),
        ("money", "That is fifty dollars", "15.00", "That is 15.00"),
        ("date", "June 5th 2026", "2026-07-05", "July 5 2026"),
    ],
)
def test_a_pseudo_label_changes_as_little_as_it_can(kind, heard, gold, reference):
    (found,) = references(answer(kind, heard, {"value": gold, "gold": gold}), form_of(kind))
    assert (found.hypothesis, found.is_pseudo) == (heard, True)
    assert found.reference.removesuffix(" dollars") == reference


@pytest.mark.parametrize(
    "field", [{"value": "AD0156"}, {"value": "AD0156", "gold": None}, {"gold": "ZZ9988"}]
)
def test_no_pseudo_label_comes_from_a_missing_or_unrelated_gold_value(field):
    assert references(answer("code", "A D 0156", field), form_of("code")) == []


def test_a_human_reference_wins_and_counts_outside_answers_too():
    call = answer("code", "8 D 0156 / Bot: Thank you. Goodbye. / buy now", {"gold": "AD0156"})
    call.turns[1].reference, call.turns[3].reference = "H D 0156", "bye now"
    found = [(each.reference, each.fields, each.is_pseudo) for each in references(call, form_of("code"))]
    assert found == [("H D 0156", ("value",), False), ("bye now", (), False)]


def test_an_answer_to_two_fields_is_one_utterance():
    form = parse_form(b"""
        [fields.individual]
        kind = "money"
        triggers = ["deductible"]
        qualifiers = ["individual"]
        [fields.family]
        kind = "money"
        triggers = ["deductible"]
        qualifiers = ["family"]
    """)
    script = "Bot: What is the deductible? / 500 individual, 1,050 family"
    (found,) = references(call_of(script, {"individual": {"gold": "900"}, "family": {"gold": "1015"}}), form)
    assert (found.reference, found.fields) == ("900.00 individual, 1015.00 family", ("individual", "family"))
