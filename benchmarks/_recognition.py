"""What the benchmarks of recognition errors share: options, data and scores."""

import argparse
import gzip
import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata

from benchmarks._corpora import OUTSIDE_DATA

Row = dict[str, Any]


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=OUTSIDE_DATA, help="folder of the public data sets")
    parser.add_argument("--predict", type=Path, metavar="FILE", help="train, then label these JSON Lines")
    parser.add_argument("--folds", action="store_true", help="cross-validate on train, and leave dev alone")
    return parser


def read_rows(path: Path) -> list[Row]:
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            return [json.loads(line) for line in file if line.strip()]
    except (OSError, ValueError) as error:
        sys.exit(f"error: {path}: {error}")


def blocks(rows: Sequence[Row], by: str, count: int) -> list[list[Row]]:
    """The rows in `count` blocks, with all that share a value of `by` in the same one."""
    place = {name: index % count for index, name in enumerate(sorted({row[by] for row in rows}))}
    return [[row for row in rows if place[row[by]] == index] for index in range(count)]


def held_out(rows: Sequence[Row], by: str, count: int) -> list[tuple[list[Row], list[Row]]]:
    """Rows to train on and rows to score, for each fold."""
    parts = blocks(rows, by, count)
    return [([row for other in parts if other is not part for row in other], part) for part in parts]


def auc(truth: ArrayLike, scores: ArrayLike) -> float:
    positive = np.asarray(truth, bool)
    hits, misses = positive.sum(), (~positive).sum()
    if not hits or not misses:
        return np.nan
    return float((rankdata(scores)[positive].sum() - hits * (hits + 1) / 2) / (hits * misses))


def bootstrap(score: Callable[[np.ndarray], float], groups: Sequence[Any], draws: int) -> str:
    """The score of all items, with a 95% interval from resampling whole groups. `score` takes indexes."""
    names, rng = np.asarray(groups), np.random.default_rng(0)
    members = [np.flatnonzero(names == name) for name in np.unique(names)]
    samples = rng.integers(len(members), size=(draws, len(members)))
    drawn = [score(np.concatenate([members[index] for index in sample])) for sample in samples]
    low, high = np.nanpercentile(drawn, [2.5, 97.5])
    return f"{score(np.arange(len(names))):.3f} ({low:.3f} to {high:.3f})"
