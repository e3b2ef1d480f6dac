"""The pages for bringing files in and taking results out."""

from collections.abc import Iterable

from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_http_methods

from autoreview.formats.records import Options
from reviewer.forms.exports import ExportForm
from reviewer.forms.files import UploadForm
from reviewer.models import Installation, Role
from reviewer.runtime.limits import wait_for_turn
from reviewer.services.delivery import exports
from reviewer.services.intake import uploads
from reviewer.views.roles import Request, requires


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def upload(request: Request) -> HttpResponse:
    """The browser sends the files for the preview and again to import, so none waits on the server."""
    if request.method == "GET":
        return render(request, "reviewer/upload.html", {"form": UploadForm()})
    form, dry_run = UploadForm(request.POST, request.FILES), "store" not in request.POST
    context: dict[str, object] = {"form": form, "dry_run": dry_run}
    if form.is_valid():
        wait_for_turn(request)
        given = form.cleaned_data
        options = Options(
            Installation.load().forms(),
            given["bot"] or None,
            given["gold"],
            given["name_ids"],
            bot_option=f"under “{form['bot'].label}”",
        )
        context["report"] = uploads.files_import(
            given["uploads"], options, fair=given["fair"], dry_run=dry_run, user=request.user
        )
    return render(request, "reviewer/upload.html" + ("#report" if request.htmx else ""), context)


@requires(Role.SUPERVISOR)
@require_http_methods(["GET", "POST"])
def export(request: Request) -> HttpResponseBase:
    form = ExportForm(request.POST or None, user=request.user)
    if not form.is_valid():
        return render(request, "reviewer/export.html", {"form": form})
    file_format = form.cleaned_data["format"]
    pieces = exports.results_export(file_format, form.filters(), request.user, for_excel=True)
    return download(pieces, "results", file_format)


def download(pieces: Iterable[bytes], name: str, file_format: str) -> StreamingHttpResponse:
    filename = f"{name}-{timezone.localdate()}.{file_format}"
    return StreamingHttpResponse(
        pieces,
        content_type=f"{exports.FORMATS[file_format]}; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, filename)},
    )
