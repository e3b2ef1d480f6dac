"""The plots of the dashboard, the quality report and the model pages."""

import math
from collections.abc import Sequence
from datetime import date
from itertools import pairwise

from django.utils import timezone

from autoreview.formats.svg import Plot
from autoreview.schema.certificates import Certificate
from reviewer.services.dashboard.delays import DAY_S, HOUR_S, MINUTE_S
from reviewer.services.dashboard.figures import Figures, Spans

AGES = {"Today": 0, "1 day": 1, "2–3 days": 3, "4–7 days": 7, "8–30 days": 30, "Older": 10**6}
DELAYS_S = {
    "< 1 min": MINUTE_S,
    "1–15 min": 15 * MINUTE_S,
    "15–60 min": HOUR_S,
    "1–4 h": 4 * HOUR_S,
    "4–24 h": DAY_S,
    "1–3 days": 3 * DAY_S,
    "Longer": math.inf,
}


def _share(value: float) -> str:
    return f"{round(value * 100, 1):g}%"


def _count(value: float) -> str:
    return f"{value:,.0f}"


def _bar_plot(title: str, name: str, slots: Sequence[str], counts: Sequence[int], slot_name: str) -> Plot:
    plot = Plot(title, slots, 0, max(4, *counts), _count, slot_name)
    plot.bars(name, counts)
    return plot


def _title(subject: str, spans: Spans) -> str:
    return subject + (f", pooled over {spans.days_each} days at a time" if spans.days_each > 1 else " by day")


def _slot_name(spans: Spans) -> str:
    return "Day" if spans.days_each == 1 else "From" if _is_years(spans) else "Days"


def _names(spans: Spans) -> list[str]:
    """With its year, a run of days has room only for its first."""
    if _is_years(spans):
        return [f"{first.day} {first:%b %Y}" for first, _ in spans.days]
    return [_days(first, last) for first, last in spans.days]


def _is_years(spans: Spans) -> bool:
    return (spans.days[-1][1] - spans.days[0][0]).days >= 365


def _days(first: date, last: date) -> str:
    start = f"{first.day}–" if first.month == last.month else f"{first.day} {first:%b}–"
    return f"{start if first != last else ''}{last.day} {last:%b}"


def automation(figures: Figures) -> Plot:
    spans = figures.spans(62)
    plot = Plot(_title("Automation", spans), _names(spans), 0, 1, _share, _slot_name(spans))
    plot.line("Values auto-approved", [counts.automation for counts in spans.counts])
    plot.line("Calls that needed nobody", [counts.untouched for counts in spans.counts], "second")
    return plot


def audited_precision(figures: Figures) -> Plot:
    """Audits are few, so days are pooled until their intervals say something."""
    spans = figures.spans(6)
    audits = [counts.approvals for counts in spans.counts]
    lowest_shown = [max(each.interval[0], (each.rate or 0) - 0.1) for each in audits if each.total]
    low = max(0, min([figures.target - 0.02, *lowest_shown]))
    plot = Plot(_title("Audited precision", spans), _names(spans), low, 1, _share, _slot_name(spans))
    plot.estimates("Precision", [each.rate for each in audits], [each.interval for each in audits])
    plot.level(f"Target, {figures.target * 100:g}%", figures.target)
    return plot


def queue_age(figures: Figures) -> Plot:
    today, counts = timezone.localdate(), dict.fromkeys(AGES, 0)
    for day, waiting in figures.queue.by_day.items():
        counts[next(name for name, most in AGES.items() if (today - day).days <= most)] += waiting
    return _bar_plot("The queue now, by age", "Values waiting", [*counts], [*counts.values()], "Age")


def pace(figures: Figures) -> Plot:
    spans = figures.spans(62)
    decisions = [counts.decisions for counts in spans.counts]
    return _bar_plot(
        _title("Values reviewed", spans), "Decisions", _names(spans), decisions, _slot_name(spans)
    )


def demand(figures: Figures) -> Plot:
    spans = figures.spans(62)
    counts = [counts.for_people for counts in spans.counts]
    return _bar_plot(_title("Arrivals for review", spans), "Values", _names(spans), counts, _slot_name(spans))


def delays(figures: Figures) -> Plot:
    counts = [figures.delays.between(low, high) for low, high in pairwise([0, *DELAYS_S.values()])]
    return _bar_plot("Time from arrival to settled", "Values", [*DELAYS_S], counts, "Time")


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
