"""What a model made of each reviewed value, and the rows of figures that the accuracy benchmarks print."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate

from autoreview.kinds.audible import identity
from autoreview.kinds.values import same
from autoreview.model import Model
from autoreview.schema.calls import Call
from autoreview.verify.drift import Share, interval


@dataclass(frozen=True)
class Outcome:
    field: str
    right: bool
    approved: bool
    score: float  # negative where vetoed
    has_value: bool
    reads_as_live: bool
    gold_suggested: bool
    gold_proposed: bool


def outcomes(model: Model, calls: list[Call]) -> list[Outcome]:
    by_id = {call.id: call for call in calls}
    scores = [score for score in model.scores(calls) if not score.evidence.left_out]
    results = []
    for score, verdict in zip(scores, model.verdicts(scores), strict=True):
        evidence = score.evidence
        gold = by_id[verdict.call].fields[verdict.field].gold
        values = (verdict.value, verdict.proposal, *(suggestion.value for suggestion in verdict.suggestions))
        right, proposed, *suggested = (
            same(value, gold, evidence.definition, evidence.locale) for value in values
        )
        reading = evidence.attempts[-1][0].reading.best if evidence.attempts else None
        results.append(
            Outcome(
                evidence.field,
                right,
                verdict.decision == "approve",
                -1.0 if score.veto else verdict.probability,
                verdict.value is not None,
                reading is not None and identity(reading) == identity(evidence.live_audible),
                any(suggested),
                proposed,
            )
        )
    return results


def share(hits: int, count: int) -> str:
    if not count:
        return "none approved"
    low, high = interval(Share(hits, count))
    return f"{hits / count:.3f} ({low:.3f}–{high:.3f})"


def header(title: str) -> None:
    print(f"\n### {title}\n\n| Policy | Approved | Wrong | Precision | Recall |\n|---|--:|--:|---|---|")


def row(
    label: str, results: list[Outcome], approves: Callable[[Outcome], bool] = lambda o: o.approved
) -> None:
    approved = [outcome for outcome in results if approves(outcome)]
    hits, right = sum(outcome.right for outcome in approved), sum(outcome.right for outcome in results)
    wrong = len(approved) - hits
    print(f"| {label} | {len(approved):,} | {wrong} | {share(hits, len(approved))} | {share(hits, right)} |")


def hindsight_row(results: list[Outcome], target: float) -> None:
    """At the lowest threshold that meets the target on these very calls, which only hindsight can find."""
    ranked = sorted(
        (outcome for outcome in results if outcome.score >= 0), key=lambda outcome: -outcome.score
    )
    rights = accumulate(outcome.right for outcome in ranked)
    met = [o.score for n, (o, right) in enumerate(zip(ranked, rights, strict=True), 1) if right >= target * n]
    threshold = min(met, default=2.0)
    row(f"Best threshold for {target:.0%} in hindsight", results, lambda outcome: outcome.score >= threshold)
