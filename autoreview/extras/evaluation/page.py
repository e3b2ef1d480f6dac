"""One self-contained HTML page: the tables, with precision-recall and calibration plots."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import cycle
from pathlib import Path

import numpy as np

from autoreview.extras.evaluation.methods import FAST, Comparison, Method
from autoreview.extras.evaluation.metrics import Floats, Mask, precision_recall
from autoreview.extras.evaluation.tables import Table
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
_LEFT, _TOP, _WIDTH, _HEIGHT = 58, 12, 400, 300
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; max-width: 62rem; margin: auto; padding: 1rem }
h2 { font-size: 1.1rem; margin: 2rem 0 .4rem } p { color: #4a5565; margin: .4rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; display: block; overflow-x: auto }
th, td { padding: .2rem .8rem; text-align: right; border-bottom: 1px solid #dde2e8 }
.word { text-align: left }
.plots { display: flex; flex-wrap: wrap; gap: 1.5rem } figure { margin: 0; flex: 1 1 24rem }
svg { width: 100%; font-size: 12px } polyline { fill: none; stroke-width: 1.8 } line { stroke: #dde2e8 }
"""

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
{notes}<div class="plots">
{_plot("Precision and recall", "Recall", "Precision", curves, lowest)}
{_plot("Calibration", "Predicted probability", "Share that is right", calibration, 0.0, is_calibration=True)}
</div>
{"".join(map(_table, tables))}
</body></html>
"""


def _is_plotted(method: Method) -> bool:
    return not method.alternatives and not method.name.startswith(f"{FAST}+")


def _calibration(chances: Floats, right: Mask) -> tuple[Floats, Floats]:
    bins = np.digitize(chances, _BINS)
    groups = [own for index in np.unique(bins) if (own := (bins == index) & (chances >= 0)).any()]
    return np.array([chances[own].mean() for own in groups]), np.array([right[own].mean() for own in groups])


def _plot(
    title: str, across: str, up: str, series: Sequence[Series], lowest: float, is_calibration: bool = False
) -> str:
    def place(x: float, y: float) -> tuple[float, float]:
        return round(_LEFT + x * _WIDTH, 1), round(_TOP + min((1 - y) / (1 - lowest), 1) * _HEIGHT, 1)

    bottom, parts = _TOP + _HEIGHT, []
    for share in np.linspace(0, 1, 6):
        level = lowest + share * (1 - lowest)
        x, y = place(share, level)
        parts += [
            _line((x, _TOP), (x, bottom)),
            _line((_LEFT, y), (_LEFT + _WIDTH, y)),
            _text(x, bottom + 16, f"{share:.1f}", "middle"),
            _text(_LEFT - 6, y + 4, f"{level:.2f}", "end"),
        ]
    parts.append(_text(_LEFT + _WIDTH / 2, bottom + 34, across, "middle"))
    parts.append(
        f'<g transform="translate(12 {_TOP + _HEIGHT / 2}) rotate(-90)">{_text(0, 0, up, "middle")}</g>'
    )
    if is_calibration:
        parts.append(_line(place(0, 0), place(1, 1)))
    for index, ((name, xs, ys), colour) in reversed(list(enumerate(zip(series, cycle(_COLOURS))))):
        points = list(dict.fromkeys(map(place, xs.tolist(), ys.tolist())))
        parts.append(f'<polyline stroke="{colour}" points="{" ".join(f"{x},{y}" for x, y in points)}"/>')
        parts += [f'<circle cx="{x}" cy="{y}" r="3" fill="{colour}"/>' for x, y in points if is_calibration]
        x, y = _LEFT + index % 2 * _WIDTH / 2, bottom + 58 + index // 2 * 18
        parts.append(
            f'<rect x="{x}" y="{y - 7}" width="16" height="5" fill="{colour}"/>{_text(x + 22, y, name)}'
        )
    box = f"0 0 {_LEFT + _WIDTH + 14} {bottom + 56 + (len(series) + 1) // 2 * 18}"
    drawing = f'<svg role="img" aria-label="{title}" viewBox="{box}">{"".join(parts)}</svg>'
    return f"<figure><h2>{title}</h2>{drawing}</figure>"


def _line(start: tuple[float, float], end: tuple[float, float]) -> str:
    return f'<line x1="{start[0]}" y1="{start[1]}" x2="{end[0]}" y2="{end[1]}"/>'


def _text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'


def _table(table: Table) -> str:
    def row(tag: str, cells: Iterable[str]) -> str:
        marks = (' class="word"' if index < table.labels else "" for index in range(len(table.header)))
        return (
            f"<tr>{''.join(f'<{tag}{m}>{escape(c)}</{tag}>' for m, c in zip(marks, cells, strict=True))}</tr>"
        )

    body = row("th", table.header) + "".join(row("td", cells) for cells in table.rows)
    return f"<h2>{escape(table.title)}</h2><table>{body}</table><p>{escape(table.note)}</p>\n"
