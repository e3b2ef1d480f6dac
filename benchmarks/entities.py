"""The tagger on written test sets and on real earnings calls, and what it adds to suggestions."""

import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from time import process_time
from unittest.mock import patch

import numpy as np

from autoreview.extras.cold_start import rules, tagger, volunteered
from autoreview.extras.cold_start.spans import LABELS, Entity, parse_markup
from autoreview.extras.cold_start.training import train_tagger
from autoreview.kinds.values import same
from autoreview.link.answers import asked_fields
from autoreview.model import Model
from autoreview.schema.calls import Call
from benchmarks._corpora import BENEFITS, form_in, load
from benchmarks._recognition import bootstrap, options, read_rows

Sample = tuple[str, list[Entity]]
Pair = tuple[list[Entity], list[Entity]]  # expected and found

TEST_SETS = Path(__file__).with_name("data")
EARNINGS_LABELS = {"PERSON": "NAME", "DATE": "ISSUE_DATE", "PRODUCT": "PRODUCT"}
PARTS = ("talk", "earnings21", "suggestions")


def counts(pairs: Sequence[Pair], label: str | None = None, overlap: float = 1.0) -> np.ndarray:
    """For each sample: matches, entities expected and entities found. An `overlap` of 1 is strict."""
    rows = []
    for pair in pairs:
        expected, found = ([e for e in side if label in (None, e.label)] for side in pair)
        matches = sum(any(_overlap(a, b) >= overlap for b in found) for a in expected)
        rows.append((matches, len(expected), len(found)))
    return np.array(rows)


def _overlap(a: Entity, b: Entity) -> float:
    shared = min(a.end, b.end) - max(a.start, b.start)
    return shared / (max(a.end, b.end) - min(a.start, b.start)) if a.label == b.label else 0.0


def f1(rows: np.ndarray) -> float:
    return float(2 * rows[:, 0].sum() / max(rows[:, 1:].sum(), 1))


def with_interval(rows: np.ndarray) -> str:
    return bootstrap(lambda chosen: f1(rows[chosen]), range(len(rows)), 1000)


def report_talk(model: tagger.Tagger) -> None:
    methods: dict[str, Callable[[str], list[Entity]]] = {
        "rules and CRF": model.tag,
        "CRF alone": model.by_model,
        "rules alone": rules.by_rule,
    }
    model.tag("Load the word lists before the clock starts: febuary.")
    for part in ("held_out", "tuning"):
        lines = (TEST_SETS / f"entities_{part}.tsv").read_text("utf-8").splitlines()
        for style in ("clean", "noisy"):
            samples = [parse_markup(line.split("\t")[1]) for line in lines if line.startswith(style)]
            print(f"{part}, {style}: {len(samples)} samples, {sum(len(e) for _, e in samples)} entities")
            for name, find in methods.items():
                started = process_time()
                pairs = [(expected, find(text)) for text, expected in samples]
                ms = (process_time() - started) / len(samples) * 1000
                print(f"  {name:16}strict F1 {with_interval(counts(pairs))}")
                if find == model.tag:
                    print("   ", *(f"{label} {f1(counts(pairs, label)):.2f}," for label in LABELS), end=" ")
                    print(f"{ms:.2f} ms a sample")
    print("Published, on the write-up's own test set: 0.879 clean, 0.715 noisy, 4.9 ms a sample")


def earnings(path: Path) -> list[Sample]:
    samples = []
    for row in read_rows(path):
        kept = [e for e in row["entities"] if e["label"] in EARNINGS_LABELS]
        samples.append(
            (row["text"], [Entity(EARNINGS_LABELS[e["label"]], e["start"], e["end"]) for e in kept])
        )
    return samples


def report_earnings(model: tagger.Tagger, folder: Path) -> None:
    samples = earnings(folder / "dev.jsonl.gz")
    supervised = train_tagger(earnings(folder / "train.jsonl.gz"))
    print(f"earnings21 dev: {len(samples):,} sentences; strict F1 / F1 at half overlap")
    for name, each in (("simulated talk only", model), ("earnings21 train", supervised)):
        pairs = [(expected, each.tag(text)) for text, expected in samples]
        scores = (
            f"{theirs} {f1(counts(pairs, ours)):.3f} / {f1(counts(pairs, ours, 0.5)):.3f}"
            for theirs, ours in EARNINGS_LABELS.items()
        )
        print(f"  trained on {name:22}", ",  ".join(scores))


def top_ranks(model: Model, calls: list[Call]) -> str:
    form, gold = model.form, {(c.id, name): v.gold for c in calls for name, v in c.fields.items()}
    started = process_time()
    verdicts = [verdict for verdict in model.check(calls) if gold[verdict.call, verdict.field]]
    ms = (process_time() - started) / len(gold) * 1000
    hits = [
        [same(s.value, gold[v.call, v.field], form.fields[v.field], form.locale) for s in v.suggestions]
        for v in verdicts
    ]
    first, any_of = np.mean([any(row[:1]) for row in hits]), np.mean([any(row) for row in hits])
    return f"top-1 {first:.3f}  top-3 {any_of:.3f}  {ms:.2f} ms a field"


def without_values(call: Call) -> Call:
    fields = {name: given.model_copy(update={"value": None}) for name, given in call.fields.items()}
    return call.model_copy(update={"fields": fields})


def report_suggestions(folder: Path) -> None:
    form, calls = form_in(folder), load(folder, "train")
    unasked = [c.model_copy(update={"turns": [t for t in c.turns if t.speaker != "bot"]}) for c in calls]
    assert not any(asked_fields(call, form) for call in unasked)
    print(f"{folder.name} train: {sum(len(call.fields) for call in calls):,} fields, no reviews")
    model = Model.untrained(form)
    for name, given in (("live values", list), ("null values", lambda some: list(map(without_values, some)))):
        print(f"  asked, {name}                    ", top_ranks(model, given(calls)))
        with patch.dict(volunteered.LABEL_OF, clear=True):
            print(f"  unasked, {name}, readers alone   ", top_ranks(model, given(unasked)))
        print(f"  unasked, {name}, with the tagger ", top_ranks(model, given(unasked)))


def predict(path: Path, fetch: Callable[[], tagger.Tagger]) -> None:
    texts = [row.get("text") if isinstance(row, dict) else None for row in read_rows(path)]
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            sys.exit(f'error: {path}: row {number} has no "text"')
    model = fetch()
    for text in texts:
        print(json.dumps({"entities": [asdict(entity) for entity in model.tag(str(text))]}))


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--only", choices=PARTS, help="one part")
    weights = parser.add_mutually_exclusive_group()
    weights.add_argument("--shipped", action="store_true", help="use the package's weights; do not train")
    weights.add_argument("--save", action="store_true", help="make the trained weights the package's")
    given = parser.parse_args()
    if given.folds:
        parser.error("--folds does not apply: nothing here trains on the data that it is scored on")
    fetch = tagger.shipped if given.shipped else train_tagger
    if given.predict:
        return predict(given.predict, fetch)
    model = fetch()
    if given.save:
        tagger.SHIPPED.write_text(model.dumps() + "\n")
    parts = [given.only] if given.only else PARTS
    if "talk" in parts:
        report_talk(model)
    if "earnings21" in parts:
        report_earnings(model, given.data / "earnings21")
    if "suggestions" in parts:
        for folder in (BENEFITS, given.data / "evi"):
            report_suggestions(folder)


if __name__ == "__main__":
    main()
