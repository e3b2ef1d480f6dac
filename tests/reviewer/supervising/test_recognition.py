from dataclasses import replace

import pytest

from autoreview.model import Model
from autoreview.schema.calls import Turn
from reviewer import engine
from reviewer.jobs import chores
from reviewer.models import Access, Call, Field, Item, Measurement, Role
from reviewer.services.decisions import items_send_back
from reviewer.services.retention import erasure
from reviewer.services.scoring import scorer
from reviewer.services.supervision import measuring, recognition
from tests.reviewer.factories import make_call, store
from tests.reviewer.supervising.helpers import review

GOLD = {"group_number": {"value": "AD0156", "gold": "AD0156"}}


def misheard(id, name="Humira", **more):
    call = make_call(id, GOLD, said="8 D 0156", **more)
    call.turns += [
        Turn(speaker="bot", text="Thank you. Which drug is it for?"),
        Turn(speaker="human", text="for you mirror", reference=f"for {name}"),
    ]
    return call


def measure_all():
    scorer.score_all()
    while measuring.measure_next():
        pass


@pytest.fixture
def page(form, client, supervisor):
    """As it is once the workers have done what it asks for."""

    def page(**query):
        client.get("/recognition/", query, headers={"HX-Request": "true"})
        measure_all()
        return client.get("/recognition/", query)

    client.force_login(supervisor)
    return page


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


def test_a_few_fair_calls_replace_no_others_and_many_give_only_the_rates(page, monkeypatch):
    monkeypatch.setattr(recognition, "FEWEST_FAIR_CALLS", 2)
    store(misheard("c1"), misheard("c2"))
    assert "no fair calls" in page().text
    store(make_call("c3", GOLD), fair=True)
    response = page()
    assert response.context["report"].total.utterances == 5
    assert "fewer than" in response.text

    store(make_call("c4", GOLD), fair=True)
    response = page()
    assert (response.context["report"].total.meaning_preserved, response.context["found"].rated) == (1, 2)
    assert response.context["report"].phrases == ["Humira"]
    assert "No error changed the meaning" not in response.text


def test_the_page_reads_no_call_and_the_clock_has_the_latest_read(page, client, monkeypatch):
    store(misheard("c1"), misheard("c2"), fair=True)
    chores.sweep_measuring()
    measure_all()
    monkeypatch.delattr(engine, "recognition_measures")
    assert client.get("/recognition/", {"phrases": 1}).text == "Humira\n"

    store(misheard("c3"), fair=True)
    waiting = client.get("/recognition/", {"phrases": 1}).text
    assert "reviewed calls: 2 of 3" in waiting
    assert "Humira" not in waiting
    assert page().context["report"].total.utterances == 4  # a call that cannot be read costs only itself


def test_the_figures_follow_reviews_undoing_revisions_and_definitions(page, reviewer):
    def counts():
        total = page().context["report"].total
        return total.utterances, total.errors

    store(make_call(said="8 D 0156"))
    scorer.score_all()
    review(Item.objects.all(), reviewer)
    assert counts() == (1, 1)
    review(Item.objects.all(), reviewer, "8D0156")
    assert counts() == (1, 0)
    items_send_back(Item.objects.all(), user=reviewer)
    assert counts() == (0, 0)
    review(Item.objects.all(), reviewer)
    Call.objects.update(fairness="")
    assert counts() == (1, 1)
    store(make_call(fields=GOLD, said="8 D 0157", revision=2))
    assert counts() == (1, 2)
    Field.objects.filter(name="group_number").delete()
    assert counts() == (0, 0)


def test_a_change_while_a_call_is_being_read_is_not_lost(page, client, reviewer, monkeypatch):
    store(make_call(fields=GOLD, said="8 D 0156"))
    client.get("/recognition/")
    read = engine.recognition_measures

    def overtaken(calls, forms):
        monkeypatch.undo()
        review(Item.objects.all(), reviewer, "8D0156")
        client.get("/recognition/")
        return read(calls, forms)

    monkeypatch.setattr(engine, "recognition_measures", overtaken)
    measure_all()
    assert client.get("/recognition/").context["report"].total.errors == 0


def test_an_erased_calls_words_go_with_it(page):
    store(misheard("c1"), misheard("c2"), fair=True)
    assert page(phrases=1).text == "Humira\n"
    erasure.call_erase(Call.objects.get(external_id="c1"))
    assert (page(phrases=1).text, Measurement.objects.count()) == ("", 1)


def test_scoring_goes_first(page, client):
    store(misheard("c1"), make_call("c2"))
    client.get("/recognition/")
    assert not measuring.measure_next()
    scorer.score_all()
    assert measuring.measure_next()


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
    assert "Ozempic" not in page(client="Birch", phrases=1).text
    store(misheard("c2", "Humira", client="Birch", revision=2))
    assert page(phrases=1).text == ""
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
