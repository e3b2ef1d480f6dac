"""The shipped tagger, and training and saving one."""

import json
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autoreview.extras.cold_start import talk
from autoreview.extras.cold_start.spans import parse_markup
from autoreview.extras.cold_start.tagger import Tagger, shipped
from autoreview.extras.cold_start.training import train_tagger
from autoreview.schema.errors import InputError


def spans(entities):
    return [(entity.label, entity.start, entity.end) for entity in entities]


@pytest.mark.parametrize(
    "marked",
    [
        "Hi, this is [NAME Joanna Pike], about order [CONTRACT_ID ORD-2026-1184].",
        "my [PRODUCT galaxy s21 ultra] died [ISSUE_DATE about three weeks ago]",
        "it arrived on [ISSUE_DATE the twelfth of august] i think",
        "Write to [EMAIL j.pike@example.org].",
        "its um [EMAIL joanna dot pike at gmail dot com] thanks",
        "the contract is uh [CONTRACT_ID c t dash um five five one two three] okay",
        "my email is [EMAIL jpike thats j p i k e at yahoo dot com]",
        "email is [EMAIL asmith thats a s m i t h at gmail dot com]",
        "my name is [NAME john j o h n smith]",
        "my name is [NAME joanna pike] p i k e",
        "MY NAME IS [NAME JOANNA PIKE]",
        "It's [NAME José García]’s account.",
        "my [PRODUCT samsng galxy s24] broke on [ISSUE_DATE febuary 3rd]",
        "This is unacceptable, I have been waiting for two hours.",
        "call me back on 303-555-0108 about the $45 fee",
        "",
    ],
)
def test_entities_are_found_with_their_bounds(marked):
    text, expected = parse_markup(marked)
    assert spans(shipped().tag(text)) == spans(expected)


@pytest.mark.parametrize(
    "marked",
    [
        "my name is david no wait [NAME daniel allen]",
        "The order is ORD-55120, sorry, I mean [CONTRACT_ID ORD-55210].",
        "it came on monday or rather [ISSUE_DATE tuesday]",
        "The order is [CONTRACT_ID ORD-55210], not ORD-55120.",
        "The order is ORD-55120, scratch that, let me find the email.",
        "My name is [NAME Daniel Allen], no wait, that's on the other form too.",
        "Cancel [CONTRACT_ID ORD-55120], sorry, and also [CONTRACT_ID ORD-55210].",
    ],
)
def test_only_what_the_speaker_took_back_is_dropped(marked):
    text, expected = parse_markup(marked)
    assert spans(shipped().tag(text)) == spans(expected)


@pytest.mark.parametrize(
    ("text", "partial"),
    [
        ("my email is john at gmail", True),
        ("my email is john@gm—", True),
        ("my email is john at gmail dot com", False),
        ("my email is john@gmail.com", False),
        ("the order number is ORD dash 2024 dash", True),
        ("The order number is ORD-2024—", True),
        ("the order number is ORD dash 2024 dash 5591", False),
    ],
)
def test_a_value_that_breaks_off_is_marked_partial(text, partial):
    assert [entity.partial for entity in shipped().tag(text)] == [partial]


WORDS = st.sampled_from(
    ["um", "no wait", "Ann", "at", "a@b.co", "ORD-12345", "'s", "May", "3rd", ",", "iPad"]
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(WORDS | st.text(max_size=6), max_size=12).map(" ".join))
def test_spans_lie_in_the_text_in_order(text):
    found = shipped().tag(text)
    assert all(0 <= entity.start < entity.end <= len(text) for entity in found)
    assert all(a.end <= b.start for a, b in pairwise(found))


def share_found(tagger, samples):
    found = [entity in tagger.by_model(text) for text, entities in samples for entity in entities]
    return sum(found) / len(found)


def test_the_shipped_weights_fit_the_features_and_the_simulator():
    assert share_found(shipped(), talk.samples(200, seed=9)) > 0.85


def test_a_trained_tagger_learns_and_survives_json():
    trained, unseen = train_tagger(talk.samples(400)), list(talk.samples(60, seed=9))
    saved = trained.dumps()
    assert json.loads(saved)["format_version"] == 1
    assert share_found(Tagger.loads(saved), unseen) == share_found(trained, unseen) > 0.5


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ("", "damaged"),
        ("[]", "damaged"),
        ('{"format_version": 1}', "damaged"),
        ('{"format_version": 2}', "format 2"),
    ],
)
def test_other_files_are_refused(saved, cause):
    with pytest.raises(InputError, match=cause):
        Tagger.loads(saved)
