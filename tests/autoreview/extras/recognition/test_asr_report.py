import json

import pytest
from typer.testing import CliRunner

from autoreview.cli import app
from tests.fake_llm import fake_llm

FIELDS = """
fields.drug = {kind = "text", triggers = ["drug"]}
fields.copay = {kind = "money", triggers = ["copay"]}
"""


def call(number, drug="Humira", copay="fifteen", **metadata):
    turns = [
        {"speaker": "bot", "text": "Which drug?"},
        {"speaker": "human", "text": f"it is {drug}", "reference": "it is Humira"},
        {"speaker": "bot", "text": "What is the copay?"},
        {"speaker": "human", "text": f"it is {copay}"},
    ]
    fields = {"drug": "Humira", "copay": {"value": "15", "gold": "15"}}
    return {"id": f"c{number}", "turns": turns, "fields": fields, "metadata": metadata}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "fields.toml").write_text(FIELDS)

    def invoke(*options, env=None, **files):
        for name, calls in files.items():
            (tmp_path / name).write_text("\n".join(map(json.dumps, calls)))
        return CliRunner().invoke(app, ["asr-report", *files, *options], env=env)

    return invoke


CALLS = [
    call(1, payer="Harborline"),
    call(2, drug="you mirror", payer="Harborline"),
    call(3, drug="who mirror", copay="fifty", payer="[bold]Summit"),
    call(4, copay="fifty", payer="[bold]Summit"),
]


def test_figures_by_field_and_payer_with_confusions_and_phrases(run, tmp_path):
    result = run("--fields", "fields.toml", "--json", "--phrases", "phrases.txt", calls=CALLS)
    report = json.loads(result.stdout)
    counts = ("utterances", "pseudo_labelled", "preserved", "words", "errors")
    assert [report["total"][name] for name in counts] == [8, 4, 4, 28, 8]
    assert [report["field"][name]["pseudo_labelled"] for name in ("drug", "copay")] == [0, 4]
    assert {name: x["meaning_preserved"] for name, x in report["payer"].items()} == {
        "Harborline": 0.75,
        "[bold]Summit": 0.25,
    }
    assert report["confusions"][0] == {"said": "15", "heard": "50", "cost": 2, "count": 2}
    assert (tmp_path / "phrases.txt").read_text() == "Humira\n"


def test_the_printed_report_names_its_judge_and_its_pseudo_labels(run):
    printed = run("--fields", "fields.toml", calls=CALLS).stdout
    for text in ("50.0%", "[bold]Summit", "word alignment alone", "4 of 8 references are pseudo-labels"):
        assert text in printed


def test_references_need_no_fields(run):
    printed = run(calls=CALLS).stdout
    assert "50.0%" in printed
    assert "pseudo-labels" not in printed


@pytest.mark.parametrize("by_file", [True, False])
def test_two_recognisers_are_compared_on_the_calls_that_both_heard(run, by_file):
    def heard(name, count, wrong):
        tag = {} if by_file else {"recognizer": name}
        return [call(n, "you mirror" if n < wrong else "Humira", **tag) for n in range(count)]

    result = run("--json", *["--by-file"] * by_file, old=heard("old", 30, 10), new=heard("new", 20, 0))
    (found,) = json.loads(result.stdout)["differences"]
    assert (found["recognizer"], found["against"], found["shared_calls"]) == ("new", "old", 20)
    assert 0 < found["low"] < found["share"] == 0.5 < found["high"]


def test_the_configured_llm_can_judge(run):
    calls = [call(1) | {"turns": [{"speaker": "human", "text": "the farm is", "reference": "the pharmacy"}]}]
    with fake_llm(lambda data, request: {"meaning_preserved": True}) as server:
        report = json.loads(run("--judge", "llm", "--json", env=server.environment, calls=calls).stdout)
    assert (report["judge"], report["total"]["meaning_preserved"]) == ("the LLM fake", 1)


def test_human_labels_teach_the_judge(run, tmp_path):
    turn = {"speaker": "human", "text": "we will send the form", "reference": "we will send the paper form"}
    label = {"reference": turn["reference"], "hypothesis": turn["text"], "significant": True}
    (tmp_path / "labels.jsonl").write_text(f"{json.dumps(label)}\n" * 20)
    results = [
        run("--json", *more, calls=[{"id": "c", "turns": [turn]}])
        for more in ([], ["--labels", "labels.jsonl"])
    ]
    assert [json.loads(result.stdout)["total"]["preserved"] for result in results] == [1, 0]


@pytest.mark.parametrize(
    ("options", "calls", "cause"),
    [
        ([], [{"id": "c", "turns": []}], "nothing to measure"),
        (["--judge", "llm"], CALLS, "No LLM is configured"),
        (["--labels", "missing.jsonl"], CALLS, "missing.jsonl: No such file"),
        (["--labels", "calls"], CALLS, "calls, line 1: reference: Field required"),
        (["--phrases", "no/such/folder"], CALLS, "no/such/folder"),
    ],
)
def test_bad_input_names_its_cause(run, options, calls, cause):
    result = run(*options, env={"AUTOREVIEW_LLM_URL": "", "AUTOREVIEW_LLM_MODEL": ""}, calls=calls)
    assert result.exit_code == 1
    assert cause in result.stderr
