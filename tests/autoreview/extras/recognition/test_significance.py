import pytest

from autoreview.extras.language_models.neural.settings import Tuning
from autoreview.extras.recognition.judges import llm_judge, lora_judge
from autoreview.extras.recognition.meaning import Effect
from autoreview.extras.recognition.significance import SIGNIFICANT, Judge, train_judge, weak_labels
from autoreview.schema.errors import InputError
from autoreview.transcript.comparison import compare
from tests.fake_llm import Raw, fake_llm

LONG = "so I have looked through the whole plan document for this member and"


def effect(reference, hypothesis, question=""):
    return Effect(compare(reference, hypothesis), question)


class Distances:
    """An embedder that finds a text far from any other only if one is about a zebra."""

    name = "stripes"

    def distances(self, pairs):
        return [0.9 if "zebra" in a + b else 0.0 for a, b in pairs]


@pytest.mark.parametrize(
    ("reference", "hypothesis", "kind"),
    [
        ("the copay is fifteen dollars", "the copay is fifty dollars", "number"),
        ("it ends in June", "it ends in July", "number"),
        ("it is 20 in network and 40 outside", "it is 40 in network and 20 outside", "number"),
        ("it isn't covered", "it is covered", "negation"),
        ("no it is not covered", "no it is covered", "negation"),
        ("no referral but approval is needed", "referral but no approval is needed", "negation"),
        ("ask for Griffith", "ask for Griffiths", "name"),
        ("ask for karen", "ask for darren", "name"),
        ("the prefix is B K", "the prefix is D K", "spelling"),
    ],
)
def test_these_changes_count_whatever_a_model_says(reference, hypothesis, kind):
    changed = effect(f"{LONG} {reference}", f"{LONG} {hypothesis}")
    assert changed.critical == (kind,)
    assert Judge("blind", lambda effects: [0.0]).probabilities([changed])[0] > SIGNIFICANT


@pytest.mark.parametrize(
    ("reference", "hypothesis", "significant"),
    [
        ("Come right back please", "come right back", False),
        ("No, no, it isn't covered", "no it is not covered", False),
        ("It's fifteen, that is, fifteen dollars", "it's $15", False),
        ("T as in Tango", "T as in tangle", False),
        ("Yeah, I think I have the claims", "yes I have a claim", False),
        ("Only for outpatient surgery", "only for out patients or jury", True),
        ("Yes.", "", True),
        ("the pharmacy", "the farm is", True),
    ],
)
def test_the_light_judge_needs_no_labels(reference, hypothesis, significant):
    (chance,) = train_judge().probabilities([effect(reference, hypothesis, "And what does it cover?")])
    assert (chance > SIGNIFICANT) == significant


def test_weak_labels_are_confident_and_balanced_and_never_excuse_a_number():
    far, number = effect("a zebra", "a horse"), effect("fifteen", "fifty")
    near = [effect(f"the {word}", f"a {word}") for word in ("plan", "claim", "form")]
    labels = weak_labels([far, number, effect("same", "same"), *near], Distances())
    assert [each for each, label in labels if label] in ([far, number], [number, far])
    assert len([each for each, label in labels if each in near and not label]) == 2


def test_human_labels_move_the_judge_and_it_says_what_it_used():
    pairs = [effect(f"{LONG} the {word}", f"{LONG} the") for word in ("plan", "claim", "form", "code")]
    strict = train_judge(pairs, [(pair, True) for pair in pairs] * 5, Distances())
    assert max(train_judge(pairs).probabilities(pairs)) < SIGNIFICANT < min(strict.probabilities(pairs))
    assert "stripes" in strict.name
    assert train_judge().name == "word alignment alone"


def test_the_llm_is_asked_only_where_no_rule_decides():
    effects = [effect("same", "same"), effect("15", "50"), effect("a plan", "the plan"), effect("cat", "hat")]
    with fake_llm(lambda data, request: {"meaning_preserved": "plan" in data["reference"]}) as server:
        assert llm_judge(server.client()).probabilities(effects) == [0, 1, 0, 1]
    assert len(server.requests) == 2


@pytest.mark.parametrize(("reply", "cause"), [(Raw(500), "did not answer"), ("perhaps", "made no sense")])
def test_an_llm_that_fails_gives_no_figure(reply, cause):
    with fake_llm(lambda data, request: reply) as server, pytest.raises(InputError, match=cause):
        llm_judge(server.client()).probabilities([effect("cat", "hat")])


def test_lora_says_when_it_has_nothing_to_learn_from():
    with pytest.raises(InputError, match="nothing to learn"):
        lora_judge([effect("15", "50")], [], None, Tuning())


@pytest.mark.downloads
def test_the_neural_judges_tell_a_lost_fact_from_a_lost_article():
    """Really runs small models, which come from the Hugging Face hub on first use."""
    import torch

    from autoreview.extras.recognition.embeddings import embedder

    torch.set_num_threads(1)  # threads that wait on each other are very slow on a busy machine
    things = ["surgery", "insulin", "therapy", "imaging", "dialysis", "hospice", "glasses", "dental"]
    lost = [effect(f"only {thing}", "only banana") for thing in things]
    kept = [effect(f"it covers the {thing} for now", f"it covers {thing} for now") for thing in things]
    weak, human, model = lost[:6] + kept[:6], [(lost[6], True), (kept[6], False)], embedder()
    for judge in (train_judge(weak, human, model), lora_judge(weak * 6, human, model, Tuning())):
        bad, good = judge.probabilities([lost[7], kept[7]])
        assert bad > SIGNIFICANT > good, judge.name
