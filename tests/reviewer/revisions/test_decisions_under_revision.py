"""What becomes of scores, decisions and audits when their call is revised."""

import pytest
from django.utils.html import strip_tags

from reviewer.models import Call, Decision, Installation, Item, Pause
from reviewer.services.delivery import feed
from reviewer.services.intake import fields
from reviewer.services.promise import audits
from reviewer.services.review import reviewing, undoing
from reviewer.services.scoring import scorer, training
from tests.reviewer.data.helpers import retrain
from tests.reviewer.factories import FORM
from tests.reviewer.forms.claims import APRIL, CLAIMS, MARCH, claims_call
from tests.reviewer.outside import settle
from tests.reviewer.revisions.revised_calls import OTHER, OTHER_SAID, SAID, group, name, revision, send, state
from tests.reviewer.supervising.helpers import DOUBTFUL, GOOD, Judge, activate_model, review

pytestmark = pytest.mark.usefixtures("form")


def delivered(field="group_number"):
    results = [result for result in feed.feed_read(0, 1000)[0] if result["field"] == field]
    return [(result["status"], result["value"], result["live_value"]) for result in results]


def decide(item, user, value):
    return reviewing.item_settle(reviewing.Sighting(item, item.version, user), value, FORM)


def test_a_changed_value_alone_is_scored_again_and_delivered(judge):
    send(revision())
    send(revision(2, OTHER))
    send(revision(3, DOUBTFUL, priority=1))
    assert delivered() == [
        ("auto_approved", GOOD, GOOD),
        ("pending", None, OTHER),
        ("auto_approved", OTHER, OTHER),
        ("pending", None, DOUBTFUL),
    ]
    assert (group().status, len(delivered("agent_name"))) == ("needs_review", 1)


def test_a_flagged_value_may_be_approved_once_it_is_mended(judge):
    send(revision(1, DOUBTFUL))
    send(revision(2))
    assert state(group()) == ("auto_approved", GOOD, None)


@pytest.mark.parametrize("change", [{"greeting": "Hi"}, {"metadata": {"bot_version": "2"}}])
def test_no_approval_outlives_what_the_model_read(judge, change):
    send(revision())
    send(revision(2, **change), score=False)
    assert {item.status for item in Item.objects.all()} == {"pending"}


def test_scores_of_the_old_revision_are_discarded(judge, monkeypatch):
    class Overtaken(Judge):
        def check(self, calls, form, llm):
            send(revision(2, DOUBTFUL), score=False)
            return super().check(calls, form, llm)

    monkeypatch.setattr(scorer, "_model", lambda version: Overtaken())
    send(revision())
    assert (group().status, delivered()) == ("needs_review", [])


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"priority": 9}, ("approved", GOOD, "rita")),
        ({"greeting": "Good morning"}, ("approved", GOOD, "rita")),
        ({"value": OTHER}, ("corrected", GOOD, "rita")),
        ({"value": {"value": GOOD, "expected": GOOD}}, ("approved", GOOD, "rita")),
        ({"value": {"value": GOOD, "expected": OTHER}}, ("needs_review", None, None)),
        ({"said": OTHER_SAID}, ("needs_review", None, None)),
    ],
)
def test_a_persons_decision_stands_unless_its_evidence_changed(judge, reviewer, change, expected):
    send(revision())
    decide(group(), reviewer, GOOD)
    decided_at = group().decided_at
    send(revision(2, **change))
    assert (state(group()), group().decided_at) == (expected, expected[1] and decided_at)
    assert delivered()[-1][1:] == (expected[1], group().live_value)


def test_a_decision_with_no_answer_behind_it_rests_on_the_whole_call(reviewer):
    send(revision(fields={"reference_number": None}))
    reference = Item.objects.filter(field="reference_number")
    settle(reference.get(), reviewer, None)
    send(revision(2, fields={"reference_number": None}, greeting="It is 7781, before you ask"))
    assert reference.get().status == "needs_review"


def test_deciding_the_same_again_leaves_the_result_as_it_was_delivered(judge, reviewer):
    send(revision())
    decide(group(), reviewer, OTHER)
    decided_at, told = group().decided_at, delivered()
    decide(group(), reviewer, OTHER)
    assert (group().decided_at, delivered()) == (decided_at, told)


def test_a_standing_decision_can_still_be_opened_when_its_turns_have_moved(reviewer, client):
    send(revision())
    decide(group(), reviewer, GOOD)
    send(revision(2, turns=revision().turns[3:]))
    client.force_login(reviewer)
    assert (group().status, group().evidence.verdict.attempts) == ("approved", ((1,),))
    for page in (f"/review/?item={group().pk}", f"/calls/{group().call_id}/"):
        assert "five six" in strip_tags(client.get(page, follow=True).text)


def test_a_page_that_shows_the_old_revision_cannot_save(reviewer):
    send(revision())
    seen = reviewing.Sighting(group(), group().version, reviewer)
    send(revision(2, OTHER, said=OTHER_SAID))
    with pytest.raises(reviewing.Stale):
        reviewing.item_settle(seen, GOOD, FORM)


