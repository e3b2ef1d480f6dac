"""Telling significant recognition errors from harmless ones, on primock_impact (unseen consultations)."""

import json
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from autoreview.extras.language_models.neural.settings import Tuning, is_installed
from autoreview.extras.recognition.judges import lora_judge
from autoreview.extras.recognition.meaning import Effect
from autoreview.extras.recognition.significance import (
    MOST_WEAK_LABELS,
    SIGNIFICANT,
    Judge,
    Labelled,
    train_judge,
)
from autoreview.schema.errors import InputError
from autoreview.transcript.comparison import compare
from benchmarks._recognition import Row, auc, bootstrap, held_out, options, read_rows

if TYPE_CHECKING:
    from autoreview.extras.recognition.embeddings import Embedder

Trainer = Callable[[Sequence[Effect], Labelled], Judge]


def effect(row: Row) -> Effect:
    return Effect(compare(row["ref"] or "", row["hyp"] or ""), row.get("prompt") or "")


def labelled(rows: Sequence[Row]) -> Labelled:
    return [(effect(row), row["impact"] == 2) for row in rows]


def unlabelled(data: Path) -> list[Effect]:
    """Pairs for weak labels, spread over the train splits of two other corpora."""
    effects = []
    for name in ("dstc2", "earnings21"):
        rows = [row for row in read_rows(data / name / "train.jsonl.gz") if not all(row["correct"])]
        for row in rows[:: 2 * len(rows) // MOST_WEAK_LABELS + 1]:
            effects.append(effect(row | {"hyp": row.get("text") or " ".join(row["words"])}))
    return effects


def find_embedder() -> "Embedder | None":
    if not is_installed():
        print("The neural extra is not installed, so the light judge is used.", file=sys.stderr)
        return None
    from autoreview.extras.recognition.embeddings import embedder

    try:
        return embedder()
    except InputError as error:
        print(f"{error} The light judge is used.", file=sys.stderr)
        return None


def trainers(embedder: "Embedder | None", lora: bool) -> dict[str, Trainer]:
    found: dict[str, Trainer] = {
        "light, no labels at all": lambda weak, human: train_judge(),
        "light": train_judge,
    }
    if embedder:
        found["embeddings, weak labels"] = lambda weak, human: train_judge(weak, (), embedder)
        found["embeddings"] = partial(train_judge, embedder=embedder)
    if embedder and lora:
        found["lora"] = partial(lora_judge, embedder=embedder, tuning=Tuning.from_environment())
    return found


def report(
    splits: list[tuple[list[Row], list[Row]]], weak: list[Effect], embedder: "Embedder | None", lora: bool
) -> None:
    rows = [row for _, new in splits for row in new]
    truth, calls = np.array([row["impact"] == 2 for row in rows]), [row["call"] for row in rows]
    print(f"{len(rows)} turns of {len(set(calls))} consultations, {truth.sum()} significant; 95% intervals")
    print(f"{'':28}{'AUC':26}accuracy")

    def show(name: str, given: Sequence[float], decides: bool = True) -> None:
        scores = np.array(given)
        area = bootstrap(lambda i: auc(truth[i], scores[i]), range(len(rows)), 2000)
        right = (scores > SIGNIFICANT) == truth
        accuracy = bootstrap(lambda i: float(right[i].mean()), range(len(rows)), 2000) if decides else ""
        print(f"{name:28}{area:26}{accuracy}".rstrip(), flush=True)

    pairs = [effect(row).comparison for row in rows]
    show("nothing is significant", [0.0] * len(rows))
    show("word error rate", [pair.errors / max(len(pair.said), 1) for pair in pairs], decides=False)
    if embedder:
        show("embedding distance", embedder.distances([(r["ref"], r["hyp"]) for r in rows]), decides=False)
    for name, train in trainers(embedder, lora).items():
        judged = [train(weak, labelled(known)).probabilities(list(map(effect, new))) for known, new in splits]
        show(name, [chance for chances in judged for chance in chances])


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--light", action="store_true", help="as without the neural extra")
    parser.add_argument("--lora", action="store_true", help="also tune a language model, which takes minutes")
    given = parser.parse_args()
    asked = read_rows(given.predict) if given.predict else None
    folder, embedder = given.data / "primock_impact", None if given.light else find_embedder()
    known, weak = read_rows(folder / "train.jsonl.gz"), unlabelled(given.data)
    if asked is not None:
        *_, train = trainers(embedder, given.lora).values()
        judge = train(weak, labelled(known))
        print(f"Judged by {judge.name}.", file=sys.stderr)
        for chance in judge.probabilities(list(map(effect, asked))):
            print(json.dumps({"p_significant": round(chance, 5)}))
    elif given.folds:
        report(held_out(known, "call", 5), weak, embedder, given.lora)
    else:
        report([(known, read_rows(folder / "dev.jsonl.gz"))], weak, embedder, given.lora)


if __name__ == "__main__":
    main()
