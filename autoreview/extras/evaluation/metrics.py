"""The paper's measures, for the class of values that are right and may be approved."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from scipy.special import bdtr

from autoreview.extras.evaluation.baseline import PLAIN
from autoreview.extras.evaluation.methods import Comparison, Method

ALL = "all"
TARGETS = {"recall_at_98": 0.98, "recall_at_99": 0.99}

Line = dict[str, Any]
Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]


def measure(comparison: Comparison) -> list[Line]:
    """A line for each method and field, then one for all fields. A measure that does not apply is None."""
    plain = next((method for method in comparison.methods if method.name == PLAIN), None)
    groups = [(name, comparison.fields == name) for name in dict.fromkeys(comparison.fields.tolist())]
    groups.append((ALL, np.ones(len(comparison.fields), bool)))
    return [
        {"method": method.name, "field": name}
        | _approval(method, comparison.right, own)
        | _extraction(method, comparison.gold, own)
        | _against(method, plain, comparison.right, own)
        | (_running(method) if name == ALL else {})
        for method in comparison.methods
        for name, own in groups
    ]


def precision_recall(chances: Floats, right: Mask) -> tuple[Floats, Floats]:
    """At each distinct threshold, highest first. A negative chance is never approved."""
    order = np.argsort(-chances, kind="stable")[: int((chances >= 0).sum())]
    last = np.flatnonzero(np.diff(chances[order], append=-np.inf))
    hits = np.cumsum(right[order])[last]
    return hits / (last + 1), hits / max(int(right.sum()), 1)


def mcnemar(wins: int, losses: int) -> float:
    """The exact two-sided test that two methods are right equally often, from where they differ."""
    return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))


def _approval(method: Method, right: Mask, own: Mask) -> Line:
    approved, right = method.approved[own], right[own]
    hits, count, total = int((approved & right).sum()), int(approved.sum()), int(right.sum())
    chances = np.where(approved, 1.0, -1.0) if method.chances is None else method.chances[own]
    precisions, recalls = precision_recall(chances, right)
    return {
        "precision": hits / count if count else None,
        "recall": hits / total if total else 0.0,
        "f1": 2 * hits / (count + total) if hits else 0.0,
        **{key: float(recalls[precisions >= target].max(initial=0)) for key, target in TARGETS.items()},
        "labels": len(right),
        "approved": count,
        "errors": count - hits,
    }


def _extraction(method: Method, gold: list[str], own: Mask) -> Line:
    if method.extracted is None:
        return {"exact_match": None, "edit_distance": None}
    distances = np.array(list(map(Levenshtein.normalized_distance, method.extracted, gold)))[own]
    return {"exact_match": float((distances == 0).mean()), "edit_distance": float(distances.mean())}


def _against(method: Method, plain: Method | None, right: Mask, own: Mask) -> Line:
    if plain is None or method is plain:
        return {"wins": None, "losses": None, "mcnemar_p": None}
    ours, theirs = (method.approved == right)[own], (plain.approved == right)[own]
    wins, losses = int((ours & ~theirs).sum()), int((theirs & ~ours).sum())
    return {"wins": wins, "losses": losses, "mcnemar_p": mcnemar(wins, losses)}


def _running(method: Method) -> Line:
    clock, cpu = (None, None) if method.cost is None else (1000 * method.cost).tolist()
    return {
        "ms_per_field": clock,
        "cpu_ms_per_field": cpu,
        "outages": method.outages,
        "alternatives": method.alternatives,
    }
