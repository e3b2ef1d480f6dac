"""The recognition report, for a terminal."""

from pathlib import Path

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from autoreview.extras.recognition.report import Figures, Report
from autoreview.schema.errors import InputError

HEADINGS = {"recognizer": "Recogniser", "field": "Field", "payer": "Payer"}
_PHRASES_SHOWN = 30


def print_report(report: Report, console: Console) -> None:
    console.print(_figures("", {"All": report.total}), "")
    for by, heading in HEADINGS.items():
        if any(report.groups[by]):
            console.print(_figures(heading, report.groups[by]), "")
    if report.confusions:
        table = Table("Said", "Heard", *_numbers("Meaning lost", "Utterances"), box=None)
        for each in report.confusions:
            words = (Text(each.said or "(nothing)"), Text(each.heard or "(nothing)"))
            table.add_row(*words, f"{each.cost:,}", f"{each.count:,}")
        console.print(table, "")
    lines = [*map(str, report.differences), *report.notes]
    if report.phrases:
        shown = ", ".join(report.phrases[:_PHRASES_SHOWN])
        lines.insert(
            0, f"Phrases for the speech vendor ({len(report.phrases):,}; --phrases saves all): {shown}"
        )
    console.print(Text("\n".join(lines)), soft_wrap=True)


def save_phrases(report: Report, path: Path) -> None:
    try:
        path.write_text(report.phrase_list, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _figures(heading: str, rows: dict[str, Figures]) -> Table:
    numbers = _numbers("Utterances", "WER", "Meaning\npreserved", "95% interval", "Pseudo-\nlabels")
    table = Table(Column(heading, overflow="fold"), *numbers, box=None)
    for name, figures in rows.items():
        low, high = figures.interval
        rates = (
            "-" if r is None else f"{r:.1%}" for r in (figures.word_error_rate, figures.meaning_preserved)
        )
        interval = f"{low * 100:.1f}-{high:.1%}"
        table.add_row(
            Text(name or "(none)"),
            f"{figures.utterances:,}",
            *rates,
            interval,
            f"{figures.pseudo_labelled:,}",
        )
    return table


def _numbers(*headings: str) -> list[Column]:
    return [Column(heading, justify="right", no_wrap=True) for heading in headings]
