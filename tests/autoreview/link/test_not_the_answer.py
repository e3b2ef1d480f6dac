"""Calls that hold a value of the right kind where the answer should be, though it is not the answer."""

from pathlib import Path

from autoreview.formats import read_calls
from autoreview.model import Model
from autoreview.schema.forms import load_form

ROOT = Path(__file__).parents[3]
CALLS = list(read_calls(ROOT / "tests/fixtures/not-the-answer.jsonl"))
FORM = load_form(ROOT / "autoreview/sample/benefits/fields.toml")


def test_most_could_not_be_approved_by_any_model():
    scores = [score for score in Model.untrained(FORM).scores(CALLS) if not score.evidence.left_out]
    assert len(scores) == 140
    assert len([score.evidence.call for score in scores if score.veto is None]) <= 8
