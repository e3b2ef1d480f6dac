"""One self-contained HTML page: the tables, with precision-recall and calibration plots."""

from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

import numpy as np

from autoreview.extras.evaluation.methods import FAST, Comparison, Method
from autoreview.extras.evaluation.metrics import Floats, Mask, precision_recall
from autoreview.extras.evaluation.tables import Table
from autoreview.formats.svg import Plot
from autoreview.schema.errors import InputError

_COLOURS = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#555555",
    "#000000",
)  # Okabe-Ito
_BINS = (0.1, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99)
_SHARES = [f"{fifth / 5:.1f}" for fifth in range(6)]
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; max-width: 62rem; margin: auto; padding: 1rem }
h2 { font-size: 1.1rem; margin: 2rem 0 .4rem } p { color: #4a5565; margin: .4rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; display: block; overflow-x: auto }
th, td { padding: .2rem .8rem; text-align: right; border-bottom: 1px solid #dde2e8 }
.word { text-align: left }
figure { margin: 0; max-width: 48rem } figure > svg { width: 100%; font-size: 10px }
path { fill: none; stroke-linecap: round } .gridline { stroke: #dde2e8 } .line { stroke-width: 1.5 }
.dot { stroke-width: 5 } .ideal { stroke: #8a94a3; stroke-dasharray: 4 4 }
.legend { display: flex; flex-wrap: wrap; gap: 0 1rem } .legend svg { width: 22px; margin-right: .3rem }
""" + "".join(f".series-{index} {{ stroke: {colour} }}\n" for index, colour in enumerate(_COLOURS))

Series = tuple[str, Floats, Floats]


def write(path: Path, comparison: Comparison, tables: Sequence[Table]) -> None:
    try:
        path.write_text(render(comparison, tables), encoding="utf-8")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def render(comparison: Comparison, tables: Sequence[Table]) -> str:
    right = comparison.right
    graded = [(method.name, method.chances) for method in comparison.methods if _is_plotted(method)]
    curves = [(name, *precision_recall(c, right)[::-1]) for name, c in graded if c is not None]
    calibration = [(name, *_calibration(c, right)) for name, c in graded if c is not None]
    lowest = min(np.floor(right.mean() * 20) / 20, 0.95)
    notes = "".join(f"<p>{escape(note)}</p>" for note in comparison.notes)
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Auto Review evaluation</title><style>{_STYLE}</style></head><body>
<h1>Auto Review evaluation</h1>
<p>{len(right):,} reviewed values in {comparison.calls:,} calls;
{right.mean():.1%} of the live values are right.</p>
{notes}
{_plot("Precision, by recall", curves, lowest)}
{_plot("Share that is right, by predicted probability", calibration, 0.0, is_calibration=True)}
{"".join(map(_table, tables))}
</body></html>
"""


def _is_plotted(method: Method) -> bool:
    return not method.alternatives and not method.name.startswith(f"{FAST}+")


def _calibration(chances: Floats, right: Mask) -> tuple[Floats, Floats]:
    bins = np.digitize(chances, _BINS)
    groups = [own for index in np.unique(bins) if (own := (bins == index) & (chances >= 0)).any()]
    return np.array([chances[own].mean() for own in groups]), np.array([right[own].mean() for own in groups])


def _plot(title: str, series: Sequence[Series], lowest: float, is_calibration: bool = False) -> str:
    plot = Plot(title, _SHARES, lowest, 1, "{:.3g}".format)
    if is_calibration:
        plot.curve("Perfect calibration", [(0, 0), (1, 1)], "ideal")
    for index, (name, xs, ys) in enumerate(series):
        points = list(zip(xs.tolist(), ys.tolist(), strict=True))
        plot.curve(name, points, f"series-{index % len(_COLOURS)}", dots=is_calibration)
    return f"<figure><h2>{title}</h2>{plot.html}</figure>"


def _table(table: Table) -> str:
    def row(tag: str, cells: Iterable[str]) -> str:
        marks = (' class="word"' if index < table.labels else "" for index in range(len(table.header)))
        return (
            f"<tr>{''.join(f'<{tag}{m}>{escape(c)}</{tag}>' for m, c in zip(marks, cells, strict=True))}</tr>"
        )

    body = row("th", table.header) + "".join(row("td", cells) for cells in table.rows)
    return f"<h2>{escape(table.title)}</h2><table>{body}</table><p>{escape(table.note)}</p>\n"
