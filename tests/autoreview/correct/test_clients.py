"""Clients share formats, and nothing that gives one of their values away."""

import random
from collections import Counter
from dataclasses import replace
from string import ascii_uppercase, digits

import pytest

from autoreview.correct.corrector import Corrector
from autoreview.correct.history import History, Record
from autoreview.model import Model
from autoreview.training import train
from tests.autoreview.speech import answer, call_of, form_of

PAYER = "Harborline"


def verdict_on(kind, said, history, client="Alder", payer=PAYER):
    """`history` holds Birch's gold values."""
    records = Counter(Record("value", payer, "Birch", value) for value in history)
    model = replace(Model.untrained(form_of(kind)), corrector=Corrector(history=History(records)))
    (verdict,) = model.check([answer(kind, said, metadata={"payer": payer, "client": client})])
    return verdict


def suggested(*args, **more):
    return [suggestion.value for suggestion in verdict_on(*args, **more).suggestions]


@pytest.mark.parametrize("payer", [PAYER, ""])
@pytest.mark.parametrize(
    ("kind", "said", "known", "secret"),
    [
        ("code", "C 8 F 1 H", "C8F1HD", "C8F1HD"),
        ("phone", "303 555 010", "3035550108", "+13035550108"),
        ("name", "Zebulina K", "ZEBULYNA K", "Zebulyna K"),
        ("name", "Zebulina K", "ZEBULYNA R", "Zebulyna K"),  # a part of a name
    ],
)
def test_a_known_value_is_offered_to_its_own_client_alone(kind, said, known, secret, payer):
    assert secret in suggested(kind, said, [known] * 3, client="Birch", payer=payer)
    for client in ("Alder", "birch", ""):
        assert secret not in suggested(kind, said, [known] * 3, client=client, payer=payer)


def test_no_reason_says_that_another_client_has_the_value():
    def reasons(client):
        return verdict_on("code", "C 8 F 1 H D", ["C8F1HD"], client).suggestions[0].evidence

    assert "Confirmed once before for this payer" in reasons("Birch")
    assert reasons("Alder") == ("The answer reads C8F1HD",)


@pytest.mark.parametrize("seed", range(20))
def test_a_verdict_is_the_same_whichever_few_codes_another_client_has(seed):
    chance = random.Random(seed)

    def codes():
        places = (ascii_uppercase, ascii_uppercase, digits, digits, digits, digits)
        return sorted({"".join(map(chance.choice, places)) for _ in range(4)}) * 5

    theirs = codes()
    said = " ".join(theirs[0][: chance.choice([5, 6])])
    assert verdict_on("code", said, theirs) == verdict_on("code", said, codes())


def test_a_template_never_spells_out_a_value_from_its_near_twins():
    secret = "48151623"
    twins = [secret[:place] + digit + secret[place + 1 :] for place in range(8) for digit in digits]
    history = History(Counter(Record("value", PAYER, "Birch", code) for code in twins))
    assert history.scope("value", PAYER, "Alder").formats.templates(8) == ["4815####"]


def test_a_payers_format_still_serves_every_client():
    history = [f"Q{number:05}" for number in random.Random(0).sample(range(10**5), 60)]
    best = verdict_on("code", "1 2 3 4 5", history).suggestions[0]
    assert (best.value, best.evidence[-1]) == ("Q12345", "Fits this payer's format")


@pytest.mark.parametrize(
    ("kind", "said", "known", "recalled"),
    [
        ("code", "C 8 F 1 H", "C8F1HD", {"C8F1HD": "C8F1HD"}),
        ("code", "C 8 F 1 H D", "C8F1HD", {}),
        ("name", "Zebulina K", "ZEBULYNA R", {"Zebulyna K": "Zebulyna R", "Zebulyna R": "Zebulyna R"}),
    ],
)
def test_a_suggestion_names_the_known_value_that_supplied_it(kind, said, known, recalled):
    suggestions = verdict_on(kind, said, [known] * 3, client="Birch").suggestions
    assert {one.value: one.recalled_from for one in suggestions if one.recalled_from} == recalled


def test_a_simulated_calls_value_is_known_to_nobody():
    def knows(**metadata):
        call = call_of(
            "Bot: The group number? / C 8 F 1 H D", {"value": {"gold": "C8F1HD"}}, metadata=metadata
        )
        return "C8F1HD" in train([call], form_of("code")).corrector.history.scope("value", "", "").known

    assert (knows(), knows(simulated=True)) == (True, False)
