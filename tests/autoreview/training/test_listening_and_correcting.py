"""Made-up calls in which only the recording tells F from S, and the bot sometimes slips."""

import json
import random
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from autoreview.cli import app
from autoreview.extras.listening.listener import Listener
from autoreview.model import Model
from autoreview.schema.calls import FieldValue
from autoreview.schema.forms import FieldDefinition, Form
from autoreview.schema.hearings import HeardCall, Hearings, listening_outcome
from autoreview.training import train
from autoreview.verify.certify import NEVER
from autoreview.verify.corrections import as_corrected
from tests.autoreview.speech import call_of
from tests.sounds import recording, tone

GROUP = FieldDefinition(kind="code", triggers=["group number"])
FORM = Form(fields={"group": GROUP})
OTHER = str.maketrans("FS", "SF")
DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


def texts_of(code):
    def spoken(code):
        return " ".join(DIGITS[int(char)] if char.isdigit() else char.lower() for char in code)

    return [(spoken(code), 0.0), (spoken(code.translate(OTHER)), -6.0)]


def call_with(transcribed, live, said=None, listener="ears", id="c1", **gold):
    script = f"Bot: What is the group number? / It's {' '.join(transcribed)}."
    call = call_of(script, {"group": {"value": live, **gold}}, id=id)
    call.turns[1].start, call.turns[1].end = 0, 1
    return HeardCall.of(call, Hearings(listener, {1: texts_of(said)})) if said else call


def made_up(count, misheard):
    rng, calls = random.Random(0), []
    for number in range(count):
        said = f"{rng.choice('FS')}{rng.randrange(10**4, 10**5)}"
        transcribed = said.translate(OTHER) if rng.random() < misheard else said
        live = rng.choices([transcribed, transcribed[:-1], None], [88, 8, 4])[0]
        calls.append(call_with(transcribed, live, said, id=str(number), gold=said))
    return calls


@pytest.fixture(scope="module")
def model():
    return Model.loads(train(made_up(260, 0.15), FORM, precision=0.95, auto_correct=True).dumps())


def outcome(model, call, form=None):
    (verdict,) = model.check([call], form)
    return verdict.decision, verdict.proposal


def test_the_recording_confirms_a_value_or_overturns_it(model):
    assert outcome(model, call_with("F31415", "F31415", said="F31415")) == ("approve", "F31415")
    (verdict,) = model.check([call_with("F31415", "F31415", said="S31415")])
    assert (verdict.decision != "approve", verdict.proposal) == (True, "S31415")
    assert "The recording sounds like S31415" in verdict.reasons


def test_an_o_for_a_zero_is_not_told_as_a_difference(model):
    call = HeardCall.of(
        call_with("F30415", "F30415"), Hearings("ears", {1: [("f three o four one five", 0.0)]})
    )
    (verdict,) = model.check([call])
    assert "The recording sounds like F30415" in verdict.reasons
    assert not any("sounds like it" in line for each in verdict.suggestions for line in each.evidence)


def test_training_claims_only_what_it_certified_of_listening(model):
    def told(**changes):
        figures = model.certificate.fields["group"].model_copy(update=changes)
        return listening_outcome("ears", model.certificate.model_copy(update={"fields": {"group": figures}}))

    assert "with and without a recording" in told(unheard_threshold=0.9)
    assert "without a recording are not certified" in told(unheard_threshold=NEVER)
    assert "only improves its suggestions" in told(threshold=None)


@pytest.mark.parametrize(
    "call",
    [
        call_with("F31415", "F31415"),
        call_with("F31415", "F31415", said="F31415", listener="other ears"),
        HeardCall.of(call_with("F31415", "F31415"), Hearings("ears", {1: [("", 0.0), ("a", -7.0)]})),
    ],
    ids=["no recording", "another speech model", "noise"],
)
def test_a_call_that_was_not_heard_gains_nothing_from_those_that_were(model, call):
    assert outcome(model, call) == ("flag", "F31415")


