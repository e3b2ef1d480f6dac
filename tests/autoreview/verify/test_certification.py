"""The promise, by simulation: with the truth known, certificates are false at most 5% of the time."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy.stats import binom

from autoreview.verify.certify import VETOED, Trials, certify, certify_thresholds

FIELDS = {"a": None, "b": None, "c": None, "d": None}
DRAWS = 400


def trials_of(score, right, settled=None, field=None, source=None):
    count = len(score)
    return Trials(
        field=np.array(list(FIELDS))[np.arange(count) % 4] if field is None else np.array(field),
        call=np.arange(count) // 4,
        score=np.array(score, float),
        right=np.array(right, bool),
        settled=np.ones(count, bool) if settled is None else np.array(settled, bool),
        stranger=np.zeros(count, bool),
        source=np.arange(count) if source is None else np.array(source),
    )


@dataclass
class World:
    """Calls of four fields. The true chance of an error is `floor` plus `slope` times the model's doubt."""

    floor: float
    slope: float
    levels: int = 0  # if set, scores are tied at this many levels
    together: bool = False  # a call's fields share their score and their fate

    def risk(self, score):
        return np.minimum(self.floor + self.slope * (1 - score), 1)

    def scores(self, rng, count):
        doubt = 0.25 * rng.random(count) ** 8
        return 1 - (np.floor(doubt * 4 * self.levels) / (4 * self.levels) if self.levels else doubt)

    def draw(self, rng, calls):
        repeat = 4 if self.together else 1
        score = self.scores(rng, calls * 4 // repeat)
        right = rng.random(len(score)) >= self.risk(score)
        return np.repeat(score, repeat), np.repeat(right, repeat)

    def breaks(self, thresholds, target):
        score = self.scores(np.random.default_rng(0), 20_000)
        risks = [self.risk(score[score >= threshold]) for threshold in thresholds.values()]
        return bool(risks) and np.concatenate(risks).mean() > 1 - target


def at_most_five_percent(failures, draws):
    """Allows for the simulation's own sampling error."""
    return failures <= binom.ppf(0.99, draws, 0.05)


@pytest.mark.parametrize(
    ("world", "calls", "target", "useful"),
    [
        pytest.param(World(0.0105, 0), 110, 0.99, False, id="few labels, just below target"),
        pytest.param(World(0.0205, 0), 1000, 0.98, False, id="many labels, just below target"),
        pytest.param(World(0, 1), 1000, 0.99, True, id="calibrated"),
        pytest.param(World(0.002, 3), 1000, 0.98, True, id="overconfident"),
        pytest.param(World(0.008, 2, levels=12), 800, 0.98, True, id="tied scores"),
        pytest.param(World(0.021, 0, levels=1), 300, 0.98, False, id="one score for all"),
        pytest.param(World(0.021, 0, together=True), 500, 0.98, False, id="clustered, just below target"),
        pytest.param(World(0.002, 3, together=True), 2000, 0.98, True, id="clustered"),
    ],
)
def test_the_promise_fails_at_most_one_time_in_twenty(world, calls, target, useful):
    rng = np.random.default_rng(7)
    outcomes = [
        certify_thresholds(trials_of(*world.draw(rng, calls)), target, FIELDS)[0] for _ in range(DRAWS)
    ]
    assert at_most_five_percent(sum(world.breaks(found, target) for found in outcomes), DRAWS)
    if useful:
        assert sum(map(bool, outcomes)) > 0.7 * DRAWS


def test_the_promise_holds_when_reviewers_settle_mostly_flagged_fields():
    """High scores are rarely looked at, and their wrong values are the ones left for later."""
    world, rng, failures = World(0.025, 1), np.random.default_rng(3), 0
    for _ in range(DRAWS):
        score, right = world.draw(rng, 600)
        settled = (score < 0.99) | (rng.random(len(score)) < np.where(right, 0.99, 0.2))
        failures += world.breaks(
            certify_thresholds(trials_of(score, right & settled, settled), 0.98, FIELDS)[0], 0.98
        )
    assert at_most_five_percent(failures, DRAWS)


@pytest.mark.parametrize("world", [World(0.0205, 0), World(0.002, 3)])
def test_the_promise_holds_through_twenty_retrains(world):
    """Each retrain replaces the last, certified or not, so retraining until lucky keeps nothing."""
    rng, draws = np.random.default_rng(5), 60
    failures = np.zeros((draws, 20), bool)
    for draw in range(draws):
        score, right = world.draw(rng, 1000)
        for retrain in range(20):
            count = 200 * (retrain + 1)
            found, _ = certify_thresholds(trials_of(score[:count], right[:count]), 0.98, FIELDS)
            failures[draw, retrain] = world.breaks(found, 0.98)
    assert at_most_five_percent(failures.mean(1).sum(), draws)
    assert at_most_five_percent(failures[:, -1].sum(), draws)


@pytest.mark.parametrize(
    ("count", "errors", "certified"), [(298, 0, 0), (299, 0, 1), (1048, 5, 0), (1049, 5, 1)]
)
def test_the_exact_numbers_of_labels_for_99_percent(count, errors, certified):
    right = ~np.isin(np.arange(count), np.arange(errors) * 101)
    trials = trials_of([0.999] * count, right)
    certificate = certify(Trials(**{**vars(trials), "call": np.arange(count)}), 0.99, FIELDS)
    assert certificate.certified == certified
    assert certified or 0 < certificate.reviews_needed < 300


def test_an_error_among_the_last_few_does_not_cost_the_whole_certificate():
    score = np.linspace(1, 0.999, 230)
    thresholds, _ = certify_thresholds(trials_of(score, np.arange(230) != 200), 0.98, FIELDS)
    assert set(thresholds.values()) == {score[199]}


def test_a_field_joins_at_fifty_labels():
    trials = trials_of([0.999] * 499, [True] * 499, field=["a"] * 400 + ["b"] * 50 + ["c"] * 49)
    figures = certify(trials, 0.99, FIELDS).fields
    assert [name for name in figures if figures[name].threshold] == ["a", "b"]
    assert "49 of the 50 fair labels" in figures["c"].note


def test_a_field_that_is_clearly_below_target_leaves():
    trials = trials_of([0.999] * 3100, np.arange(3100) % 3100 < 3090, field=["a"] * 3000 + ["b"] * 100)
    figures = certify(trials, 0.99, FIELDS).fields
    assert figures["a"].threshold
    assert figures["b"].threshold is None


def test_a_critical_field_is_certified_alone_at_its_own_target():
    trials = trials_of([0.9999] * 3400, [True] * 3400, field=["a"] * 3000 + ["b"] * 400)
    assert certify(trials, 0.99, {"a": None, "b": 0.99}).fields["b"].threshold
    assert certify(trials, 0.99, {"a": None, "b": 0.999}).fields["b"].threshold is None


def test_values_built_from_an_uncertified_field_do_not_count():
    field = ["name"] * 40 + ["reference"] * 310
    trials = trials_of(
        [0.999] * 350, [True] * 350, field=field, source=[*range(40), *range(40), *range(80, 350)]
    )
    assert not certify(trials, 0.99, {"name": None, "reference": None}).certified


def test_vetoed_values_are_never_counted_as_approved():
    certificate = certify(trials_of([0.999] * 400 + [VETOED] * 400, [True] * 800), 0.99, FIELDS)
    assert sum(figures.approved for figures in certificate.fields.values()) == 400