def test_an_escalated_value_stays_with_the_supervisors(reviewer):
    send(revision())
    reviewing.item_escalate(reviewing.Sighting(group(), 0, reviewer), "Unclear")
    send(revision(2, OTHER))
    assert Item.objects.escalated().get().live_value == OTHER


def test_undo_never_brings_back_the_old_revision_nor_credits_the_sender(judge, reviewer, supervisor):
    send(revision())
    first = decide(group(), reviewer, GOOD)
    send(revision(2, OTHER, metadata={"queue": "7"}))
    assert undoing.decision_undo(first.pk, reviewer) is None
    undoing.decision_undo(decide(group(), supervisor, OTHER).pk, supervisor)
    assert state(group()) == ("corrected", GOOD, "rita")
    undoing.decision_undo(decide(name(), supervisor, "Mario Lopez").pk, supervisor)
    assert state(name()) == ("needs_review", None, None)  # the model's approval has not become gold


def test_a_revision_replaces_an_imported_gold_value_but_not_a_reviewers(reviewer):
    send(revision(1, {"value": GOOD, "gold": "ZZ1111"}))
    assert send(revision(2, {"value": GOOD, "gold": GOOD}, said=OTHER_SAID)) == "revised"
    assert delivered() == [("approved", GOOD, GOOD)]
    decide(group(), reviewer, OTHER)
    assert send(revision(3, {"value": GOOD, "gold": "ZZ2222"})) == "conflict"
    assert send(revision(3, {"value": GOOD, "gold": GOOD}, said=OTHER_SAID)) == "revised"
    assert state(group()) == ("corrected", OTHER, "rita")


def test_a_row_that_has_become_another_is_reviewed_again(reviewer):
    fields.fields_define(CLAIMS)
    send(claims_call(rows=[MARCH, APRIL]))
    for item in Item.objects.filter(field__endswith="paid"):
        settle(item, reviewer, item.live_value)
    send(claims_call(rows=[MARCH, MARCH | {"served": "2026-05-01"}]).model_copy(update={"revision": 2}))
    found = dict(Item.objects.values_list("field", "status"))
    assert (found["claims.0.paid"], found["claims.1.paid"]) == ("approved", "needs_review")
    assert Item.objects.get(field="claims.1.served").value == "2026-05-01"


def test_a_call_can_be_moved_to_another_form(reviewer):
    fields.fields_define(CLAIMS)
    given = {"group_number": GOOD, "agent_name": "Maria", "claims": [MARCH]}
    send(revision(fields=given))
    review([group(), name()], reviewer)
    send(revision(2, fields=given, metadata={"form": "claims"}))
    assert (group().field_id, group().status, name().status) == (
        "claims:group_number",
        "needs_review",
        "undefined",
    )
    assert Item.objects.get(field="claims.0.paid").status == "needs_review"


@pytest.mark.parametrize(("first", "pauses"), [("8D0156", True), (None, False), ("ad-0156", False)])
def test_resending_corrected_values_hides_no_error_from_the_audits(judge, reviewer, first, pauses):
    Installation.objects.update(audit_rate=1)
    ids = [f"c{number}" for number in range(12)]
    send(*(revision(1, first, id=id) for id in ids))
    review([group(id) for id in ids[:6]], reviewer, GOOD)
    send(*(revision(2, DOUBTFUL, id=id) for id in ids), *(revision(3, id=id) for id in ids))
    activate_model()
    scorer.score_all()
    assert {group(id).status for id in ids[6:]} == {"needs_review"}
    review([group(id) for id in ids[6:]], reviewer, GOOD)
    audited = Item.objects.filter(audits.AUDITED, model=judge)
    assert (audited.count(), audited.filter(audits.WRONG).count()) == (12 * bool(first), 12 * pauses)
    audits.audits_check()
    assert Pause.objects.exists() == pauses


@pytest.mark.parametrize(
    ("fair", "scored", "learned"),
    [(True, True, ("8D0156", "eight D")), (True, False, (OTHER, SAID)), (False, True, (GOOD, SAID))],
)
def test_a_certificate_counts_the_revision_that_was_first_scored(reviewer, fair, scored, learned):
    send(revision(1, "8D0156", said="eight D"), score=scored)
    Call.objects.update(**{} if fair else {"fairness": ""})
    send(revision(2, OTHER))
    send(revision(3, client="Birch"))
    review([group()], reviewer, GOOD)
    (call,) = training.calls_with_gold([group().call_id], Installation.load().forms())
    field = call.fields["group_number"]
    assert ((field.value, call.turns[-1].best), field.gold, call.tag("client")) == (learned, GOOD, "Birch")
    assert not Decision.objects.filter(source="model").exists()


def test_a_real_retrain_reads_a_revised_call(reviewer):
    send(revision(1, "8D0156", said="eight D"))
    send(revision(2))
    review([group()], reviewer, GOOD)
    version = retrain()
    assert (version.state, version.label_count) == ("ready", 1)
