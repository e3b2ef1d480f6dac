"""The dashboard's page on recognition errors, and its phrase list."""

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_GET
from django_htmx.http import HttpResponseClientRefresh

from reviewer import engine
from reviewer.models import Access, Installation, Role
from reviewer.services.access import access_log, listed
from reviewer.services.dashboard.figures import clients_seen
from reviewer.services.supervision.recognition import FEWEST_FAIR_CALLS, MOST_CALLS, recognition_report
from reviewer.views.dashboard import MOST_ROWS, chosen_period
from reviewer.views.roles import Request, requires

TEMPLATE = "reviewer/supervising/recognition.html"


@requires(Role.SUPERVISOR)
@require_GET
def recognition(request: Request) -> HttpResponse:
    form, period = chosen_period(request)
    found = recognition_report(request.user, **period)
    report = found.report
    if request.htmx:  # the page asks how the measuring is getting on
        return (
            HttpResponseClientRefresh()
            if report
            else render(request, f"{TEMPLATE}#progress", {"found": found})
        )
    if report and (pks := found.selection.pks):  # confusions and phrases are words from calls
        access_log(
            Access.Kind.EXPORT,
            user=request.user,
            via="recognition report",
            call_pks=pks,
            count=len(pks),
            detail=listed(period),
        )
    if report and "phrases" in request.GET and not form.errors:
        response = HttpResponse(report.phrase_list, "text/plain; charset=utf-8")
        response["Content-Disposition"] = str(content_disposition_header(True, "phrases.txt"))
        return response
    context = {
        "form": form,
        "period": period,
        "clients": clients_seen(request.user),
        "found": found,
        "report": report,
        "tables": _tables(report) if report else (),
        "most_rows": MOST_ROWS,
        "most_calls": MOST_CALLS,
        "fewest_fair_calls": FEWEST_FAIR_CALLS,
    }
    return render(request, TEMPLATE, context, status=400 if form.errors else 200)


def _tables(report: "engine.Report") -> list[tuple[str, list[tuple[str, object]]]]:
    fields = Installation.load().forms().merged
    return [
        ("recogniser", list(report.groups["recognizer"].items())),
        ("field", [(name and fields.value_label(name), x) for name, x in report.groups["field"].items()]),
        ("payer", list(report.groups["payer"].items())),
    ]
