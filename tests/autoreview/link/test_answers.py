"""Finding which turns answer which field, among siblings, repeats, holds and transfers."""

import random

import pytest

from autoreview.link.triggers import first_questions
from autoreview.model import Model
from autoreview.schema.forms import FieldDefinition, Form
from tests.autoreview.speech import (
    READERS_MISS,
    answer,
    call_of,
    evidence_of,
    first_suggestion,
    form_of,
    veto_of,
)


def field(kind, trigger, *qualifiers):
    return FieldDefinition(kind=kind, label=trigger.capitalize(), triggers=[trigger], qualifiers=qualifiers)


BENEFITS = Form(
    fields={
        f"{network}_{who}_{name}": field("money", trigger, network_words, who, *more)
        for network, network_words in (("inn", "in network"), ("oon", "out of network"))
        for who in ("individual", "family")
        for name, trigger, more in (
            ("deductible", "deductible", ()),
            ("deductible_met", "deductible", ("met",)),
            ("maximum", "out of pocket", ()),
        )
    }
    | {
        "inn_share": field("percent", "coinsurance", "in network"),
        "oon_share": field("percent", "coinsurance", "out of network"),
        "retail_copay": field("money", "copay", "retail"),
        "mail_copay": field("money", "copay", "mail order"),
        "effective": field("date", "effective date"),
        "ends": field("date", "termination date"),
        "group": field("code", "group number"),
        "agent": field("name", "your name"),
    }
)
IN_NETWORK = "Bot: What is the in-network deductible? / "
BOTH = "Bot: What are the deductibles? / "

SIBLINGS = [
    (
        IN_NETWORK + "it's 500 for an individual and 1,500 for the family, and 220 has been met",
        {"inn_individual_deductible": "500.00", "inn_family_deductible": "1500.00"},
    ),
    (
        IN_NETWORK + "individual 500 family 1000",
        {"inn_individual_deductible": "500.00", "inn_family_deductible": "1000.00"},
    ),
    (
        IN_NETWORK + "for the family, $3,000, and for an individual, $1,000",
        {"inn_individual_deductible": "1000.00", "inn_family_deductible": "3000.00"},
    ),
    (
        BOTH + "in network it's 500 individual and 1000 family, "
        "out of network it's 2000 individual and 4000 family",
        {
            "inn_individual_deductible": "500.00",
            "inn_family_deductible": "1000.00",
            "oon_individual_deductible": "2000.00",
            "oon_family_deductible": "4000.00",
        },
    ),
    (
        "Bot: What is the in-network individual deductible, and how much has been met? / $750, with $220 met",
        {"inn_individual_deductible": "750.00", "inn_individual_deductible_met": "220.00"},
    ),
    (
        "Bot: What is the in-network individual deductible? / 500 / Bot: And the in-network family "
        "deductible? / 900"
        " / Bot: What is the out-of-network family out-of-pocket maximum? / 9,000",
        {
            "inn_individual_deductible": "500.00",
            "inn_family_deductible": "900.00",
            "oon_family_maximum": "9000.00",
        },
    ),
    (
        "Bot: What is the in-network individual deductible? / 500 / Bot: And for the family? / 900",
        {"inn_individual_deductible": "500.00", "inn_family_deductible": "900.00"},
    ),
    (
        "Bot: What is the in-network individual deductible? / it's 500, and 900 for the family",
        {"inn_individual_deductible": "500.00", "inn_family_deductible": "900.00"},
    ),
    (
        "Bot: What is the coinsurance? / in network it's eighty twenty, out of network sixty forty",
        {"inn_share": "20", "oon_share": "40"},
    ),
    (
        "Bot: What is the drug copay? / $10 at retail and $25 by mail order",
        {"retail_copay": "10.00", "mail_copay": "25.00"},
    ),
    (
        "Bot: What are the effective date and termination date? / it terms December 31st 2027 and has been "
        "active since March 1st 2024",
        {"effective": "2024-03-01", "ends": "2027-12-31"},
    ),
]


@pytest.mark.parametrize(("script", "expected"), SIBLINGS)
def test_siblings_get_their_own_values(script, expected):
    call = call_of(script, expected)
    assert {name: first_suggestion(call, BENEFITS, name) for name in expected} == expected
    assert [veto_of(call, BENEFITS, name) for name in expected] == [None] * len(expected)


@pytest.mark.parametrize(("script", "expected"), SIBLINGS)
def test_swapped_slots_are_vetoed(script, expected):
    for name in expected:
        for other in set(expected.values()) - {expected[name]}:
            assert veto_of(call_of(script, {name: other}), BENEFITS, name), (name, other)


