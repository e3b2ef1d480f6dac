"""Free conversation, on the sample's calls, which the shipped reader was never taught."""

from dataclasses import replace
from pathlib import Path

import pytest

import autoreview
from autoreview.formats import read_calls
from autoreview.kinds.audible import identity
from autoreview.kinds.values import same
from autoreview.link.heads import Heads
from autoreview.model import Model
from autoreview.schema.forms import FieldDefinition, Form, load_form
from autoreview.schema.reasons import Reason
from autoreview.training import train
from tests.autoreview.speech import call_of

TALK = Path(autoreview.__file__).parent / "sample" / "talk"
FORM = load_form(TALK / "benefits.toml")
LATER = list(read_calls(TALK / "benefits-dev.jsonl.gz", FORM))[:12]
GOLD = {(call.id, name): given.gold for call in LATER for name, given in call.fields.items()}


def is_gold(value, verdict):
    return same(value, GOLD[verdict.call, verdict.field], FORM.fields[verdict.field], FORM.locale)


@pytest.fixture(scope="module")
def model():
    earlier = list(read_calls(TALK / "benefits-train.jsonl.gz", FORM))[:70]
    return train(earlier, FORM, precision=0.95)


@pytest.fixture(scope="module")
def verdicts(model):
    return model.check(LATER)


@pytest.mark.parametrize("of_nulls", [False, True])
def test_values_and_nulls_each_keep_the_promise(verdicts, of_nulls):
    own = [verdict for verdict in verdicts if (verdict.value is None) == of_nulls]
    approved = [is_gold(verdict.value, verdict) for verdict in own if verdict.decision == "approve"]
    assert len(approved) > 0.6 * len(own)
    assert sum(approved) >= 0.95 * len(approved)


def test_the_proposal_is_right_more_often_than_the_bot(verdicts):
    assert sum(is_gold(v.proposal, v) for v in verdicts) > sum(is_gold(v.value, v) for v in verdicts)


def test_an_approved_value_points_to_its_words(verdicts):
    turns = {call.id: call.turns for call in LATER}
    for verdict in (v for v in verdicts if v.decision == "approve" and v.value):
        assert verdict.passages
        assert all(turns[verdict.call][turn].best[start:end].strip() for turn, start, end in verdict.passages)


def test_the_heads_are_saved_with_the_model(model, verdicts):
    assert Model.loads(model.dumps()).check(LATER[:2]) == verdicts[: 2 * len(FORM.fields)]
    without = replace(model, corrector=replace(model.corrector, heads=Heads()))
    assert without.check(LATER[:2]) != verdicts[: 2 * len(FORM.fields)]


def test_a_call_is_judged_alike_alone_and_among_others(model):
    short = [call.model_copy(update={"turns": call.turns[:size]}) for size, call in enumerate(LATER)]
    calls = [*short[:5], LATER[0], *short[5:], *short]
    assert model.check(calls) == [verdict for call in calls for verdict in model.check([call])]


def test_a_model_reads_with_the_labels_that_it_was_certified_with(model, verdicts):
    fields = {name: old.model_copy(update={"label": "Anything"}) for name, old in FORM.fields.items()}
    today = Form.model_validate(FORM.model_dump() | {"fields": fields})
    assert model.check(LATER[:1], today) == verdicts[: len(FORM.fields)]


CLAIMS = Form.model_validate(
    {
        "groups": {"claims": {"key": "day"}},
        "fields": {
            "claims.day": {"kind": "date"},
            "claims.paid": {"kind": "money", "label": "Amount the plan paid"},
        },
    }
)


@pytest.mark.parametrize("days", [["2026-03-04", "2026-04-10"], ["2026-04-10", "2026-03-04"]])
def test_each_value_goes_to_its_own_row(days):
    script = (
        "Bot: I am calling about two claims, March 4th and April 10th. What did you pay on them? / "
        "We paid $80.10 on the March one and $212.40 on April."
    )
    call = call_of(script, {"claims": [{"day": day, "paid": None} for day in days]})
    first = [verdict.suggestions[0].value for verdict in Model.untrained(CLAIMS).check([call])]
    assert dict(zip(days, first, strict=True)) == {"2026-03-04": "80.10", "2026-04-10": "212.40"}


def test_a_field_that_the_bot_left_out_is_flagged_only_if_the_call_gives_it():
    labels = {"group": ("code", "Group number"), "copay": ("money", "Copay"), "fax": ("phone", "Fax number")}
    form = Form(
        fields={name: FieldDefinition(kind=kind, label=label) for name, (kind, label) in labels.items()}
    )
    call = call_of("Bot: What is the group number? / It's 55120, and the copay is $25.", {"group": "55120"})
    _, left_out = Model.untrained(form).check([call])
    assert (left_out.field, left_out.proposal, left_out.code) == ("copay", "25.00", Reason.LEFT_OUT)


def test_a_form_on_which_the_reader_was_always_sure_settles_nothing_that_it_doubts(model):
    heads = replace(model.corrector.heads, usual=dict.fromkeys(model.corrector.heads.usual, 0.8))
    strict = replace(model, corrector=replace(model.corrector, heads=heads))
    beliefs = {
        name: [
            s.evidence.belief_in(identity(s.evidence.live_audible)) for s in own.scores(LATER) if is_open(s)
        ]
        for name, own in (("usual", model), ("strict", strict))
    }
    assert min(beliefs["usual"]) < 0.8 <= min(beliefs["strict"])


def is_open(score):
    return score.evidence.live and not score.veto and not score.source
