import numpy as np
import pytest

from autoreview.verify.drift import (
    FALSE_ALARM,
    Share,
    collapsed,
    evidence_against,
    interval,
    jumped,
    promise_broken,
)


def audits(rng, calls, error_rate, together=False, most=6):
    sizes = rng.integers(1, most + 1, calls)
    errors = sizes * (rng.random(calls) < error_rate) if together else rng.binomial(sizes, error_rate)
    return list(zip(errors.tolist(), sizes.tolist(), strict=True))


@pytest.mark.parametrize(
    ("target", "together", "most"), [(0.99, False, 6), (0.99, True, 6), (0.9, False, 6), (0.98, True, 150)]
)
def test_a_promise_that_is_only_just_kept_rarely_raises_the_alarm(target, together, most):
    rng = np.random.default_rng(1)
    alarms = [promise_broken(audits(rng, 2000, 1 - target, together, most), target) for _ in range(400)]
    assert np.mean(alarms) <= FALSE_ALARM


@pytest.mark.parametrize(
    ("good_calls", "error_rate", "within"), [(0, 0.1, 60), (0, 0.03, 500), (5000, 0.1, 100)]
)
def test_a_broken_promise_is_caught_soon_even_after_a_long_good_record(good_calls, error_rate, within):
    rng = np.random.default_rng(2)
    runs = [audits(rng, good_calls, 0.003) + audits(rng, within, error_rate) for _ in range(100)]
    assert np.mean([promise_broken(run, 0.99) for run in runs]) >= 0.95


def test_later_good_audits_do_not_take_an_alarm_back():
    assert promise_broken([Share(1, 1)] * 10 + [Share(0, 4)] * 5000, 0.99)


def test_one_ruined_call_is_not_enough():
    assert not promise_broken([Share(6, 6)], 0.99)


def test_no_audits_are_no_evidence():
    assert evidence_against([], 0.99) == 0
    assert evidence_against([Share(0, 0)], 0.99) == pytest.approx(0)


@pytest.mark.parametrize(
    ("share", "expected"),
    [((0, 0), (0, 1)), ((10, 10), (0.6915, 1)), ((0, 10), (0, 0.3085)), ((5, 10), (0.1871, 0.8129))],
)
def test_intervals_are_exact(share, expected):
    assert interval(Share(*share)) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("before", "now", "expected"),
    [
        ((200, 1000), (50, 100), True),
        ((200, 1000), (3, 5), False),  # too few to tell
        ((20_000, 100_000), (2300, 10_000), False),  # sure, but small
        ((0, 0), (50, 100), False),
    ],
)
def test_a_jump_is_both_large_and_sure(before, now, expected):
    assert jumped(Share(*before), Share(*now)) is expected


@pytest.mark.parametrize(
    ("before", "now", "expected"),
    [((600, 1000), (5, 100), True), ((20, 1000), (0, 100), False), ((0, 1000), (0, 100), False)],
)
def test_a_collapse_is_both_large_and_sure(before, now, expected):
    assert collapsed(Share(*before), Share(*now)) is expected
