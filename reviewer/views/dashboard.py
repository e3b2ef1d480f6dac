"""The supervisors' dashboard, and the quality report that it exports."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_GET

from reviewer.display import dashboard_plots
from reviewer.display.report_styles import report_styles
from reviewer.forms.periods import PeriodForm
from reviewer.models import Access, Role
from reviewer.services.access import access_log, listed
from reviewer.services.dashboard.figures import Figures, clients_seen
from reviewer.services.promise import approval
from reviewer.views.roles import Request, requires

MOST_ROWS = 25  # on the screen; the report has them all


def chosen_period(request: Request) -> tuple[PeriodForm, dict[str, Any]]:
    """The form, and its client and dates. A bad choice has errors, and gives the default."""
    form = PeriodForm(request.GET, user=request.user)
    valid = form if form.is_valid() else PeriodForm({}, user=request.user)
    valid.full_clean()
    return form, valid.cleaned_data


def _context(request: Request) -> dict[str, Any]:
    form, period = chosen_period(request)
    figures = Figures(request.user, **period)
    plots = [
        dashboard_plots.automation,
        dashboard_plots.audited_precision,
        dashboard_plots.queue_age,
        dashboard_plots.delays,
        dashboard_plots.demand,
        dashboard_plots.pace,
    ]
    return {"form": form, "figures": figures, "plots": [plot(figures) for plot in plots]}


@requires(Role.SUPERVISOR)
@require_GET
def dashboard(request: Request) -> HttpResponse:
    context: dict[str, Any] = _context(request) | {
        "clients": clients_seen(request.user),
        "state": approval.describe_state(),
        "most_rows": MOST_ROWS,
        "is_linked": True,
    }
    status = 400 if context["form"].errors else 200
    return render(request, "reviewer/supervising/dashboard.html", context, status=status)


@requires(Role.SUPERVISOR)
@require_GET
def quality_report(request: Request) -> HttpResponse:
    """One self-contained HTML file, to send or print. It holds counts, and names no reviewer."""
    context = _context(request)
    if context["form"].errors:
        return dashboard(request)  # type: ignore[return-value]
    figures = context["figures"]
    response = render(request, "reviewer/supervising/report.html", context | {"styles": report_styles()})
    name = slugify(f"quality-report {figures.client} {figures.start} {figures.end}")
    response["Content-Disposition"] = str(content_disposition_header(True, f"{name}.html"))
    detail = listed({"client": figures.client, "start": figures.start, "end": figures.end})
    access_log(
        Access.Kind.EXPORT, user=request.user, via="quality report", count=figures.total.scored, detail=detail
    )
    return response
