"""The labelled calls that the engine's benchmarks share."""

import random
import re
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from autoreview.formats import Problem, read_calls
from autoreview.schema.calls import Call
from autoreview.schema.forms import Form, load_form

BENEFITS = Path(str(files("autoreview"))) / "sample" / "benefits"
TALK = BENEFITS.with_name("talk")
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


def varied(calls: list[Call], count: int) -> Iterator[Call]:
    """The sample calls over and over, each round with other digits, so that no cache knows the codes."""
    rng = random.Random(0)
    for number in range(count):
        if number % len(calls) == 0:
            digits = str.maketrans("123456789", "".join(rng.sample("123456789", 9)))
        call = calls[number % len(calls)].model_copy(deep=True, update={"id": f"call-{number}"})
        for alternative in (a for turn in call.turns for a in turn.alternatives or ()):
            if not re.search(r"\$|\b20\d\d\b", alternative.text):
                alternative.text = alternative.text.translate(digits)
                for word in alternative.words or ():
                    word.word = word.word.translate(digits)
        for name in ("group_number", "reference_number"):
            field = call.fields[name]
            if field.gold and " " not in field.gold:
                field.value, field.gold = (
                    field.value and field.value.translate(digits),
                    field.gold.translate(digits),
                )
        yield call
