"""The tagger on written test sets and on real earnings calls."""

import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from time import process_time

import numpy as np

from autoreview.extras.cold_start import rules, tagger
from autoreview.extras.cold_start.spans import LABELS, Entity, parse_markup
from autoreview.extras.cold_start.training import train_tagger
from benchmarks._recognition import bootstrap, options, read_rows

Sample = tuple[str, list[Entity]]
Pair = tuple[list[Entity], list[Entity]]  # expected and found

TEST_SETS = Path(__file__).with_name("data")
EARNINGS_LABELS = {"PERSON": "NAME", "DATE": "ISSUE_DATE", "PRODUCT": "PRODUCT"}
PARTS = ("talk", "earnings21")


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


if __name__ == "__main__":
    main()
