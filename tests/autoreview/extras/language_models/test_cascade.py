"""Training and checking with an LLM, played by a fake server."""

import json
import zlib
from dataclasses import replace

import pytest

from autoreview.extras.evaluation.methods import compare
from autoreview.extras.evaluation.metrics import measure
from autoreview.extras.language_models.cascade.components import NO_LLM, OTHER_LLM
from autoreview.extras.language_models.cascade.extras import Extras
from autoreview.extras.language_models.cascade.stage import HOPELESS
from autoreview.extras.language_models.llm.client import Failure
from autoreview.extras.language_models.llm.direct import is_for_hosted_tuning
from autoreview.model import Model
from autoreview.training import cross_fit
from tests.fake_llm import Raw, fake_llm
from tests.llm_oracle import FORM, oracle, sample

# Without payers there is one pass less; the first calls are not fair, and so choose the components.
CALLS = [call.model_copy(update={"metadata": {}}) for call in sample("train")[:220]]
FAIR = {call.id for call in CALLS[120:]}
DEV = sample("dev")[:30]
KNOWING = oracle([*CALLS, *DEV])


def train_with(reply, calls=CALLS, fair=FAIR, **settings):
    with fake_llm(reply) as server:
        return cross_fit(calls, FORM, 0.95, fair, lambda *_: None, Extras(server.client(**settings)))


@pytest.fixture(scope="module")
def model():
    return Model.loads(train_with(KNOWING)[0].dumps())


def approved(verdicts):
    return {(v.call, v.field) for v in verdicts if v.decision == "approve"}


def test_a_component_that_helps_is_used_and_approves_more(model):
    assert model.cascade.stage.names[0] == "llm-extraction"
    assert model.cascade.summary()[0].startswith("LLM extraction is used: on ")
    with fake_llm(KNOWING) as server:
        totals = {
            x["method"]: x for x in measure(compare(model, DEV, server.client())) if x["field"] == "all"
        }
    assert totals["auto-review"]["recall"] > totals["fast-path"]["recall"]
    assert totals["auto-review"]["errors"] <= totals["fast-path"]["errors"]
    assert totals["llm-verification"]["precision"] > 0.98
    assert totals["llm-extraction"]["exact_match"] > 0.95


def test_only_unsure_fields_are_asked_about_and_vetoes_stand(model):
    fast = list(replace(model, cascade=None).scores(DEV))
    with fake_llm(KNOWING) as server:
        scores = list(model.scores(DEV, llm=server.client()))
    pairs = [(old, new) for old, new in zip(fast, scores, strict=True) if not old.source]
    moved = [old for old, new in pairs if old.probability != new.probability]
    assert 0 < len(moved) <= len(server.requests) <= 3 * len(moved)
    assert all(HOPELESS <= old.probability < 0.95 and not old.veto for old in moved)
    assert [old.veto for old in fast] == [new.veto for new in scores]


@pytest.mark.parametrize(
    ("reply", "settings", "cause"),
    [
        (Raw(503), {}, Failure.DOWN.value),
        ("As a language model, I agree.", {}, Failure.NONSENSE.value),
        ({"value": None}, {"daily_tokens": 0}, Failure.CAPPED.value),
        ({"value": None}, {"model": "another"}, OTHER_LLM.reason),
        ({"value": None}, None, NO_LLM.reason),
    ],
)
def test_fields_that_need_a_failing_llm_go_to_review_and_the_rest_do_not(model, reply, settings, cause):
    with fake_llm(lambda *_: reply) as server:
        verdicts = model.check(DEV, llm=None if settings is None else server.client(**settings))
    assert {verdict.outage for verdict in verdicts} == {None, cause}
    assert approved(verdicts)
    assert all(
        verdict.probability >= 0.95
        for verdict in verdicts
        if verdict.decision == "approve" and not verdict.derives_from
    )
    failed = {(verdict.call, verdict.field) for verdict in verdicts if verdict.outage}
    built = {(v.call, v.field) for v in verdicts if any((v.call, name) in failed for name in v.derives_from)}
    assert approved(verdicts).isdisjoint(failed | built)


def test_an_llm_that_guesses_is_saved_but_not_used():
    def guessing(data, request):
        heads = zlib.crc32(json.dumps(data).encode()) % 2 == 0
        return {"correct": heads} if "value" in data else {"value": None}

    model, _ = train_with(guessing, CALLS[:80], {call.id for call in CALLS[70:80]})
    assert model.cascade.components.names == ["llm-extraction", "llm-verification"]
    assert model.cascade.stage.names == ()
    extraction, verification = model.cascade.findings
    assert extraction.note.endswith("no clear gain")
    assert "made no sense" in verification.note
    assert not any(verdict.outage for verdict in model.check(DEV))


def test_calls_that_choose_components_or_tuned_a_hosted_model_do_not_certify():
    calls = sorted(CALLS[:40], key=lambda call: call.started_at)
    model, (held_out,) = train_with(KNOWING, calls, None, tuned_model="ft:fake")
    unseen = [call.id for call in calls if not is_for_hosted_tuning(call.id)]
    assert list(dict.fromkeys(example.id for example, _ in held_out)) == unseen[len(unseen) // 5 :]
    assert sum(figures.labels for figures in model.certificate.fields.values()) == len(held_out)
    assert "hosted-verification" in model.cascade.components.names
