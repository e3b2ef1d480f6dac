"""`autoreview train` and `check`, on the sample calls."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

import autoreview
from autoreview.cli import _table, app
from autoreview.schema.certificates import Certificate, FieldFigures

SAMPLE = Path(autoreview.__file__).parent / "sample" / "benefits"
FIELDS = SAMPLE / "fields.toml"


def run(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "new" / "model.json"
    latest = gzip.decompress((SAMPLE / "train.jsonl.gz").read_bytes()).splitlines(keepends=True)[-600:]
    (calls := path.parents[1] / "calls.jsonl").write_bytes(b"".join(latest))
    result = run("train", calls, "--fields", FIELDS, "--out", path, "--precision", "0.98")
    assert "Certified at 98%" in result.stdout, result.output
    return path


def test_the_promise_is_kept_on_later_calls(model):
    calls = {
        call["id"]: call
        for call in map(json.loads, gzip.decompress((SAMPLE / "dev.jsonl.gz").read_bytes()).splitlines())
    }
    lines = list(map(json.loads, run("check", SAMPLE / "dev.jsonl.gz", "--model", model).stdout.splitlines()))
    left_out = [line for line in lines if line["field"] not in calls[line["call"]]["fields"]]
    assert {line["decision"] for line in left_out} <= {"flag"}
    lines = [line for line in lines if line not in left_out]
    assert len(lines) == sum(len(call["fields"]) for call in calls.values())
    assert list(lines[0]) == [
        "call",
        "field",
        "value",
        "decision",
        "probability",
        "suggestions",
        "reasons",
        "proposal",
    ]
    right = [line for line in lines if line["value"] == calls[line["call"]]["fields"][line["field"]]["gold"]]
    approved, approved_right = (
        sum(line["decision"] == "approve" for line in among) for among in (lines, right)
    )
    assert approved_right / approved >= 0.98
    assert approved_right / len(right) >= 0.8


def test_good_lines_are_checked_while_bad_ones_are_reported(tmp_path):
    turns = [{"speaker": "bot", "text": "Group number?"}, {"speaker": "human", "text": "four four one"}]
    lines = [
        json.dumps({"id": "a", "turns": turns}),
        "{oops",
        json.dumps({"id": "b", "turns": [], "fields": {"x": "1"}}),
    ]
    (tmp_path / "calls.jsonl").write_text("\n".join(lines))
    result = run("check", tmp_path / "calls.jsonl", "--fields", FIELDS)
    (line,) = map(json.loads, result.stdout.splitlines())
    assert (line["value"], line["decision"], line["suggestions"][0]["value"]) == (None, "flag", "441")
    assert result.exit_code == 1
    assert "line 2" in result.stderr
    assert "'x' has no definition" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check", SAMPLE / "dev.jsonl.gz"], "--model"),
        (["check", SAMPLE / "dev.jsonl.gz", "--model", FIELDS], "not an Auto Review model"),
        (["check", "missing.jsonl", "--fields", FIELDS], "missing.jsonl"),
        (
            ["train", SAMPLE / "dev.jsonl.gz", "--fields", FIELDS, "--out", "m", "--precision", "99"],
            "such as 0.99",
        ),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    result = run(*arguments)
    assert result.exit_code == 1
    assert cause in result.stderr


def test_the_engine_imports_no_django():
    program = """
import importlib, pkgutil, sys
import autoreview

class Refuse:
    def find_spec(self, name, path=None, target=None):
        assert name.partition(".")[0] not in ("django", "reviewer"), name

sys.meta_path.insert(0, Refuse())
for module in pkgutil.walk_packages(autoreview.__path__, "autoreview."):
    importlib.import_module(module.name)
print("autoreview.training" in sys.modules)
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.stdout.strip() == "True", result.stderr


@pytest.mark.parametrize("threshold", [None, 0.9])
def test_the_certificate_shows_a_dash_for_the_recall_of_a_field_without_labels(threshold):
    counts = dict.fromkeys(["labels", "right", "approved", "errors"], 0)
    figures = FieldFigures(target=0.99, threshold=threshold, note="", interval=(0, 1), **counts)
    assert list(_table(Certificate(target=0.99, fields={"copay": figures})).columns[-1].cells) == ["-"]
