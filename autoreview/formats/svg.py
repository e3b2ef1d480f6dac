"""Draws plots as SVG, for the evaluation report and the app's pages. Colours come from the page's CSS."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from html import escape
from operator import itemgetter

WIDTH, HEIGHT = 560, 210
LEFT, RIGHT, TOP, BOTTOM = 46, 548, 10, 184
MAX_X_LABELS = 7
MAX_DOTS = 32
MAX_BAR_WIDTH = 44
ARROW = "m-5 -8l5 8l5 -8"

Values = Sequence[float | None]


@dataclass(frozen=True)
class Mark:
    path: str
    css: str
    tip: str = ""


@dataclass
class Plot:
    """Evenly spaced slots from left to right, and a linear scale from `low` to `high`."""

    title: str
    slots: Sequence[str]
    low: float
    high: float
    write: Callable[[float], str]
    slot_name: str = "Day"
    marks: list[Mark] = field(default_factory=list)
    legend: list[tuple[str, str]] = field(default_factory=list)  # CSS class and name
    columns: dict[str, list[str]] = field(default_factory=dict)  # the same figures, as a table

    def __post_init__(self) -> None:
        self.step = _round_step((self.high - self.low) / 4)
        self.low = math.floor(self.low / self.step + 1e-9) * self.step
        self.high = math.ceil(self.high / self.step - 1e-9) * self.step

    def bars(self, name: str, values: Sequence[float]) -> None:
        width = min(0.62 * (RIGHT - LEFT) / len(self.slots), MAX_BAR_WIDTH)
        for slot, value in filter(itemgetter(1), enumerate(values)):
            path = f"M{self._x(slot) - width / 2:.1f} {BOTTOM}V{self._y(value)}h{width:.1f}V{BOTTOM}z"
            self.marks.append(Mark(path, "bar", self._tip(slot, value)))
        self._tabulate(name, values)

    def line(self, name: str, values: Values, css: str = "first") -> None:
        points = [
            f"{self._x(slot)} {self._y(value)}" for slot, value in enumerate(values) if value is not None
        ]
        if points:
            self.marks.append(Mark("M" + "L".join(points), f"line {css}"))
        if len(points) <= MAX_DOTS:
            self._dots(values, css)
        self.legend.append((f"line {css}", name))
        self._tabulate(name, values)

    def curve(self, name: str, points: Sequence[tuple[float, float]], css: str, dots: bool = False) -> None:
        """A line that ignores the slots: x runs from 0 at the first to 1 at the last."""
        last = len(self.slots) - 1
        places = list(dict.fromkeys(f"{self._x(x * last)} {self._y(y)}" for x, y in points))
        if places:
            self.marks.append(Mark("M" + "L".join(places), f"line {css}", name))
        if dots:
            self.marks += [Mark(f"M{place}h0", f"dot {css}", name) for place in places]
        self.legend.append((f"line {css}", name))

    def estimates(self, name: str, values: Values, intervals: Sequence[tuple[float, float]]) -> None:
        """Dots with whiskers. A whisker that runs off the scale ends in an arrow."""
        ranges = []
        for slot, (value, (low, high)) in enumerate(zip(values, intervals, strict=True)):
            ranges.append("" if value is None else f"{self.write(low)} to {self.write(high)}")
            if value is not None:
                foot = "m-4 0h8" if low >= self.low - 1e-9 else ARROW
                path = f"M{self._x(slot) - 4} {self._y(high)}h8m-4 0V{self._y(low)}{foot}"
                self.marks.append(Mark(path, "line whisker", ranges[-1]))
        self._dots(values, "first")
        cut = any(mark.path.endswith(ARROW) for mark in self.marks)
        note = " (an arrow: it goes on below the scale)" if cut else ""
        self.legend.append(("line first", f"{name}, with its 95% interval{note}"))
        self._tabulate(name, values)
        self.columns["95% interval"] = ranges

    def level(self, name: str, value: float) -> None:
        self.marks.append(Mark(f"M{LEFT} {self._y(value)}H{RIGHT}", "line target"))
        self.legend.append(("line target", name))

    def highlight(self, name: str, slot: int) -> None:
        self.marks.insert(0, Mark(f"M{self._x(slot)} {TOP}V{BOTTOM}", "line target"))
        self.legend.append(("line target", name))

    @property
    def is_empty(self) -> bool:
        return not any(mark.tip for mark in self.marks)

    @property
    def html(self) -> str:
        """The drawing and its legend. All text in it is escaped."""
        parts = []
        for y, label in self.y_ticks:
            parts.append(_path(Mark(f"M{LEFT} {y}H{RIGHT}", "gridline")))
            parts.append(f'<text x="{LEFT - 8}" y="{y}" dy="4" text-anchor="end">{escape(label)}</text>')
        for x, label in self.x_ticks:
            parts.append(f'<text x="{x}" y="{BOTTOM + 19}" text-anchor="middle">{escape(label)}</text>')
        parts += map(_path, self.marks)
        if self.is_empty:
            parts.append('<text class="nothing" x="53%" y="43%" text-anchor="middle">Nothing to show</text>')
        label = f"Plot: {escape(self.title)}." + (" Its figures follow in a table." if self.columns else "")
        keys = "".join(
            f'<span><svg viewBox="0 0 22 8" aria-hidden="true">{_path(Mark("M1 4h20", css))}</svg>'
            f"{escape(name)}</span>"
            for css, name in self.legend
        )
        drawing = (
            f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{label}">{"".join(parts)}</svg>'
        )
        return drawing + (f'<p class="legend">{keys}</p>' if keys else "")

    @property
    def y_ticks(self) -> list[tuple[float, str]]:
        levels = [self.low + n * self.step for n in range(round((self.high - self.low) / self.step) + 1)]
        return [(self._y(level), self.write(level)) for level in levels]

    @property
    def x_ticks(self) -> list[tuple[float, str]]:
        every = math.ceil(len(self.slots) / MAX_X_LABELS)
        return [(self._x(slot), self.slots[slot]) for slot in range(every // 2, len(self.slots), every)]

    @property
    def rows(self) -> list[tuple[str, list[str]]]:
        rows = zip(self.slots, *self.columns.values(), strict=True)
        return [(slot, cells) for slot, *cells in rows if any(cells)]

    def _dots(self, values: Values, css: str) -> None:
        for slot, value in enumerate(values):
            if value is not None:
                path = f"M{self._x(slot)} {self._y(value)}h0"
                self.marks.append(Mark(path, f"dot {css}", self._tip(slot, value)))

    def _tabulate(self, name: str, values: Values) -> None:
        self.columns[name] = ["" if value is None else self.write(value) for value in values]

    def _tip(self, slot: int, value: float) -> str:
        return f"{self.slots[slot]}: {self.write(value)}"

    def _x(self, slot: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (slot + 0.5) / len(self.slots), 1)

    def _y(self, value: float) -> float:
        height = (max(value, self.low) - self.low) / (self.high - self.low)
        return round(BOTTOM - (BOTTOM - TOP) * height, 1)


def _path(mark: Mark) -> str:
    tip = f"<title>{escape(mark.tip)}</title>" if mark.tip else ""
    return f'<path class="{escape(mark.css)}" d="{mark.path}">{tip}</path>'


def _round_step(least: float) -> float:
    """The first of 1, 2, 2.5, 5, 10, 20… (at any power of ten) that reaches `least`; no 2.5 for counts."""
    power = 10 ** math.floor(math.log10(least))
    multiples = (1, 2, 5, 10) if power == 1 else (1, 2, 2.5, 5, 10)
    return next(multiple * power for multiple in multiples if multiple * power >= least * (1 - 1e-9))