@pytest.mark.parametrize(
    ("script", "name", "wrong"),
    [
        (SIBLINGS[0][0], "inn_individual_deductible", "220.00"),
        (SIBLINGS[8][0], "oon_share", "60"),
        pytest.param(BOTH + "it's 500", "inn_individual_deductible", "500.00", marks=READERS_MISS),
        (IN_NETWORK + "500 individual", "oon_individual_deductible", "500.00"),
        (
            "Bot: The in-network individual and family deductibles? / 500 and 900",
            "inn_family_deductible",
            "500",
        ),
        pytest.param(
            "Bot: How much of the in-network family deductible is met? / 200",
            "inn_family_deductible",
            "200",
            marks=READERS_MISS,
        ),
    ],
)
def test_a_value_that_may_be_a_siblings_is_vetoed(script, name, wrong):
    assert veto_of(call_of(script, {name: wrong}), BENEFITS, name)


def test_a_lone_field_is_told_from_values_that_no_field_claims():
    form = Form(fields={"value": field("money", "deductible", "individual")})
    script = "Bot: What is the deductible? / 500 individual, 1,000 family, 200 met"
    assert veto_of(call_of(script, {"value": "500"}), form) is None
    assert veto_of(call_of(script, {"value": "1000"}), form)
    assert veto_of(call_of(script, {"value": "200"}), form)


@pytest.mark.parametrize(
    ("script", "attempts"),
    [
        ("123 / Bot: Sorry, could you repeat that? / 123", [[1], [3]]),
        ("123 / Bot: The line broke up, would you mind saying that again? / 123", [[1], [3]]),
        ("123 / Bot: I want to be sure I have it right. One more time? / 123", [[1], [3]]),
        ("123 / Bot: Could you read it back to me? / 123", [[1], [3]]),
        ("123 / Bot: Could you go over that once more for me, nice and slow? / 123", [[1], [3]]),
        ("123 / 456 / Bot: Is the plan active? / yes", [[1, 2]]),
        ("123 / Bot: Thank you. / Can I have the member ID?", [[1]]),
        ("123 / Bot: Thanks again. What is the fax line? / 555", [[1]]),
        ("123 / Bot: Could you repeat the member ID? / 555", [[1]]),
        ("one moment please / Bot: Thank you. / 123", [[3]]),
    ],
)
def test_attempts_are_kept_apart(script, attempts):
    assert list(map(list, evidence_of("code", script.replace("123", "71230")).turns)) == attempts


TRANSFER = "I'll transfer you to benefits / Other: Please hold / "


@pytest.mark.parametrize(
    ("script", "name", "old", "new"),
    [
        (
            f"Bot: May I have your name? / Dana K / Bot: Thanks. / {TRANSFER}hello / Bot: May I have your "
            "name? / Omar H",
            "agent",
            "Dana K",
            "Omar H",
        ),
        (
            f"Bot: May I have your name? / Dana K / Bot: Thanks. / {TRANSFER}this is Omar H, how can I "
            "help you?",
            "agent",
            "Dana K",
            "Omar H",
        ),
        (
            f"Bot: The group number? / 55120 / Bot: Thanks. / {TRANSFER}hi / Bot: What is the group "
            "number? / 55129",
            "group",
            "55120",
            "55129",
        ),
        (
            "Bot: The group number? / 55120 / Bot: Is the plan active? / yes / Bot: That is all. / "
            "sorry, I gave you the wrong group number earlier, it's 55129",
            "group",
            "55120",
            "55129",
        ),
        (
            "Bot: The group number? / 55120 / Bot: So the group number is 55120, correct? / no, it's 55129",
            "group",
            "55120",
            "55129",
        ),
    ],
)
def test_a_later_answer_replaces_an_earlier_one(script, name, old, new):
    assert first_suggestion(call_of(script, {name: old}), BENEFITS, name) == new
    assert veto_of(call_of(script, {name: old}), BENEFITS, name)
    assert veto_of(call_of(script, {name: new}), BENEFITS, name) is None


def test_an_hour_long_call_gives_each_of_its_fields_the_right_value():
    rng = random.Random(1)
    script, expected = ["Bot: What is the group number? / 11111"], {"group": "70412"}
    for name, definition in BENEFITS.fields.items():
        for _ in range(60):
            script.append(
                f"Bot: Is code {rng.randrange(99999)} billable? / yes, up to {rng.randrange(900)} units"
            )
        if name == "oon_individual_deductible":
            script.append(f"{TRANSFER}benefits / Bot: What is the group number? / seven oh four one two")
        if definition.kind == "money":
            expected[name] = f"{rng.randrange(1, 90) * 50}.00"
            question = f"Bot: What is the {' '.join(definition.qualifiers)} {definition.triggers[0]}?"
            hold = " / ".join(["Other: Your call will be answered in 5 minutes"] * 20)
            script.append(
                f"{question} / one moment / Bot: Sure. / {hold} / thanks for holding, ${expected[name]}"
            )
    call = call_of(" / ".join(script), expected)
    assert len(call.turns) > 2500
    verdicts = Model.untrained(BENEFITS).check([call])
    assert {verdict.field: verdict.suggestions[0].value for verdict in verdicts} == expected
    assert not any(veto_of(call, BENEFITS, name) for name in ("group", "inn_family_maximum", "mail_copay"))