def test_where_transcripts_suffice_a_call_needs_no_recording():
    model = train(made_up(130, 0), FORM, precision=0.95)
    assert (model.listener, model.certificate.corrections) == ("ears", None)
    assert outcome(model, call_with("F31415", "F31415")) == ("approve", "F31415")
    assert outcome(model, call_with("F31415", "F3141", said="F31415")) == ("flag", "F31415")


def test_too_few_recordings_make_a_model_that_does_not_listen():
    model = train(made_up(20, 0), FORM)
    calls = [call_with("F31415", "F31415"), call_with("F31415", "F31415", said="S31415")]
    assert (model.listener, model.check(calls[:1])) == ("", model.check(calls[1:]))


@pytest.mark.parametrize("live", ["F3141", None])
def test_a_sure_proposal_is_settled(model, live):
    assert outcome(model, call_with("F31415", live, said="F31415")) == ("correct", "F31415")


def test_corrections_are_counted_apart_and_are_as_sure_as_approvals(model):
    approvals, corrections = model.certificate.fields["group"], model.certificate.corrections["group"]
    assert corrections.threshold >= approvals.threshold
    assert 20 < corrections.approved < 100 < approvals.approved
    assert f"corrected {corrections.approved} more" in model.certificate.summary()


def test_nothing_is_corrected_under_a_certificate_that_does_not_speak_for_it(model):
    call = call_with("F31415", "F3141", said="F31415")
    redefined = Form(fields={"group": FieldDefinition(kind="code", pattern="[A-Z][0-9]+")})
    assert outcome(model, call, redefined)[0] == "flag"
    assert outcome(replace(model, policy=0), call)[0] == "flag"
    assert outcome(model, call.model_copy(update={"metadata": {"bot_version": "new"}}))[0] == "flag"


@pytest.mark.parametrize(
    "change",
    [
        {"definition": GROUP.model_copy(update={"critical": True})},
        {"definition": GROUP.model_copy(update={"pattern": "[0-9]+"})},
        {"expected": "F31415"},
        {"is_ruled": True},
        {"left_out": True},
        {"taken_back": {"F31415"}},
    ],
    ids=lambda change: next(iter(change)),
)
def test_some_proposals_are_never_settled(model, change):
    (entry,) = model.scores([call_with("F31415", "F3141", said="F31415")])
    assert as_corrected(entry)
    assert not as_corrected(replace(entry, evidence=replace(entry.evidence, **change)))
    assert not as_corrected(replace(entry, believed=()))


def test_check_hears_what_lies_beside_the_file_and_a_broken_recording_costs_only_itself(
    model, tmp_path, monkeypatch
):
    monkeypatch.setenv("AUTOREVIEW_LISTENING_MODEL", "ears")
    monkeypatch.setattr(Listener, "prepare", lambda self: None)
    monkeypatch.setattr(Listener, "texts", lambda self, clip, transcript: texts_of("F31415"))
    model.save(tmp_path / "model.json")
    (tmp_path / "good.wav").write_bytes(recording(tone(500, 1)).read())
    (tmp_path / "broken.wav").write_bytes(b"RIFF....WAVE")
    names = ["broken.wav", "missing.wav", "https://example.org/a.wav", "good.wav"]
    calls = [
        call_with("F31415", None, id=name).model_copy(
            update={"audio": name, "fields": {"group": FieldValue(value="F31415")}}
        )
        for name in names
    ]
    (tmp_path / "calls.jsonl").write_text("\n".join(c.model_dump_json(exclude_unset=True) for c in calls))

    arguments = ["check", str(tmp_path / "calls.jsonl"), "--model", str(tmp_path / "model.json")]
    result = CliRunner().invoke(app, arguments)
    assert [json.loads(line)["decision"] for line in result.stdout.splitlines()] == [*["flag"] * 3, "approve"]
    assert (result.exit_code, result.stderr.count("judged without its recording")) == (0, 3)

    monkeypatch.setenv("AUTOREVIEW_LISTENING_MODEL", "other")
    result = CliRunner().invoke(app, arguments)
    assert ("approve" in result.stdout, "certified with ears" in result.stderr) == (False, True)
