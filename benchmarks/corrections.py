"""How much more is settled with auto-correction, on calls that training has not seen. Prints Markdown."""

import argparse
from collections import Counter
from pathlib import Path

from autoreview.kinds.values import same
from autoreview.schema.calls import Call
from autoreview.schema.forms import Form
from autoreview.training import train
from autoreview.verify.drift import Share, interval
from benchmarks._corpora import BENEFITS, OUTSIDE_DATA, form_in, load


def _share(hits: int, count: int) -> str:
    low, high = interval(Share(hits, count))
    return f"{hits / count:.3f} ({low:.3f}–{high:.3f})" if count else "–"


def _row(title: str, earlier: list[Call], later: list[Call], form: Form, target: float) -> None:
    model = train(earlier, form, precision=target, auto_correct=True)
    calls, counts, rights = {call.id: call for call in later}, Counter[str](), Counter[str]()
    for verdict in model.check(later):
        if (given := calls[verdict.call].fields.get(verdict.field)) and given.reviewed:
            value = verdict.proposal if verdict.decision == "correct" else verdict.value
            outcome = "null" if verdict.decision == "approve" and value is None else verdict.decision
            counts[outcome] += 1
            rights[outcome] += same(value, given.gold, form.fields[verdict.field], form.locale)
    cells = [
        f"{title} at {target:.0%}",
        _share(counts.total() - counts["flag"], counts.total()),
        *(f"{counts[one]:,}: {_share(rights[one], counts[one])}" for one in ("approve", "correct")),
        _share(rights["approve"] + rights["correct"], counts["approve"] + counts["correct"]),
    ]
    print(f"| {' | '.join(cells)} |", flush=True)


def report(data: Path) -> None:
    """`data` may hold evi/."""
    print("\n### Auto-correction\n")
    print("| Calls | Settled, of all values | Approved: precision | Corrected: precision | Together |")
    print("|---|---|---|---|---|")
    for title, folder, target in (("benefits", BENEFITS, 0.99), ("evi", data / "evi", 0.98)):
        if folder.is_dir():
            _row(title, load(folder, "train"), load(folder, "dev"), form_in(folder), target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=OUTSIDE_DATA, help="a folder that holds evi/")
    report(parser.parse_args().data)


if __name__ == "__main__":
    main()
