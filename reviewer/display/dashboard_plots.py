"""The plots of the dashboard, the quality report and the model pages."""

from collections.abc import Sequence

from django.utils import timezone

from autoreview.formats.svg import Plot
from autoreview.schema.certificates import Certificate
from reviewer.services.dashboard.figures import Figures

AGES = {"Today": 0, "1 day": 1, "2–3 days": 3, "4–7 days": 7, "8–30 days": 30, "Older": 10**6}


def _share(value: float) -> str:
    return f"{round(value * 100, 1):g}%"


def _count(value: float) -> str:
    return f"{value:,.0f}"


def _bar_plot(title: str, name: str, slots: Sequence[str], counts: Sequence[int], slot_name: str) -> Plot:
    plot = Plot(title, slots, 0, max(4, *counts), _count, slot_name)
    plot.bars(name, counts)
    return plot


def automation(figures: Figures) -> Plot:
    spans = figures.spans(62)
    plot = Plot("Automation", [*spans], 0, 1, _share, "From")
    plot.line("Values auto-approved", [counts.automation for counts in spans.values()])
    plot.line("Calls that needed nobody", [counts.untouched for counts in spans.values()], "second")
    return plot


def audited_precision(figures: Figures) -> Plot:
    """Audits are few, so days are pooled until their intervals say something."""
    spans = figures.spans(6)
    audited = [counts for counts in spans.values() if counts.audited]
    lowest_shown = [max(counts.interval[0], (counts.precision or 0) - 0.1) for counts in audited]
    low = max(0, min([figures.target - 0.02, *lowest_shown]))
    plot = Plot("Audited precision", [*spans], low, 1, _share, "From")
    plot.estimates("Precision", [c.precision for c in spans.values()], [c.interval for c in spans.values()])
    plot.level(f"Target, {figures.target * 100:g}%", figures.target)
    return plot


def queue_age(figures: Figures) -> Plot:
    today, counts = timezone.localdate(), dict.fromkeys(AGES, 0)
    for day, waiting in figures.queue.by_day.items():
        counts[next(name for name, most in AGES.items() if (today - day).days <= most)] += waiting
    return _bar_plot("The queue now, by age", "Values waiting", [*counts], [*counts.values()], "Age")


def pace(figures: Figures) -> Plot:
    spans = figures.spans(62)
    decisions = [counts.decisions for counts in spans.values()]
    return _bar_plot("Values reviewed", "Decisions", [*spans], decisions, "From")


def automation_curve(certificate: Certificate) -> Plot:
    points = sorted(certificate.curve, key=lambda point: point.target)
    targets = [f"{point.target * 100:g}%" for point in points]
    plot = Plot("Automation at each precision target", targets, 0, 1, _share, "Target")
    plot.line("Values approved", [point.automation for point in points])
    plot.columns["Precision seen"] = [_share(point.precision) if point.precision else "" for point in points]
    for slot, point in enumerate(points):
        if point.target == certificate.target:
            plot.highlight("This model's target", slot)
    return plot
