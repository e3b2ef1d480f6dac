"""The dashboard's page on recognition errors, and its phrase list."""

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_GET

from reviewer.models import Access, Installation, Role
from reviewer.services.access import access_log, listed
from reviewer.services.dashboard.figures import clients_seen
from reviewer.services.supervision.recognition import MOST_CALLS, recognition_report
from reviewer.views.dashboard import MOST_ROWS, chosen_period
from reviewer.views.roles import Request, requires


@requires(Role.SUPERVISOR)
@require_GET
def recognition(request: Request) -> HttpResponse:
    form, period = chosen_period(request)
    found = recognition_report(request.user, **period)
    report = found.report
    if found.call_count:  # confusions and phrases are words from calls
        access_log(
            Access.Kind.EXPORT,
            user=request.user,
            via="recognition report",
            call_pks=found.call_pks,
            count=found.call_count,
            detail=listed(period),
        )
    if "phrases" in request.GET and not form.errors:
        response = HttpResponse(report.phrase_list, "text/plain; charset=utf-8")
        response["Content-Disposition"] = str(content_disposition_header(True, "phrases.txt"))
        return response
    fields = Installation.load().forms().merged
    context = {
        "form": form,
        "period": period,
        "clients": clients_seen(request.user),
        "found": found,
        "report": report,
        "tables": [
            ("recogniser", list(report.groups["recognizer"].items())),
            ("field", [(name and fields.value_label(name), x) for name, x in report.groups["field"].items()]),
            ("payer", list(report.groups["payer"].items())),
        ],
        "most_rows": MOST_ROWS,
        "most_calls": MOST_CALLS,
    }
    status = 400 if form.errors else 200
    return render(request, "reviewer/supervising/recognition.html", context, status=status)
