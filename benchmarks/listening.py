"""What listening adds on real voices, by cross-validation over AN4's speakers. Prints Markdown."""

import argparse
import time
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from autoreview.extras.listening.listener import Listener, spans_to_hear
from autoreview.formats import Problem, read_calls
from autoreview.kinds.values import same
from autoreview.model import Model
from autoreview.schema.calls import Call
from autoreview.schema.forms import Form
from autoreview.schema.hearings import HeardCall, Hearings
from autoreview.training import train
from benchmarks._corpora import OUTSIDE_DATA, form_in

FOLDS = 5
TUNING_SPEAKERS = 19  # the first in the file; every choice was made on these
RESAMPLES = 400
KEPT = TypeAdapter(dict[str, Hearings])

Row = tuple[float, bool, bool]  # the score, or -1 if vetoed; whether it is right; whether the proposal is


def heard(calls: list[Call], form: Form, folder: Path, kept: Path | None) -> list[Call]:
    """A call is heard again only if `kept` lacks one of the answers that are now worth hearing."""
    known = KEPT.validate_json(kept.read_bytes()) if kept and kept.exists() else {}
    listener = Listener.from_environment()
    known = {id: hearings for id, hearings in known.items() if hearings.listener == listener.name}
    wanted = {call.id: spans_to_hear(call, form).keys() for call in calls}
    if lacking := [c for c in calls if wanted[c.id] - known.get(c.id, Hearings()).turns.keys()]:
        started = time.process_time()
        listener.prepare()
        opened = time.process_time()
        for call in lacking:
            with (folder / str(call.audio)).open("rb") as recording:
                known[call.id] = listener.hear(call, form, recording)
        seconds = sum(known[call.id].seconds for call in lacking)
        print(
            f"{listener.name} opened in {opened - started:.0f} s, and heard {seconds:,.0f} s of speech at "
            f"{(time.process_time() - opened) / seconds:.3f} s of one core a second.\n"
        )
    if kept:
        kept.write_bytes(KEPT.dump_json(known))
    return [
        HeardCall.of(call, Hearings(listener.name, {n: known[call.id].turns[n] for n in wanted[call.id]}))
        for call in calls
    ]


def rows_of(model: Model, call: Call) -> list[Row]:
    scores, rows = list(model.scores([call])), []
    for entry, verdict in zip(scores, model.verdicts(scores), strict=True):
        if given := call.fields.get(verdict.field):
            right, proposed = (
                same(value, given.gold, entry.evidence.definition, entry.evidence.locale)
                for value in (verdict.value, verdict.proposal)
            )
            rows.append((-1.0 if entry.veto else entry.probability, right, proposed))
    return rows


def recall(speakers: list[list[Row]], target: float) -> float:
    """At the lowest threshold that meets the target on these very values."""
    rows = np.array(sorted((row for speaker in speakers for row in speaker), reverse=True))
    rights = np.cumsum(rows[:, 1])
    is_threshold = np.append(np.diff(rows[:, 0]) < 0, True) & (rows[:, 0] >= 0)
    met = is_threshold & (rights >= target * np.arange(1, len(rows) + 1))
    return float(rights[met].max(initial=0) / rights[-1])


def with_interval(speakers: list[list[Row]], target: float) -> str:
    draws = np.random.default_rng(0).integers(len(speakers), size=(RESAMPLES, len(speakers)))
    low, high = np.quantile([recall([speakers[n] for n in draw], target) for draw in draws], [0.025, 0.975])
    return f"{recall(speakers, target):.3f} ({low:.2f}–{high:.2f})"


def report(folder: Path, kept: Path | None = None) -> None:
    print("\n### an4 (real voices), with and without listening\n")
    form, plain = form_in(folder), []
    for item in read_calls(folder / "train.jsonl"):
        if isinstance(item, Problem):
            raise SystemExit(str(item))
        plain.append(item)
    recorded = heard(plain, form, folder, kept)
    results: dict[str, dict[int, list[Row]]] = {}
    for fold in range(FOLDS):
        deaf, listening = (
            train([call for n, call in enumerate(calls) if n % FOLDS != fold], form, precision=0.98)
            for calls in (plain, recorded)
        )
        for label, model, calls in (
            ("Transcript only", deaf, plain),
            ("Listening", listening, recorded),
            ("Listening, on calls without a recording", listening, plain),
        ):
            judged = {n: rows_of(model, calls[n]) for n in range(fold, len(calls), FOLDS)}
            results.setdefault(label, {}).update(judged)
    print("| Model | Speakers | Recall at 98% | Recall at 99% | Proposal right |\n|---|---|---|---|--:|")
    for label, by_speaker in results.items():
        everyone = [by_speaker[n] for n in range(len(plain))]
        for which, speakers in (("all", everyone), ("not tuned on", everyone[TUNING_SPEAKERS:])):
            proposed = np.mean([row[2] for speaker in speakers for row in speaker])
            recalls = " | ".join(with_interval(speakers, target) for target in (0.98, 0.99))
            print(f"| {label} | {len(speakers)}, {which} | {recalls} | {proposed:.3f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=OUTSIDE_DATA, help="a folder that holds an4/")
    parser.add_argument("--keep", type=Path, help="a file for what is heard, so that the next run is quick")
    given = parser.parse_args()
    if not (given.data / "an4").is_dir():
        raise SystemExit(f"{given.data / 'an4'} is missing; --data names the folder that holds it.")
    report(given.data / "an4", given.keep)


if __name__ == "__main__":
    main()
