from dataclasses import replace

import pytest

from autoreview.model import Model
from autoreview.schema.calls import Turn
from reviewer.models import Access, Call, Item, Role
from reviewer.services.scoring import scorer
from tests.reviewer.factories import make_call, store

GOLD = {"group_number": {"value": "AD0156", "gold": "AD0156"}}


def misheard(id, name="Humira", **more):
    call = make_call(id, GOLD, said="8 D 0156", **more)
    call.turns += [
        Turn(speaker="bot", text="Thank you. Which drug is it for?"),
        Turn(speaker="human", text="for you mirror", reference=f"for {name}"),
    ]
    return call


@pytest.fixture
def page(form, client, supervisor):
    client.force_login(supervisor)
    return lambda **query: client.get("/recognition/", query)


def test_the_page_shows_both_rates_and_says_where_references_are_pseudo_labels(page):
    store(
        misheard("c1"), misheard("c2", payer="<b>Summit"), make_call("c3", GOLD), make_call("c4"), fair=True
    )
    response = page()
    total = response.context["report"].total
    assert (total.utterances, total.pseudo_labelled, total.preserved) == (5, 3, 1)
    for text in (
        "20.0%",
        "3 of 5 references are pseudo-labels",
        "&lt;b&gt;Summit",
        "Group number",
        "3 fair calls",
    ):
        assert text in response.text
    assert page(phrases=1).text == "Humira\n"
    assert Access.objects.filter(via="recognition report").count() == 2


def test_calls_that_are_not_fair_count_only_where_there_are_no_others(page):
    store(misheard("c1"))
    Call.objects.update(fairness="")
    assert "no fair calls" in page().text
    store(make_call("c2", GOLD), fair=True)
    assert page().context["report"].total.meaning_preserved == 1


def test_an_empty_period_and_a_bad_one(page):
    store(misheard("c1"))
    assert "Nothing to measure" in page(start="2020-01-01", end="2020-01-31").text
    assert page(start="2020-02-01", end="2020-01-01", phrases=1).status_code == 400


def test_only_supervisors_see_it_and_only_their_clients(page, client, reviewer, make_user):
    store(
        misheard("c1"), misheard("c2"), *(misheard(id, "Ozempic", client="Birch") for id in "ab"), fair=True
    )
    assert page(client="Birch", phrases=1).text == "Ozempic\n"
    client.force_login(make_user("lee", Role.SUPERVISOR, clients=["Alder"]))
    assert page(phrases=1).text == "Humira\n"
    assert page(client="Birch", phrases=1).text == ""
    client.force_login(reviewer)
    assert page().status_code == 403


def test_the_word_model_shades_flagged_and_audited_fields_alike(form, client, reviewer, monkeypatch):
    class Doubter(Model):
        def check(self, calls, form, llm=None):
            verdicts = super().check(calls, form)
            return [
                v if v.call == "flagged" else replace(v, decision="approve", certified=True) for v in verdicts
            ]

        def shade(self, calls, verdicts):
            return [replace(verdict, doubts={1: (0.9, 0, 0.4, 0, 0, 0)}) for verdict in verdicts]

    monkeypatch.setattr(scorer, "_model", lambda version: Doubter.untrained(form))
    store(make_call("flagged"), make_call("audited"), make_call("approved"))
    Call.objects.filter(external_id="audited").update(audit=True)
    scorer.score_all()
    assert [bool(item.evidence.verdict.doubts) for item in Item.objects.order_by("pk")] == [True, True, False]
    client.force_login(reviewer)
    shown = client.get("/review/").text
    assert '"text": "A", "doubt": "much"' in shown
    assert '"text": "zero", "doubt": "some"' in shown
