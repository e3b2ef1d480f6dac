"""Values that a call never gave, and ones that the bot left out, with the real engine."""

import random

import pytest

from autoreview.schema.forms import parse_form
from reviewer.models import Installation, Item
from reviewer.services.delivery.results import results_of
from reviewer.services.intake import fields
from reviewer.services.scoring import scorer, training
from tests.reviewer.factories import make_call, store

FORM = parse_form(b"""
[fields]
copay = {kind = "money", label = "Copay for an office visit"}
reference_number = {kind = "code", label = "Reference number for this call"}
""")
REFUSAL = "I'm sorry, I don't have that information."


@pytest.fixture(autouse=True)
def _form(db):
    Installation.objects.update_or_create(pk=1, defaults={"audit_rate": 0, "second_review_rate": 0})
    fields.fields_define(FORM)


def call(id, copay, reference, values):
    """The representative gives the reference, and the copay unless it is None."""
    turns = [
        {"speaker": "bot", "text": "What is the copay for an office visit?"},
        {"speaker": "human", "text": f"The copay is ${copay}." if copay else REFUSAL},
        {"speaker": "bot", "text": "Can I have a reference number for this call?"},
        {"speaker": "human", "text": f"Sure, the reference number is {reference}."},
    ]
    return make_call(id, values, turns=turns)


def history(count):
    """The bot writes down no copay on two calls in three, and on some of those there was one."""
    rng = random.Random(1)
    for n in range(count):
        gold = None if n % 3 and n % 10 else str(rng.randrange(10, 90))
        copay = {"value": None if n % 3 else gold, "gold": gold}
        reference = str(rng.randrange(10**6, 10**7))
        yield call(
            f"old-{n}",
            gold,
            reference,
            {"copay": copay, "reference_number": {"value": reference, "gold": reference}},
        )


def test_a_null_is_settled_by_the_model_only_where_the_call_gave_no_value():
    store(*history(150), fair=True)
    version = training.retrain_request(precision=0.9)
    training.retrain_run(version.pk)
    values = {"copay": None, "reference_number": "4471902"}
    store(call("absent", None, "4471902", values), call("missed", "35", "4471902", values))
    scorer.score_all()
    absent, missed = (Item.objects.filter(call__external_id=id, field="copay") for id in ("absent", "missed"))
    (result,) = results_of(absent)
    assert (result["status"], result["value"], result["decided_by"]) == (
        "not_given",
        None,
        f"model {version.pk}",
    )
    assert list(missed.values_list("status", "proposal")) == [("needs_review", "35.00")]


def test_a_field_that_the_bot_left_out_reaches_review_only_if_the_call_gives_it():
    values = {"reference_number": "4471902"}
    store(call("absent", None, "4471902", values), call("missed", "35", "4471902", values))
    scorer.score_all()
    copays = Item.objects.filter(field="copay")
    assert list(copays.values_list("call__external_id", "status", "live_value", "proposal")) == [
        ("missed", "needs_review", None, "35.00")
    ]
