import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autoreview.formats.drafting import draft_fields, draft_label
from autoreview.schema.calls import Call


def call(dialogue, **fields):
    turns = [{"speaker": ("bot", "human")[index % 2], "text": text} for index, text in enumerate(dialogue)]
    return Call.model_validate({"id": "c", "turns": turns, "fields": fields})


def order(number, **fields):
    return call(
        [
            *("Hello, is this the parts desk?", "It is."),
            *("What is the tracking number?", f"It's {number}."),
            *("And the phone number of the sender?", "I don't have that."),
        ],
        **fields,
    )


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("x", ["yes", "no", "No"], "boolean"),
        ("x", ["2026-01-31", "03/04/2026"], "date"),
        ("x", ["25.00", "$40"], "money"),
        ("x", ["20%", "12.5%"], "percent"),
        ("x", ["3", "12"], "number"),
        ("x", ["007", "012"], "code"),  # a number would lose its zeros
        ("x", ["01022026", "11032026"], "code"),
        ("x", ["+13035550108"], "phone"),
        ("x", ["a@example.org"], "email"),
        ("x", ["Jane Doe", "Li Wei"], "name"),
        ("x", ["PPO", "HMO"] * 5, "choice"),
        ("x", ["call back after lunch"], "text"),
        ("x", ["AB12"] * 9 + ["dunno?"], "code"),
        ("memberId", ["12", "34"], "code"),
        ("deductible", ["500", "250"], "money"),
        ("deductible_met", ["yes", "no"], "boolean"),
        ("start_date", [None], "date"),
    ],
)
def test_the_kind_comes_from_the_values_and_the_name(name, values, kind):
    assert draft_fields([call([], **{name: value}) for value in values])[name].kind == kind


@pytest.mark.parametrize("name", ["tracking_number", "trackingNo", "q7"])
def test_the_trigger_is_the_phrase_that_singles_out_the_question(name):
    calls = [order(number, **{name: number}) for number in ("ZX81440", "QL20771", "BB55012")]
    assert draft_fields(calls)[name].triggers == ("tracking number",)


def test_a_second_wording_gets_a_second_trigger():
    other = [call(["Could you read me the waybill?", "KT90313"], ref="KT90313")] * 3
    triggers = draft_fields([order("ZX81440", ref="ZX81440")] * 5 + other)["ref"].triggers
    assert triggers[0] == "tracking number"
    assert len(triggers) == 2
    assert triggers[1] in "Could you read me the waybill?"


def test_a_field_that_is_never_asked_gets_no_trigger():
    assert draft_fields([order("ZX81440", colour="Purple")])["colour"].triggers == ()


def test_without_values_the_usual_questions_become_fields():
    rare = call(["What is the weather?", "Fine."])
    drafts = draft_fields([order("ZX81440")] * 9 + [rare])
    assert {name: draft.kind for name, draft in drafts.items()} == {
        "parts_desk": "boolean",
        "tracking_number": "code",
        "phone_number": "phone",
    }


@pytest.mark.parametrize(
    ("question", "replies", "kind"),
    [
        ("Is there a reference number for this call?", ["It's my name and today's date."], "code"),
        ("Do you have a fax number?", ["Yes, one moment."], "phone"),
        ("Is there a copay?", ["Yes, twenty dollars.", "It's $40.", "No."], "money"),
        ("Is there a copay?", ["Yes.", "No."], "boolean"),
        ("Has the deductible been met?", ["Yes.", "Not yet.", "No, 200 is left."], "boolean"),
        ("Is this the right phone number?", ["It is."], "boolean"),
        ("Is there a waiting period?", ["Yes, 30 days."], "boolean"),
    ],
)
def test_a_question_that_opens_like_a_yes_or_no_may_ask_for_a_value(question, replies, kind):
    [draft] = draft_fields([call([question, reply]) for reply in replies]).values()
    assert draft.kind == kind


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text(max_size=40), max_size=6), st.text(min_size=1, max_size=10), st.text(max_size=20))
def test_any_call_gives_a_valid_definition(dialogue, name, value):
    calls = [Call(id="c", turns=call(dialogue).turns, fields={name: value})] * 5
    assert list(draft_fields(calls)) == [name]
    assert all(draft.triggers for draft in draft_fields([call(dialogue)]).values())


@pytest.mark.parametrize("fields", [{"agent_name": "Jane"}, {}])
def test_a_vague_word_is_not_a_trigger_by_itself(fields):
    [draft] = draft_fields([call(["May I have your name?", "Jane"], **fields)] * 5).values()
    assert draft.triggers == ("your name",)


@pytest.mark.parametrize(
    ("name", "label"),
    [("claims.number", "Claim number"), ("claims.paid", "Paid"), ("oopMax", "Out-of-pocket maximum")],
)
def test_a_label_says_the_name_in_words(name, label):
    assert draft_label(name) == label
