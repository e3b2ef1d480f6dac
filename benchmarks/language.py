"""The paper's tables for a corpus: trains on its train split, and scores its dev split. Prints Markdown."""

import argparse
import os
import time
from pathlib import Path

from rich.console import Console

from autoreview.extras.evaluation.baseline import fit_baselines
from autoreview.extras.evaluation.methods import compare
from autoreview.extras.evaluation.metrics import measure
from autoreview.extras.evaluation.tables import show, tables_of
from autoreview.extras.language_models.cascade.extras import Extra, Extras
from autoreview.extras.language_models.llm.client import Client
from autoreview.schema.errors import InputError
from autoreview.schema.forms import DEFAULT_PRECISION
from autoreview.training import train
from benchmarks._corpora import BENEFITS, form_in, load


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "corpus", nargs="?", type=Path, default=BENEFITS, help="its folder; default: the sample"
    )
    parser.add_argument("--with", dest="extras", action="append", default=[], choices=list(map(str, Extra)))
    parser.add_argument("--precision", type=float, default=DEFAULT_PRECISION)
    parser.add_argument("--train-calls", type=int, help="only the first so many")
    parser.add_argument("--dev-calls", type=int, help="only the first so many")
    options = parser.parse_args()
    extras = Extras.named(options.extras, Client.from_environment)
    calls = load(options.corpus, "train")[: options.train_calls]
    clock, cpu = time.perf_counter(), time.process_time()
    model = train(
        calls, form_in(options.corpus), precision=options.precision, extras=extras, baselines=fit_baselines
    )
    print(
        f"Trained on {len(calls):,} calls in {time.perf_counter() - clock:,.0f} s, with "
        f"{time.process_time() - cpu:,.0f} s of CPU, at load {os.getloadavg()[0]:.1f}."
    )
    assert model.certificate
    print(model.certificate.summary(), *(model.cascade.summary() if model.cascade else ()), "", sep="\n")
    comparison = compare(
        model, load(options.corpus, "dev")[: options.dev_calls], extras.llm if extras else None
    )
    show(tables_of(measure(comparison)), Console(width=200), markdown=True)
    print(*comparison.notes, sep="\n")


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        raise SystemExit(str(error)) from None
