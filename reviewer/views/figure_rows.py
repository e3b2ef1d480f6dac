"""The rows behind one figure of the dashboard, to read or to download, and a reviewer's to send back."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponseBase
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_http_methods

from reviewer.forms.periods import RowsForm
from reviewer.models import Access, Installation, Role
from reviewer.services.access import access_log, change_log, listed
from reviewer.services.dashboard.rows import Rows
from reviewer.services.decisions import items_send_back
from reviewer.services.delivery import exports
from reviewer.services.review import second_sample
from reviewer.views.files import download
from reviewer.views.roles import Request, requires

PAGE_SIZE = 100
TEMPLATE = "reviewer/supervising/rows.html"


@requires(Role.SUPERVISOR)
@require_http_methods(["GET", "POST"])
def figure_rows(request: Request) -> HttpResponseBase:
    form, user = RowsForm(request.GET, user=request.user), request.user
    if not form.is_valid():
        return render(request, TEMPLATE, {"form": form}, status=400)
    chosen = form.cleaned_data
    file_format = chosen.pop("format")
    rows = Rows(user, **chosen)
    if request.method == "POST":
        return _send_back(request, rows)
    if file_format:
        pieces = exports.items_export(rows.values(), file_format, chosen, user, for_excel=True)
        return download(pieces, rows.figure.replace("_", "-"), file_format)
    page = Paginator(rows.listed(), PAGE_SIZE).get_page(request.GET.get("page"))
    call_pks = {row.call_id for row in page}
    access_log(Access.Kind.SEARCH, user=user, call_pks=call_pks, count=len(page), detail=listed(chosen))
    context = {
        "rows": rows,
        "page": page,
        "calls": rows.values().values("call").distinct().count() if rows.figure.endswith("calls") else None,
        "definitions": Installation.load().forms(),
        "approvals": rows.approvals().count(),
        "hidden": second_sample.calls_hidden_from(user),
    }
    return render(request, TEMPLATE, context)


def _send_back(request: Request, rows: Rows) -> HttpResponseBase:
    count = items_send_back(rows.approvals(), user=request.user)
    if count:
        chosen = {"approved by": rows.key, "client": rows.client, "start": rows.start, "end": rows.end}
        change_log(f"Sent back to review: {count:,}. {listed(chosen)}", request.user)
    messages.success(request, f"{count:,} value{pluralize(count)} sent back to review.")
    return redirect(request.get_full_path())
