"""The `autoreview` command."""

import gc
import json
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from autoreview.extras.language_models.cascade.extras import Extras
from autoreview.extras.listening.files import FileListener, listener_for
from autoreview.extras.listening.listener import Listener
from autoreview.extras.names import Extra
from autoreview.extras.recognition.methods import Method
from autoreview.formats import Problem
from autoreview.formats.convert import convert
from autoreview.formats.joining import read_entries
from autoreview.model import Model
from autoreview.schema.calls import Call
from autoreview.schema.certificates import Certificate
from autoreview.schema.errors import InputError
from autoreview.schema.forms import DEFAULT_FORM, DEFAULT_PRECISION, Forms, load_form, load_forms
from autoreview.schema.hearings import listening_outcome

if TYPE_CHECKING:
    from autoreview.extras.language_models.llm.client import Client

# Tracebacks must not show locals, which hold transcripts.
app = typer.Typer(
    help="Verify the values that a voice bot wrote down.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(convert)


@app.callback()
def _start() -> None:
    # A batch holds many small objects and no cycles, so frequent collecting only costs time.
    gc.set_threshold(100_000, 20, 100)


Calls = Annotated[list[Path], typer.Argument(help="Files of calls, vendor transcripts or spreadsheets.")]

Fields = Annotated[list[Path], typer.Option(help="Field definitions, as TOML. Repeat it for each form.")]


@app.command()
def train(
    calls: Calls,
    fields: Fields,
    out: Annotated[Path, typer.Option(help="The model file to write.")],
    precision: Annotated[
        float, typer.Option(help="Share of approved values that must be right.")
    ] = DEFAULT_PRECISION,
    extras: Annotated[
        list[Extra] | None, typer.Option("--with", help="Listen to the recordings, or try language models.")
    ] = None,
    auto_correct: Annotated[
        bool, typer.Option("--auto-correct", help="Also settle proposals that are as sure as an approval.")
    ] = False,
) -> None:
    """Learn from reviewed calls and certify a threshold. The calls must be a fair sample of your traffic."""
    from autoreview import training
    from autoreview.extras.evaluation.baseline import fit_baselines

    console = Console(stderr=True)
    with _reporting() as source, console.status("Starting") as status:
        if out.is_dir():
            raise InputError(f"{out}: is a folder; --out names the model file to write")
        form = load_forms(fields)
        if Extra.AUDIO in (extras or ()):
            source.ears = FileListener(Listener.from_environment(), form, _warn)
            status.update("Opening the speech model")
            source.ears.listener.prepare()
        model = training.train(
            source.read(calls, form),
            form,
            precision=precision,
            progress=lambda stage, _: status.update(stage),
            extras=Extras.named(extras or (), lambda: _llm(out.with_name(f"{out.name}.replies"))),
            baselines=fit_baselines,
            auto_correct=auto_correct,
        )
        model.save(out)
        status.stop()
        assert model.certificate
        Console().print(_table(model.certificate))
        print(model.certificate.summary())
        for line in model.cascade.summary() if model.cascade else ():
            print(line)
        if source.ears:
            print(listening_outcome(model.listener, model.certificate))
        print(f"Learned from {model.label_count:,} gold values and saved {out}")


@app.command()
def check(
    calls: Calls,
    model: Annotated[Path | None, typer.Option(help="A model made by train.")] = None,
    fields: Annotated[
        list[Path] | None, typer.Option(help="Without a model: suggestions only, all flagged.")
    ] = None,
) -> None:
    """Print a decision for each field, one JSON object a line."""
    with _reporting() as source:
        form = load_forms(fields) if fields else None
        if model:
            checker = Model.load(model)
        elif form:
            checker = Model.untrained(form)
        else:
            raise InputError("give --model, or --fields for suggestions without one")
        source.ears = listener_for(checker.listener, form or checker.forms, _warn)
        llm, outages = _llm() if checker.cascade else None, Counter[str | None]()
        for verdict in checker.check_each(source.read(calls, form or checker.forms), form, llm):
            sys.stdout.write(json.dumps(verdict.line()) + "\n")
            outages[verdict.outage] += 1
        for reason in filter(None, outages):
            _warn(f"{outages[reason]:,} flagged without a second opinion. {reason}")
        _report_usage(llm)


@app.command()
def evaluate(
    calls: Calls,
    model: Annotated[Path, typer.Option(help="A model made by train.")],
    as_json: Annotated[
        bool, typer.Option("--json", help="One JSON object for each method and field.")
    ] = False,
    report: Annotated[Path | None, typer.Option(help="Also write an HTML page with plots.")] = None,
) -> None:
    """Compare a model with the paper's baselines, on reviewed calls that it was not trained on."""
    from autoreview.extras.evaluation import methods, metrics, page, tables

    with _reporting() as source:
        if report and (report.is_dir() or not report.parent.is_dir()):
            raise InputError(f"{report}: --report names a file in a folder that exists")
        checker = Model.load(model)
        source.ears = listener_for(checker.listener, checker.forms, _warn)
        llm = _llm() if checker.cascade else None
        comparison = methods.compare(checker, source.read(calls, checker.forms), llm)
        for note in comparison.notes:
            _warn(note)
        _report_usage(llm)
        lines = metrics.measure(comparison)
        if as_json:
            sys.stdout.writelines(json.dumps(line) + "\n" for line in lines)
        else:
            tables.show(tables.tables_of(lines), Console())
        if report:
            page.write(report, comparison, tables.tables_of(lines))


@app.command()
def export_tuning(calls: Calls, fields: Fields) -> None:
    """Print verification examples in OpenAI's fine-tuning format. They hold answers and values."""
    from autoreview.extras.language_models.llm.direct import tuning_examples

    with _reporting() as source:
        form, count = load_forms(fields), 0
        for example in tuning_examples(source.read(calls, form), form):
            sys.stdout.write(json.dumps(example) + "\n")
            count += 1
        if not count:
            raise InputError("no examples: they come from the reviewed fields of one call in three")


@app.command()
def asr_report(
    calls: Calls,
    fields: Annotated[
        list[Path] | None, typer.Option(help="Field definitions; with them, gold values give pseudo-labels.")
    ] = None,
    judge: Annotated[
        Method, typer.Option(help="What judges whether the meaning is preserved.")
    ] = Method.LIGHT,
    labels: Annotated[Path | None, typer.Option(help="Human labels for the judge, as JSON Lines.")] = None,
    by_file: Annotated[bool, typer.Option("--by-file", help="Treat each file as one recogniser.")] = False,
    phrases: Annotated[Path | None, typer.Option(help="Also write the vendor's phrase list.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object.")] = False,
) -> None:
    """Word error rate and meaning preserved, from reference transcripts or gold values."""
    from autoreview.extras.recognition import judges, measuring, printing, report

    with _reporting() as source:
        form = load_forms(fields) if fields else None
        make_judge = judges.trainer(judge, judges.read_labels(labels) if labels else (), _llm)
        heard = (
            call.model_copy(update={"metadata": call.metadata | {"recognizer": str(path)}})
            if by_file
            else call
            for path in calls
            for call in source.read([path], form)
        )
        if not (samples := measuring.samples_of(heard, form)):
            raise InputError("nothing to measure: give turns with a reference, or gold values and --fields")
        trained = make_judge([sample.effect for sample in samples])
        found = report.make_report(measuring.measures_of(samples, trained), trained.name)
        if as_json:
            print(json.dumps(found.to_json()))
        else:
            printing.print_report(found, Console())
        if phrases:
            printing.save_phrases(found, phrases)


@app.command()
def simulate(
    fields: Annotated[Path, typer.Option(help="Field definitions, as TOML.")],
    count: Annotated[int, typer.Option(min=1, help="How many calls.")] = 100,
    noise: Annotated[float, typer.Option(min=0, max=0.5, help="Share of words that are misheard.")] = 0.08,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same calls.")] = 0,
) -> None:
    """Print invented calls with gold values, to try field definitions on. They never certify a model."""
    from autoreview.extras.cold_start import calls

    with _reporting():
        for call in calls.simulate(load_form(fields), count, seed, noise):
            print(call.model_dump_json(exclude_unset=True))


def _llm(cache: Path | None = None) -> "Client | None":
    """The configured LLM. Its replies are kept in `cache`, unless the settings name another file."""
    from autoreview.extras.language_models.llm.client import Client
    from autoreview.extras.language_models.llm.settings import Settings

    settings = Settings.from_environment()
    return Client(settings.model_copy(update={"cache": settings.cache or cache})) if settings else None


def _report_usage(llm: "Client | None") -> None:
    if llm and (llm.usage.requests or llm.usage.cached):
        print(llm.usage.summary(), file=sys.stderr)


class _Source:
    """Reads calls, reporting the bad ones and going on with the rest."""

    def __init__(self) -> None:
        self.failed = False
        self.ears: FileListener | None = None
        self._warned: set[str] = set()

    def read(self, paths: list[Path], forms: Forms | None) -> Iterator[Call]:
        for item in read_entries(paths, forms):
            if isinstance(item, Problem):
                self.failed = True
                print(f"error: {item}", file=sys.stderr)
                continue
            for warning in _undefined(item.call, forms) if forms else ():
                if warning not in self._warned:
                    self._warned.add(warning)
                    _warn(warning)
            yield self.ears.heard(item) if self.ears else item.call
        if self.ears and self.ears.seconds:
            print(self.ears.summary(), file=sys.stderr)


def _warn(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr)


def _undefined(call: Call, forms: Forms) -> list[str]:
    form, named = forms.for_call(call), call.tag("form")
    if not form.fields:
        cause = f"no form is called {named!r}" if named else "a call names no form in metadata.form"
        return [f"{cause}, and there is no default one, so such calls are left out"]
    where = "" if form.name == DEFAULT_FORM else f" in the form {form.name}"
    names = sorted(name for name in call.fields if not form.place(name))
    return [f"the field {name!r} has no definition{where}, so it is left out" for name in names]


@contextmanager
def _reporting() -> Iterator[_Source]:
    """Bad input ends a command with a message and exit status 1."""
    source = _Source()
    try:
        yield source
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        source.failed = True
    if source.failed:
        raise typer.Exit(1)


def _table(certificate: Certificate) -> Table:
    table = Table("Field", "Fair labels", "Approved", "Wrong", "Precision, 95% interval", "Recall", box=None)
    nulls = {f"{name}, not given": figures for name, figures in certificate.nulls.items() if figures.approved}
    for name, figures in sorted((certificate.fields | nulls).items()):
        if figures.threshold is None:
            table.add_row(Text(name), f"{figures.labels:,}", "", "", figures.note, "-")
        else:
            low, high = figures.interval
            counts = (f"{count:,}" for count in (figures.labels, figures.approved, figures.errors))
            recall = f"{figures.recall:.1%}" if figures.right else "-"
            table.add_row(Text(name), *counts, f"{low:.1%} to {high:.1%}", recall)
    for name, figures in (certificate.corrections or {}).items():
        if figures.approved:
            low, high = figures.interval
            counts = (f"{count:,}" for count in (figures.approved, figures.errors))
            table.add_row(Text(f"{name}, corrected"), "", *counts, f"{low:.1%} to {high:.1%}", "")
    return table