def test_evidence_numbers_alternatives_and_attempts_as_the_call_does():
    call = answer("code", "55120 / Bot: Could you repeat that? / 55120 | 55129", "55129")
    for alternative in call.turns[3].alternatives:
        alternative.lexical = " ".join(alternative.text)
    (verdict,) = Model.untrained(form_of("code")).check([call])
    assert "Alternative 2 of attempt 2 reads 55129" in verdict.reasons


def test_a_value_named_without_a_question_is_found():
    call = call_of("Bot: Is the plan active? / yes, and the group number is 55120", {"group": "55120"})
    assert first_suggestion(call, BENEFITS, "group") == "55120"
    assert veto_of(call, BENEFITS, "group") is None


def test_a_value_that_nothing_ties_to_the_field_is_vetoed():
    call = call_of("Bot: Anything to note? / yes, 55120", {"group": "55120"})
    assert veto_of(call, BENEFITS, "group")


def test_only_the_bots_whole_words_trigger_a_field():
    call = call_of("the group number is secret / Bot: Any subgroup numbering? / Bot: YOUR NAME, please?", {})
    assert first_questions(call, BENEFITS) == {"agent": 2}


@pytest.mark.parametrize(
    ("kind", "label", "script", "right", "wrong"),
    [
        ("money", "Copay", "the copay is 40-$5", "45.00", "40.00"),
        ("money", "Copay", "it is three not five dollars", None, "3.00"),
        ("code", "Payer ID", "60154. And it's 120 days from date of service.", "60154", "60154120"),
        ("code", "Group number", "seven not four, six not one", "704601", "74"),
        ("date", "Date of birth", "it's 11/3/34", "1934-11-03", "2034-11-03"),
        ("date", "Date received", "came in July 27", "2026-07-27", "2027-07-27"),
        ("date", "Termination date", "effective January 1, 2024, no term date", None, "2024-01-01"),
        ("number", "Filing limit, in days", "hundred and eighty days", "180", "80"),
        ("number", "Filing limit, in days", "15 months", "450", "15"),
        ("number", "Visit limit", "it's unlimited, he's had eleven so far", "unlimited", "11"),
        ("phone", "Fax number", "fax is 800-555-0142. And no, no referral.", "+18005550142", "+18005550199"),
        (
            "email",
            "Email address",
            "kris dot dunne at example dot com / Bot: chris dot dunn at example dot com? / "
            "no, Kris is K R I S and Dunne is D U N N E",
            "kris.dunne@example.com",
            "chris.dunn@example.com",
        ),
        (
            "name",
            "Full name",
            "Steven Marsh / Bot: Steven Marsh? / no, Stephen is S T E P H E N",
            "Stephen Marsh",
            "Steven Marsh",
        ),
        (
            "money",
            "Deductible",
            "it's $500 / Bot: and the copay? / sorry, I was looking at the wrong line, it's $30",
            "500.00",
            "30.00",
        ),
    ],
)
def test_a_field_known_only_by_its_label_gets_its_value(kind, label, script, right, wrong):
    form = Form(fields={"value": FieldDefinition(kind=kind, label=label)})
    script, time = f"Bot: What is the {label.lower().partition(',')[0]}? / {script}", "2026-09-18T15:00:00Z"
    assert veto_of(call_of(script, {"value": wrong}, started_at=time), form)
    if right:
        assert first_suggestion(call_of(script, {"value": None}, started_at=time), form) == right


@pytest.mark.parametrize(
    ("reply", "is_held"), [("Yes, that's it.", False), ("No.", True), ("Yes, except for the end.", True)]
)
def test_a_value_that_was_read_back_needs_the_speakers_agreement(reply, is_held):
    call = answer("code", f"It's 55120. / Bot: 55120, correct? / {reply}", "55120")
    assert bool(veto_of(call, form_of("code"))) == is_held


def test_a_read_back_is_no_second_attempt():
    assert evidence_of("code", "It's 55120. / Bot: So that is 55120? / Yes.").turns == [(1,)]


def test_the_bots_question_says_which_amount_a_bare_label_means():
    form = Form(fields={"value": FieldDefinition(kind="money", label="Copay", triggers=["copay"])})
    script = "Bot: What's the copay at urgent care? / that's $45"
    assert veto_of(call_of(script, {"value": "45.00"}), form) is None
