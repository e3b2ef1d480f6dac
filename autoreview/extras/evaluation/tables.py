"""The measures laid out as the paper's tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rich import box
from rich.console import Console
from rich.table import Column
from rich.table import Table as RichTable
from rich.text import Text

from autoreview.extras.evaluation.metrics import ALL, Line

# Each column's heading and number format.
_COLUMNS = {
    "method": ("Method", ""),
    "field": ("Field", ""),
    "alternatives": ("Alternatives", "d"),
    "precision": ("Precision", ".3f"),
    "recall": ("Recall", ".3f"),
    "f1": ("F1", ".3f"),
    "recall_at_98": ("Recall at 98%", ".3f"),
    "recall_at_99": ("Recall at 99%", ".3f"),
    "exact_match": ("Exact match", ".3f"),
    "edit_distance": ("Edit distance", ".3f"),
    "wins": ("Better on", "d"),
    "losses": ("Worse on", "d"),
    "mcnemar_p": ("p", ".2g"),
    "ms_per_field": ("Clock", ",.2f"),
    "cpu_ms_per_field": ("CPU", ",.2f"),
    "outages": ("Failed fields", "d"),
}
APPROVAL = ("precision", "recall", "f1", "recall_at_98", "recall_at_99")


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""
    labels: int = 1  # how many columns hold words rather than numbers


def table(title: str, lines: Iterable[Line], columns: Sequence[str], note: str = "") -> Table:
    rows = [["–" if line[c] is None else format(line[c], _COLUMNS[c][1]) for c in columns] for line in lines]
    labels = sum(not _COLUMNS[column][1] for column in columns)
    return Table(title, [_COLUMNS[column][0] for column in columns], rows, note, labels)


def tables_of(lines: list[Line]) -> list[Table]:
    swept = [line for line in lines if line.get("alternatives")]
    main = [line for line in lines if line["method"] not in {line["method"] for line in swept}]
    totals = [line for line in main if line["field"] == ALL]
    sizes = {line["field"]: line["labels"] for line in main if line["field"] != ALL}
    found = [
        table(
            f"All fields: {totals[0]['labels']:,} values",
            totals,
            ("method", *APPROVAL),
            "Recall at a precision takes the best threshold in hindsight, so it promises nothing.",
        ),
        *(
            table(f"{name}: {size:,} values", (x for x in main if x["field"] == name), ("method", *APPROVAL))
            for name, size in sizes.items()
        ),
        table(
            "Extraction against the gold value",
            (line for line in main if line["exact_match"] is not None),
            ("method", "field", "exact_match", "edit_distance"),
            "Edit distance is divided by the longer value's length.",
        ),
        table(
            "McNemar's test against plain XGBoost",
            (line for line in totals if line["wins"] is not None),
            ("method", "wins", "losses", "mcnemar_p"),
            "It counts a needless review as much as a wrong approval.",
        ),
        table(
            "The fast path with fewer alternatives",
            swept,
            ("alternatives", *APPROVAL, "exact_match"),
            "The model is the same, and is not retrained.",
        ),
        table(
            "Milliseconds for each field",
            (line for line in totals if line["ms_per_field"] is not None),
            ("method", "ms_per_field", "cpu_ms_per_field", "outages"),
            "CPU leaves out an LLM's server. The paper's methods leave out finding the answers.",
        ),
    ]
    return [entry for entry in found if entry.rows]


def show(tables: Iterable[Table], console: Console, markdown: bool = False) -> None:
    for entry in tables:
        columns = [
            Column(heading, justify="left" if i < entry.labels else "right", no_wrap=i == 0, overflow="fold")
            for i, heading in enumerate(entry.header)
        ]
        shown = RichTable(*columns, box=box.MARKDOWN if markdown else None, pad_edge=markdown)
        for row in entry.rows:
            shown.add_row(*map(Text, row))
        console.print(
            Text(entry.title, "bold"), shown, Text(entry.note + "\n" * bool(entry.note), "dim"), sep="\n"
        )
