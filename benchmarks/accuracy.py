"""Precision and recall on calls that training has not seen, beside two baselines. Prints Markdown."""

import argparse
from itertools import groupby
from pathlib import Path

from autoreview.schema.calls import Call
from autoreview.schema.forms import Form
from autoreview.training import train
from benchmarks import corrections, listening
from benchmarks._answers import report_answers
from benchmarks._corpora import BENEFITS, OUTSIDE_DATA, best_only, form_in, load
from benchmarks._outcomes import header, hindsight_row, outcomes, row, share
from benchmarks._talk import report_talk

PAYER_FOLDS = 4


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
    hindsight_row(results, 0.98)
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
    parser.add_argument("--data", type=Path, default=OUTSIDE_DATA, help="a folder that holds evi/ and an4/")
    data = parser.parse_args().data
    evi = data / "evi"
    report_talk("benefits")
    report_talk("claims")
    earlier, later, form = load(BENEFITS, "train"), load(BENEFITS, "dev"), form_in(BENEFITS)
    report("benefits (synthetic)", earlier, later, form, (0.99, 0.98))
    report(
        "benefits, one alternative and no confidences", best_only(earlier), best_only(later), form, (0.98,)
    )
    report_answers(train(best_only(earlier), form, precision=0.99))
    report_new_payers(earlier, later, form)
    if evi.is_dir():
        report("evi (real callers)", load(evi, "train"), load(evi, "dev"), form_in(evi), (0.98,))
    else:
        print(f"\n{evi} is missing, so the figures for real callers are left out.")
    corrections.report(data)
    if (data / "an4").is_dir():
        listening.report(data / "an4")


if __name__ == "__main__":
    main()
