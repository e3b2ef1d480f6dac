"""What the dashboard, its rows and the quality report need."""

from urllib.parse import urlencode

from django import template
from django.urls import reverse
from django.utils.html import format_html

from autoreview.schema.forms import Forms
from reviewer.models import Item
from reviewer.services.dashboard.counts import Share
from reviewer.services.dashboard.delays import DAY_S, HOUR_S, MINUTE_S
from reviewer.templatetags.supervising import percent

register = template.Library()


@register.simple_tag(takes_context=True)
def linked(context: template.Context, figure: str, shown: int | str) -> str:
    """A count or its share, as a link to its rows. In a table, the context's `by` and `key` name the line."""
    text = f"{shown:,}" if isinstance(shown, int) else shown
    if not context.get("is_linked") or shown in (0, "–"):
        return text
    if "rows_url" not in context.render_context:
        figures = context["figures"]
        period = {"client": figures.client, "start": figures.start, "end": figures.end}
        context.render_context["rows_url"] = f"{reverse('figure_rows')}?{urlencode(period)}"
    line = {"by": context["by"], "key": context["key"]} if context.get("by") else {}
    query = urlencode({"figure": figure, **line})
    return format_html('<a href="{}&amp;{}">{}</a>', context.render_context["rows_url"], query, text)


@register.filter
def interval(share: Share) -> str:
    return " to ".join(map(percent, share.interval)) if share.total else ""


@register.filter
def against(share: Share, target: float) -> str:
    """Where its interval lies."""
    low, high = share.interval
    return "above" if low >= target else "below" if high < target else "open"


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    for unit, size_s, from_s in (
        ("days", DAY_S, 2 * DAY_S),
        ("h", HOUR_S, HOUR_S),
        ("min", MINUTE_S, MINUTE_S),
    ):
        if seconds >= from_s:
            return f"{round(seconds / size_s, 1):,g} {unit}"
    return f"{round(seconds, 1):g} s"


@register.filter
def hours(seconds: float | None) -> str:
    """Of work, which is never counted in days."""
    if seconds is None or seconds < HOUR_S:
        return duration(seconds)
    return f"{seconds / HOUR_S:,.1f} h"


@register.filter
def value_label(item: Item, forms: Forms) -> str:
    return forms.named(item.form_id).value_label(item.field)
