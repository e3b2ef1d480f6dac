"""Which calls certify, and which lie together in a block."""

import random
from types import SimpleNamespace

import pytest

from autoreview.training import folds
from autoreview.training.examples import Example
from autoreview.training.repeats import without_repeats
from autoreview.training.window import choose_window


def example(number, reviewed=True, talk=None, names="abc", fair=True):
    fields = [
        SimpleNamespace(name=name, field=name, field_id=name, form_prefix="", live="1", left_out=False)
        for name in names
    ]
    gold = dict.fromkeys(names, "1") if reviewed else {}
    return Example(str(number), None, fair, fields, gold, talk=talk or str(number))


def window_of(pattern):
    """A dot is a reviewed call, and a question mark one that waits."""
    window = choose_window([example(number, mark == ".") for number, mark in enumerate(pattern)])
    return [int(each.id) for each in window.examples], window.unsettled, window.passed_over


def test_a_small_backlog_hides_no_later_review():
    assert window_of("." * 1000 + "?" * 20 + "." * 336) == ([*range(1000), *range(1020, 1356)], 0, 0)


def test_scattered_stragglers_count_as_wrong_and_hide_nothing_either():
    assert window_of("." * 1000 + ("?" + "." * 11) * 20 + "." * 30) == ([*range(1270)], 60, 0)


def test_reviews_from_among_a_backlog_are_left_out_and_counted():
    assert window_of("." * 100 + "?." * 50 + "." * 40) == ([*range(100), *range(199, 240)], 0, 49)


def test_calls_that_reviewers_are_still_at_do_not_count_as_wrong():
    assert window_of("." * 100 + "?..?...??") == ([*range(100)], 0, 5)


@pytest.mark.parametrize("pattern", ["", "?", "?" * 30])
def test_with_nothing_reviewed_the_window_is_empty(pattern):
    assert window_of(pattern) == ([], 0, 0)


@pytest.mark.parametrize("seed", range(30))
def test_every_review_since_the_windows_start_is_in_it_or_reported(seed):
    rng = random.Random(seed)
    shares = [rng.choice([0, 0, 0.03, 0.2, 0.6, 1]) for _ in range(6)]
    pattern = "".join(".?"[rng.random() < share] for share in shares for _ in range(rng.randrange(120)))
    chosen, _, passed_over = window_of(pattern)
    assert sum(pattern[n] == "." for n in chosen) + passed_over == pattern[min(chosen, default=0) :].count(
        "."
    )


def test_of_copies_the_first_reviewed_one_stands_even_if_a_later_one_is_fair():
    copies = [example(0, False, "t"), example(1, True, "t", fair=False), example(2, True, "t", "cd")]
    assert [each.id for each in without_repeats(copies)] == ["1"]


def test_copies_with_other_fields_stay_and_lie_in_one_block(monkeypatch):
    monkeypatch.setattr(folds, "Block", lambda examples: examples)
    copies = [example(f"{names}{n}", talk=f"t{n}", names=names) for names in ("ab", "cd") for n in range(20)]
    older, blocks = folds.cut_blocks(without_repeats(copies))
    assert (older, sum(map(len, blocks))) == ([], 40)
    assert sum(len({each.talk for each in block}) for block in blocks) == 20
