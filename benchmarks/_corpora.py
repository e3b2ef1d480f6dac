"""The labelled calls that the engine's benchmarks share."""

from importlib.resources import files
from pathlib import Path

from autoreview.calls import Call
from autoreview.fields import Form, load_form
from autoreview.formats import Problem, read_calls

BENEFITS = Path(str(files("autoreview"))) / "sample" / "benefits"
OUTSIDE_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def load(folder: Path, split: str) -> list[Call]:
    calls = []
    for item in read_calls(folder / f"{split}.jsonl.gz"):
        if isinstance(item, Problem):
            raise SystemExit(str(item))
        calls.append(item)
    return calls


def form_in(folder: Path) -> Form:
    return load_form(folder / "fields.toml")


def best_only(calls: list[Call]) -> list[Call]:
    """As a recogniser with one alternative and no confidences would give them."""
    stripped = [call.model_copy(deep=True) for call in calls]
    for turn in (turn for call in stripped for turn in call.turns):
        turn.text, turn.alternatives = turn.best, None
    return stripped
