"""Precision and recall on calls that training has not seen, beside two baselines. Prints Markdown."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate, groupby
from pathlib import Path

from autoreview.kinds.audible import identity
from autoreview.kinds.values import same
from autoreview.link.answers import finder_for
from autoreview.link.evidence import gather
from autoreview.model import Model
from autoreview.schema.calls import Call
from autoreview.schema.forms import Form
from autoreview.training import train
from autoreview.verify.drift import Share, interval
from benchmarks._corpora import BENEFITS, OUTSIDE_DATA, best_only, form_in, load

PAYER_FOLDS = 4


@dataclass(frozen=True)
class Outcome:
    field: str
    right: bool
    approved: bool
    score: float  # negative where vetoed
    has_value: bool
    reads_as_live: bool
    gold_suggested: bool


def outcomes(model: Model, calls: list[Call]) -> list[Outcome]:
    form, finder = model.form, finder_for(model.form)
    fields = [(call, evidence) for call in calls for evidence in gather(call, finder)]
    results = []
    for (call, evidence), verdict, score in zip(fields, model.check(calls), model.scores(calls), strict=True):
        gold, definition = call.fields[verdict.field].gold, evidence.definition
        reading = evidence.attempts[-1][0].reading.best if evidence.attempts else None
        results.append(
            Outcome(
                verdict.field,
                gold is not None and same(verdict.value, gold, definition, form.locale),
                verdict.decision == "approve",
                -1.0 if score.veto else verdict.probability,
                verdict.value is not None,
                reading is not None and identity(reading) == identity(evidence.live_audible),
                any(same(s.value, gold, definition, form.locale) for s in verdict.suggestions[:3]),
            )
        )
    return results


def share(hits: int, count: int) -> str:
    if not count:
        return "none approved"
    low, high = interval(Share(hits, count))
    return f"{hits / count:.3f} ({low:.3f}–{high:.3f})"


def row(
    label: str, results: list[Outcome], approves: Callable[[Outcome], bool] = lambda o: o.approved
) -> None:
    approved = [outcome for outcome in results if approves(outcome)]
    hits, right = sum(outcome.right for outcome in approved), sum(outcome.right for outcome in results)
    print(
        f"| {label} | {len(approved):,} | {len(approved) - hits} | {share(hits, len(approved))} | "
        f"{share(hits, right)} |"
    )


def best_threshold(results: list[Outcome], target: float) -> float:
    """The lowest threshold that meets the target on these very calls, which only hindsight can find."""
    ranked = sorted(
        (outcome for outcome in results if outcome.score >= 0), key=lambda outcome: -outcome.score
    )
    rights = accumulate(outcome.right for outcome in ranked)
    met = [o.score for n, (o, right) in enumerate(zip(ranked, rights, strict=True), 1) if right >= target * n]
    return min(met, default=2.0)


def header(title: str) -> None:
    print(f"\n### {title}\n\n| Policy | Approved | Wrong | Precision | Recall |\n|---|--:|--:|---|---|")


def report(
    title: str, earlier: list[Call], later: list[Call], form: Form, targets: tuple[float, ...]
) -> None:
    header(title)
    by_target = {target: outcomes(train(earlier, form, precision=target), later) for target in targets}
    results = by_target[targets[0]]
    row("Approve every value", results, lambda outcome: outcome.has_value)
    row(
        "Approve when the best alternative reads as the value", results, lambda outcome: outcome.reads_as_live
    )
    for target in targets:
        row(f"Auto Review, certified at {target:.0%}", by_target[target])
    threshold = best_threshold(results, 0.98)
    row(
        "Auto Review, best threshold for 98% in hindsight",
        results,
        lambda outcome: outcome.score >= threshold,
    )
    for name, own in groupby(sorted(results, key=lambda o: o.field), key=lambda o: o.field):
        row(f"`{name}`, certified at {targets[0]:.0%}", list(own))
    wrong = [outcome for outcome in results if not outcome.right]
    found = sum(outcome.gold_suggested for outcome in wrong)
    print(f"\nGold among three suggestions, for {len(wrong)} wrong values: {share(found, len(wrong))}")
    for low, high in ((0, 0.5), (0.5, 0.9), (0.9, 0.99), (0.99, 1.01)):
        band = [outcome for outcome in results if low <= outcome.score < high]
        if band:
            forecast, right = sum(o.score for o in band) / len(band), sum(o.right for o in band)
            print(
                f"Probability {low}–{min(high, 1)}: {len(band)} values, forecast {forecast:.3f}, right "
                f"{share(right, len(band))}"
            )


def report_new_payers(earlier: list[Call], later: list[Call], form: Form) -> None:
    """Each payer's later calls, by a model that has seen none of that payer's calls."""
    header("benefits, payers never seen")
    payers = sorted({call.tag("payer") for call in earlier})
    for target in (0.99, 0.98):
        results = []
        for fold in range(PAYER_FOLDS):
            unseen = payers[fold::PAYER_FOLDS]
            model = train(
                [call for call in earlier if call.tag("payer") not in unseen], form, precision=target
            )
            results += outcomes(model, [call for call in later if call.tag("payer") in unseen])
        row(f"Auto Review, trained for {target:.0%}", results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=OUTSIDE_DATA, help="a folder that holds evi/")
    evi = parser.parse_args().data / "evi"
    earlier, later, form = load(BENEFITS, "train"), load(BENEFITS, "dev"), form_in(BENEFITS)
    report("benefits (synthetic)", earlier, later, form, (0.99, 0.98))
    report(
        "benefits, one alternative and no confidences", best_only(earlier), best_only(later), form, (0.98,)
    )
    report_new_payers(earlier, later, form)
    if evi.is_dir():
        report("evi (real callers)", load(evi, "train"), load(evi, "dev"), form_in(evi), (0.98,))
    else:
        print(f"\n{evi} is missing, so the figures for real callers are left out.")


if __name__ == "__main__":
    main()
