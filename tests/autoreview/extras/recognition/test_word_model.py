import json
import math
import random
from dataclasses import replace

import pytest

from autoreview.extras.recognition.words import WordModel
from autoreview.link.gathering import gather
from autoreview.model import Model
from autoreview.schema.calls import Turn
from autoreview.training import cross_fit, train
from autoreview.training.lessons import lessons_of
from autoreview.transcript.utterances import Utterance
from tests.autoreview.speech import answer, form_of

FORM = form_of("code")


def calls(count):
    """A recogniser that writes B for every V, and is as sure of that as of anything."""
    rng = random.Random(0)
    for number in range(count):
        gold = "".join([rng.choice("VVKR"), *rng.choices("1234567", k=4)])
        words = ["It's", *gold.replace("V", "B")]
        call = answer("code", "x", {"value": gold, "gold": gold}, id=f"c{number}")
        scored = [{"word": word, "confidence": rng.uniform(0.5, 1)} for word in words]
        call.turns[1] = Turn(speaker="human", alternatives=[{"text": " ".join(words), "words": scored}])
        yield call


@pytest.fixture(scope="module")
def model():
    return Model.loads(train(calls(200), FORM).dumps())


@pytest.mark.parametrize("confidence", [0.9, math.nan])
def test_it_learns_from_pseudo_labels_what_confidence_does_not_show(model, confidence):
    heard = Utterance(["It's", "B", "7", "1", "2", "2"], [confidence] * 6, topic="value")
    ((frame, letter, *digits),) = model.words.doubts([heard])
    assert letter > 0.8
    assert max(frame, *digits) < 0.2


def test_it_learns_from_references_alone():
    lessons = []
    for call in calls(120):
        call.turns[1].reference, call.fields = call.turns[1].best.replace("K", "J"), {}
        lessons += lessons_of(call, gather(call, FORM)) * 3
    learned = WordModel.from_json(json.loads(json.dumps(WordModel.from_lessons(lessons).to_json())))
    k, b = learned.doubts(
        [Utterance(["It's", c, "1", "2", "3", "4"], [0.9] * 6, topic="value") for c in "KB"]
    )
    assert k[1] > 0.8 > 0.2 > b[1]


def test_shading_is_added_on_request_and_changes_nothing_else(model):
    call = answer("code", "It's B 7 1 2 2", "B7122")
    (plain,) = model.check([call])
    (shaded,) = model.shade([call], [plain])
    assert [doubt > 0.5 for doubt in shaded.doubts[1]] == [False, True, False, False, False, False]
    assert replace(shaded, doubts={}) == plain


def test_silence_and_very_long_turns_get_an_answer_for_each_word(model):
    heard = [
        Utterance([], []),
        Utterance(["word"] * 500, [0.25] * 500),
        Utterance(["…", "?"], [0.5, math.nan]),
    ]
    silence, long, marks = model.words.doubts(heard)
    assert (silence, long, len(marks)) == ([], [0.75] * 500, 2)


def test_with_few_labels_the_recogniser_is_believed():
    few = train(calls(5), FORM).words
    heard = Utterance(["8", "D"], [math.nan, 0.9], [("8 D", math.nan), ("A D", math.nan)])
    assert few.doubts([heard]) == [[0.5, pytest.approx(0.1)]]


def test_the_verifier_hears_of_misheard_words(model):
    expected = {"B": [], "K": [], "R": []}
    for call in calls(30):
        (evidence,) = gather(call, FORM)
        expected[call.turns[1].best.split()[1]].append(
            model.corrector.lexicon.expected_errors(evidence.words)
        )
    assert min(expected["B"]) > max(expected["K"]) + 0.5


def test_a_call_is_certified_without_sight_of_its_own_references():
    def scores(given):
        model, (held_out,) = cross_fit(given, FORM, 0.99, None, lambda stage, done: None)
        return [entry.probability for _, entry in held_out[:50]], model.corrector.lexicon.to_json()

    given = list(calls(250))
    for call in given[::7]:
        call.fields["value"].value = "K1111"
    before = scores(given)
    for call in given[:50]:  # the first block
        call.turns[1].reference = "nothing of the kind"
    after = scores(given)
    assert after[0] == before[0]
    assert after[1] != before[1]
