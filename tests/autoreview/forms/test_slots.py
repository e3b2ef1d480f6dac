"""Forms, groups and expected values, from a fields file and a call to the verdicts."""

import pytest
from pydantic import ValidationError

from autoreview.forms.slots import slots_of
from autoreview.model import Model
from autoreview.schema.errors import InputError
from autoreview.schema.forms import Forms, parse_form
from autoreview.schema.reasons import Reason
from tests.autoreview.speech import call_of, form_of

TEXT = """
form = "claims"
groups.claims.key = "served"
[fields]
value = {kind = "money", triggers = ["amount"]}
"claims.served" = {kind = "date"}
"claims.paid" = {kind = "money", triggers = ["paid"]}
"claims.allowed" = {kind = "money", triggers = ["allowed"]}
[[rules]]
check = "claims.paid <= claims.allowed"
"""
CLAIMS = parse_form(TEXT.encode())
TALK = "Bot: What was allowed? / $50 / Bot: What was paid? / $80 / Bot: What is the amount? / $5"


def test_a_list_of_rows_gives_named_slots_with_their_keys():
    rows = [{"served": "3/1/2026", "paid": {"value": "80", "expected": "8"}}, {"allowed": "9"}]
    slots = slots_of(call_of(TALK, {"claims": rows, "claims.paid": "1", "claims.01.paid": "1"}), CLAIMS)
    assert [(slot.name, slot.row, slot.given) for slot in slots] == [
        ("claims.0.paid", 0, True),
        ("claims.1.allowed", 1, True),
        ("value", None, False),
        ("claims.1.paid", 1, False),
        ("claims.0.allowed", 0, False),
    ]
    first = slots[0]
    assert (first.field_id, first.label, first.expected) == ("claims:claims.paid", "Paid", "8")
    assert first.keys == ("2026-03-01", None)


def test_a_value_given_by_name_and_in_a_list_is_refused():
    with pytest.raises(ValidationError, match="both by name and in a list"):
        call_of(TALK, {"claims.0.paid": "1", "claims": [{"paid": "2"}]})


def test_a_broken_rule_holds_back_each_of_its_values():
    call = call_of(TALK, {"value": "5", "claims": [{"served": "2026-03-01", "paid": "80", "allowed": "50"}]})
    plain, *broken = Model.untrained(CLAIMS).check([call])
    assert (plain.code, plain.broken_rules, plain.line()["proposal"]) == (Reason.UNTRAINED, (), "5.00")
    assert [verdict.code for verdict in broken] == [Reason.BREAKS_RULE] * 2
    assert broken[0].line()["reasons"][0] == "The values break a rule: claims.paid <= claims.allowed"


@pytest.mark.parametrize(("expected", "code"), [("$5", Reason.UNTRAINED), ("6", Reason.UNEXPECTED)])
def test_only_a_differing_expected_value_holds_one_back(expected, code):
    (verdict,) = Model.untrained(CLAIMS).check(
        [call_of(TALK, {"value": {"value": "5", "expected": expected}})]
    )
    assert verdict.code == code


@pytest.mark.parametrize(("named", "kind"), [("claims", "money"), ("other", "code"), (None, "code")])
def test_a_call_takes_the_form_that_it_names_or_else_the_default(named, kind):
    forms = Model.loads(Model.untrained([form_of("code"), CLAIMS]).dumps()).forms
    assert forms.for_call(call_of(TALK, {}, metadata={"form": named})).fields["value"].kind == kind


def test_a_lone_form_takes_the_calls_that_name_none():
    assert Forms([CLAIMS]).named("") is CLAIMS
    assert not Forms([CLAIMS]).named("benefits").fields


def test_two_forms_of_one_name_are_refused():
    with pytest.raises(InputError, match='two forms are called "default"'):
        Forms([form_of("code"), form_of("date")])


def test_a_certificate_lapses_with_a_rule_that_it_rested_on():
    lax = CLAIMS.model_copy(update={"rules": ()})
    assert not lax.reads_like(CLAIMS, "claims.paid")
    assert lax.reads_like(CLAIMS, "value")
    assert CLAIMS.reads_like(lax, "claims.paid")


@pytest.mark.parametrize(
    ("old", "new", "mistake"),
    [
        ('key = "served"', 'key = "day"', "its key is not defined"),
        ("groups.claims.key", "groups.claim.key", "it has no field"),
        ("value =", '"claims.0.owed" =', "has no row number"),
    ],
)
def test_a_mistake_in_a_group_is_named(old, new, mistake):
    with pytest.raises(InputError, match=mistake):
        parse_form(TEXT.replace(old, new).encode())
