"""`autoreview evaluate`, its measures, and the other commands' language-model options."""

import json
import subprocess
import sys

import numpy as np
import pytest
from scipy.stats import binomtest
from typer.testing import CliRunner

from autoreview.cli import app
from autoreview.extras.evaluation import page, tables
from autoreview.extras.evaluation.methods import Comparison, Method
from autoreview.extras.evaluation.metrics import mcnemar, measure, precision_recall
from tests.fake_llm import fake_llm
from tests.llm_oracle import SAMPLE, oracle, sample

FIELDS = ("--fields", SAMPLE / "fields.toml")


def run(*arguments, **environment):
    return CliRunner().invoke(app, list(map(str, arguments)), env=environment, catch_exceptions=False)


def save(path, calls):
    path.write_text("".join(call.model_dump_json(exclude_unset=True) + "\n" for call in calls))
    return path


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluate")
    train, dev = (
        save(folder / "train.jsonl", sample("train")[:120]),
        save(folder / "dev.jsonl", sample("dev")[:30]),
    )
    assert run("train", train, *FIELDS, "--out", folder / "model", "--precision", 0.9).exit_code == 0
    return train, dev, folder / "model"


def comparison_of(field="code"):
    right = np.array([True, True, True, False, False])
    plain = Method(
        "xgboost", np.array([True, False, False, True, False]), np.array([0.9, 0.4, 0.3, 0.8, 0.1])
    )
    reader = Method(
        "reader", np.array([True, True, False, False, False]), extracted=["AB", "CD", "E", "GH", ""]
    )
    nothing = Method("nothing", np.zeros(5, bool))
    return Comparison(
        5, np.array([field] * 5), right, ["AB", "CD", "EF", "GH", "IJ"], [plain, reader, nothing]
    )


def test_measures_on_a_worked_example():
    plain, reader, nothing = (line for line in measure(comparison_of()) if line["field"] == "all")
    assert [plain[key] for key in ("precision", "recall", "f1", "recall_at_99")] == [0.5, 1 / 3, 0.4, 1 / 3]
    assert [reader[key] for key in ("f1", "exact_match", "edit_distance")] == [0.8, 0.6, 0.3]
    assert [reader[key] for key in ("wins", "losses", "mcnemar_p")] == [2, 0, 0.5]
    assert [nothing[key] for key in ("precision", "recall", "f1", "recall_at_98")] == [None, 0, 0, 0]


@pytest.mark.parametrize("seed", range(10))
def test_the_curve_and_the_test_agree_with_their_definitions(seed):
    rng = np.random.default_rng(seed)
    chances, right = rng.choice([-1, 0, 0.3, 0.7, 1], 40), rng.random(40) < 0.7
    kept = [chances >= level for level in sorted(set(chances) - {-1}, reverse=True)]
    precisions, recalls = precision_recall(chances, right)
    assert list(precisions) == [right[own].mean() for own in kept]
    assert list(recalls) == [right[own].sum() / right.sum() for own in kept]
    wins, losses = rng.integers(1, 30, 2).tolist()
    assert mcnemar(wins, losses) == pytest.approx(binomtest(wins, wins + losses).pvalue)


def test_json_lines_agree_with_check(files):
    _, dev, model = files
    lines = list(map(json.loads, run("evaluate", dev, "--model", model, "--json").stdout.splitlines()))
    totals = {line["method"]: line for line in lines if line["field"] == "all"}
    decisions = [
        json.loads(line)["decision"] for line in run("check", dev, "--model", model).stdout.splitlines()
    ]
    assert totals["auto-review"]["approved"] == decisions.count("approve") > 0
    assert totals["approve-all"]["recall"] == 1
    assert totals["xgboost"]["f1"] > 0.8
    assert totals["alternatives-10"]["recall"] == totals["auto-review"]["recall"]
    assert totals["alternatives-1"]["recall"] != totals["auto-review"]["recall"]
    assert totals["extraction"]["exact_match"] > totals["best-alternative"]["exact_match"]
    assert sum(x["labels"] for x in lines if x["method"] == "xgboost" and x["field"] != "all") == len(
        decisions
    )


def test_tables_and_a_self_contained_report(files, tmp_path):
    _, dev, model = files
    assert "McNemar" in run("evaluate", dev, "--model", model, "--report", tmp_path / "report.html").stdout
    html = (tmp_path / "report.html").read_text()
    assert html.count('role="img"') == 2
    assert not any(outside in html for outside in ("http", "src=", "href=", "<script"))
    assert sample("dev")[0].fields["group_number"].gold not in html


def test_a_fields_name_stays_text_in_the_report():
    comparison = comparison_of("<script>")
    assert "<script>" not in page.render(comparison, tables.tables_of(measure(comparison)))


def test_calls_that_trained_the_model_are_left_out(files):
    train, dev, model = files
    both = run("evaluate", train, dev, "--model", model, "--json")
    assert "120 calls trained the model and are left out" in both.stderr
    assert json.loads(both.stdout.splitlines()[0])["labels"] == 30
    alone = run("evaluate", train, "--model", model)
    assert (alone.exit_code, "trained on all of these calls" in alone.stderr) == (1, True)


def test_calls_without_gold_values_are_refused(files, tmp_path):
    bare = save(tmp_path / "bare.jsonl", [sample("dev")[0].model_copy(update={"fields": {}})])
    assert "nothing to evaluate" in run("evaluate", bare, "--model", files[2]).stderr


def test_with_llm_needs_one_and_a_retrain_pays_for_nothing_twice(tmp_path):
    calls = save(tmp_path / "calls.jsonl", sample("train")[:10])
    command = ("train", calls, *FIELDS, "--out", tmp_path / "model", "--with", "llm")
    assert "set AUTOREVIEW_LLM_URL" in run(*command).stderr
    with fake_llm(oracle(sample("train")[:10])) as server:
        assert "LLM verification is not used" in run(*command, **server.environment).stdout
        assert server.requests
        assert "LLM: 0 requests" in run(*command, **server.environment).stdout
    assert json.loads(run("export-tuning", calls, *FIELDS).stdout.splitlines()[0]).keys() == {"messages"}


def test_the_fast_path_imports_no_language_model_library():
    code = "import sys, autoreview.cli, autoreview.training; assert not {'torch', 'openai'} & {*sys.modules}"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
