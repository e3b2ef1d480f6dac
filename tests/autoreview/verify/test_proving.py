"""The test that ends a probation, by simulation with known truth, and what makes a call unlike others."""

import numpy as np
import pytest

from autoreview.schema.calls import Call
from autoreview.schema.certificates import CONFIDENCE, Certificate
from autoreview.schema.profiles import Coverage, Profile, Promise, talk_of
from autoreview.verify.probation import Audit, progress


def audits(rng, calls, error_rate, together=False, most=6):
    sizes = rng.integers(1, most + 1, calls)
    wrong = sizes * (rng.random(calls) < error_rate) if together else rng.binomial(sizes, error_rate)
    return np.column_stack([sizes - wrong, wrong, np.zeros(calls)])


def ever_proven(run, target):
    """Looking after every fifth call."""
    return any(progress(run[:end], target).proven for end in range(5, len(run) + 1, 5))


@pytest.mark.parametrize(("together", "most"), [(False, 1), (False, 6), (True, 40)])
def test_a_target_that_is_only_just_missed_is_rarely_proved_however_often_we_look(together, most):
    rng = np.random.default_rng(1)
    runs = [audits(rng, 150, 0.1, together, most) for _ in range(200)]
    assert np.mean([ever_proven(run, 0.9) for run in runs]) <= 1 - CONFIDENCE


def test_a_bot_that_is_well_above_the_target_soon_proves_it():
    rng = np.random.default_rng(2)
    assert np.mean([progress(audits(rng, 1000, 0.002), 0.99).proven for _ in range(100)]) >= 0.95


def test_leaving_the_wrong_values_unreviewed_proves_nothing():
    rng = np.random.default_rng(3)
    assert not any(progress(audits(rng, 3000, 0.03)[:, [0, 2, 1]], 0.99).proven for _ in range(50))


def test_a_later_backlog_does_no_harm_but_later_errors_do():
    good = [Audit(3, 0)] * 400
    assert progress(good + [Audit(0, 0, 3)] * 500, 0.99).proven
    assert not progress(good + [Audit(2, 1)] * 20, 0.99).proven


@pytest.mark.parametrize("so_far", [[], [Audit(3, 0)] * 100, [Audit(1, 1)] * 3])
def test_the_calls_that_are_said_to_be_needed_are_just_enough(so_far):
    needed = progress(so_far, 0.99).calls_needed
    ends = [progress(so_far + [Audit(2, 0)] * more, 0.99) for more in (needed - 1, needed)]
    assert [(end.proven, end.calls_needed, end.share == 1) for end in ends] == [
        (False, 1, False),
        (True, 0, True),
    ]


def call(*alternatives, **metadata):
    turns = [{"speaker": "bot", "text": "Copay?"}, {"speaker": "human", "alternatives": alternatives}]
    return Call.model_validate({"id": "c", "turns": turns, "metadata": metadata})


def certified_on(known):
    figures = {"approved": 400, "errors": 1, "covered": True, "missed": False, "proven": True}
    coverage = [Coverage(profile=Profile.of(known), promise=Promise(), **figures)]
    return Certificate(target=0.99, fields={}, coverage=coverage)


PLAIN = {"text": "ten"}
SCORED = {**PLAIN, "confidence": 0.9}
FULL = {**SCORED, "words": [{"word": "ten", "confidence": 0.9}]}


@pytest.mark.parametrize(
    ("now", "reason"),
    [
        (call(FULL, PLAIN, bot_version=7, payer="New"), ""),
        (call(FULL, PLAIN, bot_version="8"), "bot_version “8”"),
        (call(FULL, PLAIN), "no bot_version"),
        (call(FULL, bot_version="7"), "no alternatives"),
        (call(SCORED, PLAIN, bot_version="7"), "no word confidences"),
        (call(PLAIN, bot_version="7"), "no alternatives, no confidences, no word confidences"),
    ],
)
def test_a_call_is_unlike_if_its_source_is_another_or_evidence_has_gone(now, reason):
    assert certified_on(call(FULL, PLAIN, bot_version="7")).unlike(Profile.of(now), Promise()) == reason


def test_more_evidence_is_no_difference_but_another_promise_is():
    certificate, richer = certified_on(call(PLAIN)), Profile.of(call(FULL, PLAIN))
    assert not certificate.unlike(richer, Promise())
    assert certificate.unlike(richer, Promise(nulls=True))


def test_talk_is_told_by_its_words_alone():
    assert talk_of(call({"text": "Ten,  dollars."}, PLAIN)) == talk_of(call({"text": "ten dollars"}, a=1))
    assert talk_of(call({"text": "ten dollars"})) != talk_of(call({"text": "two dollars"}))
    every_mark = "x".join(map(chr, range(1, 128)))
    assert talk_of(call({"text": every_mark})) == talk_of(call({"text": f"“{every_mark}”"}))
