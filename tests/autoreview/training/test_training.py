"""Training and checking, on made-up calls whose recogniser has known faults."""

import json
import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from autoreview.model import Model
from autoreview.model_file import FORMAT_VERSION
from autoreview.schema.certificates import POLICY
from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition, Form
from autoreview.spoken.census import shares
from autoreview.training import train
from autoreview.verify.verifier import Verifier
from tests.autoreview.speech import call_of

FORM = Form(
    fields={
        "agent": FieldDefinition(kind="name", triggers=["your name"]),
        "group": FieldDefinition(kind="code", triggers=["group number"]),
        "reference": FieldDefinition(kind="code", triggers=["reference number"]),
    }
)
NAMES = [name.title() for name in list(shares(True))[:40]]
START = datetime(2026, 3, 2, 15, tzinfo=UTC)


def group_call(heard, live, payer="Harborline", **gold):
    fields = {"group": {"value": live, **gold}}
    return call_of(f"Bot: The group number? / {heard}", fields, metadata={"payer": payer})


def made_up(count, seed=0):
    """Harborline's groups are Q and five digits, and the recogniser writes the Q as "cube"."""
    rng, calls = random.Random(seed), []
    for number in range(count):
        name, group = f"{rng.choice(NAMES)} {rng.choice('BKMR')}", f"Q{rng.randrange(10**5):05}"
        time = START + timedelta(days=number // 20)
        live = group if rng.random() > 0.1 else group[1:]
        script = (
            f"Bot: May I have your name? / {name[:-2]}, last initial {name[-1]} / Bot: The group number? / "
            f"{rng.choice(['Q', 'cube'])} {group[1:]} / Bot: A reference number? / my name and today's date"
        )
        fields = {"agent": name, "group": group, "reference": f"{name} {time:%m%d%Y}"}
        fields = {
            key: {"value": live if key == "group" else gold, "gold": gold} for key, gold in fields.items()
        }
        calls.append(
            call_of(script, fields, id=f"{seed}-{number}", started_at=time, metadata={"payer": "Harborline"})
        )
    return calls


@pytest.fixture(scope="module")
def model():
    return train(made_up(250), FORM, precision=0.98)


def verdicts(model, call, form=None):
    return {verdict.field: verdict for verdict in model.check([call], form)}


def test_new_calls_are_approved_where_right_and_flagged_where_wrong(model):
    calls = made_up(60, seed=1)
    right = [field.value == field.gold for call in calls for field in call.fields.values()]
    approved = [verdict.decision == "approve" for verdict in model.check(calls)]
    assert not any(a and not r for a, r in zip(approved, right, strict=True))
    assert sum(approved) > 0.9 * sum(right)


def test_the_corrector_learns_how_the_recogniser_mishears(model):
    call = group_call("it's cube 41907", "41907")
    assert verdicts(Model.untrained(FORM), call)["group"].suggestions[0].value == "41907"
    verdict = verdicts(model, call)["group"]
    assert verdict.suggestions[0].value == "Q41907"
    assert verdict.corrected == {1: "it's Q41907"}
    assert verdict.decision == "flag"


def test_a_payers_format_proposes_a_value_that_no_alternative_holds(model):
    evidence = {s.value: s.evidence for s in verdicts(model, group_call("41907", None))["group"].suggestions}
    assert evidence["Q41907"] == (
        "No alternative reads Q41907; the nearest is 41907",
        "Fits this payer's format",
    )


def test_scoring_never_looks_at_gold_values_or_references(model):
    plain, told = group_call("Q 41907", "Q41907"), group_call("Q 41907", "Q41907", gold="Q99999")
    told.turns[1].reference = "Q nine nine nine nine nine"
    assert model.check([plain]) == model.check([told])


def test_a_reference_falls_with_the_name_that_it_is_built_from(model):
    call = made_up(1, seed=2)[0]
    assert verdicts(model, call)["reference"].decision == "approve"
    assert verdicts(model, call)["reference"].derives_from == ("agent",)
    call.turns[1].alternatives[0].text = "Wilhelmina, last initial Z"
    after = verdicts(model, call)
    assert (after["agent"].decision, after["reference"].decision) == ("flag", "flag")
    assert after["reference"].suggestions[0].value == "Wilhelmina Z 03022026"


@pytest.mark.parametrize(
    ("words", "decision"),
    [
        ("just use today's date along with my name", "approve"),
        ("my name and yesterday's date", "flag"),
        ("my first name and today's date", "flag"),
        ("you can't use my name and today's date", "flag"),
    ],
)
def test_a_reference_is_built_only_as_the_speaker_says(model, words, decision):
    call = made_up(1, seed=2)[0]
    call.turns[-1].alternatives[0].text = words
    assert verdicts(model, call)["reference"].decision == decision


@pytest.mark.parametrize("change", [{"started_at": START + timedelta(days=1)}, {"started_at": None}])
def test_a_reference_with_another_or_an_unknown_date_is_flagged(model, change):
    assert verdicts(model, made_up(1, seed=2)[0].model_copy(update=change))["reference"].decision == "flag"


@pytest.mark.parametrize(
    "heard",
    [
        "I can't say",
        "{value}, no wait, 70000",
        "{other} / Bot: Once more? / {other}",
        "the member ID is {value}",
    ],
)
def test_vetoes_hold_even_where_such_values_were_always_right(heard):
    def call(number):
        value = str(41_000 + number * 7)
        text = heard.format(value=value, other=f"5{value[1:]}")
        return group_call(text, value, gold=value).model_copy(update={"id": f"odd-{number}"})

    model = train(made_up(120) + [call(number) for number in range(200)], FORM, precision=0.9)
    assert model.certificate.fields["group"].threshold
    assert {verdict.decision for verdict in model.check([call(number) for number in range(190, 210)])} == {
        "flag"
    }


def test_a_critical_field_must_also_be_read_without_the_live_value():
    critical = FORM.fields["group"].model_copy(update={"critical": True, "precision": 0.9})
    model = train(made_up(150), Form(fields={**FORM.fields, "group": critical}), precision=0.98)
    assert model.certificate.fields["group"].target == 0.9
    assert verdicts(model, group_call("Q 41907", "Q41907"))["group"].decision == "approve"
    assert (
        "critical" in verdicts(model, group_call("Q 41907 | Q 41907 | Q 4190 T", "Q41903"))["group"].held_back
    )


def test_changing_how_a_field_is_read_suspends_its_approval(model):
    call = group_call("Q 41907", "Q41907")
    for change, decision in (({"help": "On the card"}, "approve"), ({"triggers": ("group",)}, "flag")):
        form = Form(fields={**FORM.fields, "group": FORM.fields["group"].model_copy(update=change)})
        assert verdicts(model, call, form)["group"].decision == decision


def test_labels_that_are_not_fair_only_train():
    calls = made_up(250)
    model = train(calls, FORM, precision=0.98, fair={call.id for call in calls[:10]})
    assert not model.certificate.certified
    assert "more fair reviews" in model.certificate.summary()
    assert model.label_count == 750


def unsettled(call):
    return call_of("x", {name: field.value for name, field in call.fields.items()}).fields


def test_unsettled_fair_fields_count_as_wrong():
    calls = made_up(250)
    for call in calls[10::30]:
        call.fields = unsettled(call)
    assert not train(calls, FORM, precision=0.98).certificate.certified


def test_a_backlog_that_nobody_has_reached_lies_outside_the_window():
    calls = made_up(300)
    for call in calls[200:]:
        call.fields = unsettled(call)
    certificate = train(calls, FORM, precision=0.98).certificate
    assert certificate.certified
    assert certificate.window == ("0-0", "0-199")


def test_a_call_given_many_times_counts_once_whatever_its_ids():
    copies = [call.model_copy(update={"id": str(n % 380)}) for n, call in enumerate(made_up(20) * 20)]
    certificate = train(copies, FORM, precision=0.98).certificate
    assert not certificate.certified
    assert certificate.fields["group"].labels == 20
    assert "repeating the talk of another: 360" in certificate.summary()


@pytest.mark.parametrize("metadata", [{"bot_version": "2"}, {"recognizer": "other"}])
def test_a_call_from_another_bot_or_recogniser_is_flagged_with_the_reason(model, metadata):
    (call,) = made_up(1, seed=2)
    call.metadata |= metadata
    ((name, tag),) = metadata.items()
    assert {verdict.held_back for verdict in model.check([call])} == {
        f"The call is unlike those that certified the model: {name} “{tag}”"
    }
    assert {verdict.decision for verdict in model.for_any_call().check([call])} == {"approve"}


def test_a_certificate_speaks_for_each_bot_that_did_enough_of_the_proving_and_no_other():
    calls = made_up(250)
    for number, call in enumerate(calls):
        call.metadata["bot_version"] = "new" if number >= 240 else "ab"[number % 2]
    model = train(calls, FORM, precision=0.98)
    (call,) = made_up(1, seed=2)
    for bot, decision in {"a": "approve", "b": "approve", "new": "flag", "": "flag"}.items():
        call.metadata["bot_version"] = bot
        assert verdicts(model, call)["agent"].decision == decision
    assert "that it does not speak for" in model.certificate.summary()


def test_one_label_is_enough_to_learn_from_but_not_to_approve():
    model = train([group_call("8D0156", "8D0156", gold="AD0156")], FORM)
    verdict = verdicts(model, group_call("8D0156", "8D0156"))["group"]
    assert (verdict.suggestions[0].value, verdict.decision) == ("AD0156", "flag")


def test_no_gold_value_is_an_error():
    with pytest.raises(InputError, match="nothing to learn"):
        train([group_call("1234", "1234")], FORM)


def test_a_saved_model_gives_the_same_verdicts(model):
    calls = made_up(20, seed=3)
    assert Model.loads(model.dumps()).check(calls) == model.check(calls)


@pytest.mark.parametrize("policy", [POLICY - 1, POLICY + 1])
def test_under_another_policy_a_model_suggests_and_settles_nothing(model, policy):
    calls, outdated = made_up(20, seed=3), Model.loads(replace(model, policy=policy).dumps())
    before, after = model.check(calls), outdated.check(calls)
    assert (model.outdated, outdated.outdated, outdated.policy) == (False, True, policy)
    assert outdated.certificate == model.certificate
    assert {(verdict.decision, verdict.certified) for verdict in after} == {("flag", False)}
    assert [verdict.suggestions for verdict in after] == [verdict.suggestions for verdict in before]
    reasons = {new.held_back for old, new in zip(before, after, strict=True) if old.decision == "approve"}
    assert reasons == {"The model was certified by another version of Auto Review, and needs retraining"}


def test_a_model_whose_trees_need_a_feature_that_is_gone_suggests_without_them(model):
    calls = made_up(20, seed=3)
    outdated = Model.loads(model.dumps().replace(" mean_support ", " long_gone "))
    after, treeless = outdated.check(calls), replace(model, verifier=Verifier()).check(calls)
    assert outdated.outdated
    assert {verdict.decision for verdict in after} == {"flag"}
    assert [verdict.suggestions for verdict in after] == [verdict.suggestions for verdict in treeless]
    golds = [given.gold for call in calls for given in call.fields.values()]
    assert [verdict.suggestions[0].value for verdict in after] == golds


def test_only_a_file_of_format_1_may_name_no_policy(model):
    saved = json.loads(model.dumps())
    del saved["policy"]
    assert Model.loads(json.dumps({**saved, "format_version": 1, "form": saved["forms"][0]})).policy == 1
    with pytest.raises(InputError, match="damaged"):
        Model.loads(json.dumps(saved))


def test_training_is_repeatable_so_retraining_cannot_draw_a_luckier_certificate():
    assert train(made_up(60), FORM).dumps() == train(made_up(60), FORM).dumps()


def test_a_damaged_or_newer_model_is_refused(model):
    saved = model.dumps()
    for damaged in (saved[:-100], "[]", json.dumps({**json.loads(saved), "verifier": {"learner": 1}})):
        with pytest.raises(InputError, match="damaged"):
            Model.loads(damaged)
    with pytest.raises(InputError, match="upgrade"):
        Model.loads(json.dumps({**json.loads(saved), "format_version": FORMAT_VERSION + 1}))
