import json

from typer.testing import CliRunner

from autoreview.cli import app
from autoreview.formats import read_calls
from tests.autoreview.formats import vendor_documents as vendors


def test_good_calls_go_to_stdout_and_the_status_tells_of_bad_ones(tmp_path):
    files = {"a.json": json.dumps(vendors.azure()), "b.json": "{", "v.csv": "id,code\na,007\nnobody,1\n"}
    for name, content in files.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    result = CliRunner().invoke(app, ["convert", *(str(tmp_path / name) for name in files), "--bot", "1"])
    assert result.exit_code == 1
    assert "b.json, line 1: not valid JSON" in result.stderr
    assert "v.csv, line 3: values for a call" in result.stderr

    (tmp_path / "out.jsonl").write_bytes(result.stdout_bytes)
    [call] = read_calls(tmp_path / "out.jsonl")
    assert [(turn.speaker, turn.best) for turn in call.turns] == vendors.SAID
    assert (call.fields["code"].value, call.fields["code"].reviewed) == ("007", False)


def test_a_warning_goes_to_stderr_and_is_no_failure(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(vendors.azure()), encoding="utf-8")
    result = CliRunner().invoke(app, ["convert", str(tmp_path / "a.json")])
    assert (result.exit_code, json.loads(result.stdout)["id"]) == (0, "a")
    assert result.stderr.startswith("warning: ")
