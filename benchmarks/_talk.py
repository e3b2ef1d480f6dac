"""Accuracy on free conversation: the `talk` sample's two forms."""

import gzip
import json
from collections.abc import Iterator

from autoreview.model import Model
from autoreview.schema.calls import Call, FieldValue
from autoreview.schema.forms import load_form
from autoreview.training import train
from benchmarks._corpora import TALK, load
from benchmarks._outcomes import Outcome, header, hindsight_row, outcomes, row, share

FEW_CALLS = 30


def report_talk(name: str) -> None:
    earlier, later = load(TALK, f"{name}-train"), load(TALK, f"{name}-dev")
    form = load_form(TALK / f"{name}.toml")
    model = train(earlier, form, precision=0.98)
    results = outcomes(model, later)
    values = [outcome for outcome in results if outcome.has_value]
    header(f"talk, {name} (synthetic)")
    row("Approve every value", values, lambda _: True)
    row("Values, certified at 98%", values)
    row("Nulls, certified at 98%", [outcome for outcome in results if not outcome.has_value])
    hindsight_row(values, 0.99)
    few = outcomes(train(earlier[:FEW_CALLS], form, precision=0.98), later)
    print(f"| After {FEW_CALLS} calls: | | | | |")
    hindsight_row([outcome for outcome in few if outcome.has_value], 0.98)
    print(f"\nSettled, of all values: {share(sum(outcome.approved for outcome in results), len(results))}")
    print(f"Proposal is right: {_proposed(results)}")
    print(f"Proposal is right, with no model: {_proposed(outcomes(Model.untrained(form), later))}")
    lured = [outcome for outcome in outcomes(model, list(_lured(later))) if not outcome.right]
    print(f"Lures approved, of {len(lured)}: {share(sum(outcome.approved for outcome in lured), len(lured))}")


def _proposed(results: list[Outcome]) -> str:
    return share(sum(outcome.gold_proposed for outcome in results), len(results))


def _lured(calls: list[Call]) -> Iterator[Call]:
    """Each call once for each of its lures, which is then its only wrong value."""
    lures = json.loads(gzip.decompress((TALK / "lures.json.gz").read_bytes()))
    for call in calls:
        right = {name: FieldValue(value=given.gold, gold=given.gold) for name, given in call.fields.items()}
        for name, lure in lures.get(call.id, {}).items():
            fields = right | {name: FieldValue(value=lure, gold=right[name].gold)}
            yield call.model_copy(update={"id": f"{call.id} {name}", "fields": fields})
