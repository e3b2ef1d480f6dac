"""What one request may cost the web server, before any view has looked at it."""

import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress

from django.conf import settings
from django.core.exceptions import TooManyFilesSent
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.html import format_html

from autoreview.schema.calls import MAX_CALL_BYTES
from autoreview.schema.forms import MAX_FIELDS_FILE_BYTES

MAX_STRANGER_BYTES = 64 << 10  # a login form
MAX_FORM_BYTES = 2 << 20  # a fields file, or a field's definition
MAX_UPLOAD_BYTES = MAX_CALL_BYTES + (1 << 20)  # the files, and the form around them
MOST_DISCARDED_BYTES = 1 << 30
UPLOAD_TOO_LARGE = f"Together these exceed {MAX_CALL_BYTES >> 20} MB. Use the import_calls command."
FORM_TOO_LARGE = (
    f"A form has at most {MAX_FORM_BYTES >> 20} MB, and a fields file {MAX_FIELDS_FILE_BYTES // 10**6} MB."
)

_HELD = "autoreview.held"
_turn = threading.Lock()

Handler = Callable[[HttpRequest], HttpResponse]


def request_limits(get_response: Handler) -> Handler:
    """Refuses a large form unread: the CSRF check would write its files to disk, whoever sent it.

    The API has no forms, and limits its bodies as it reads them.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith("/api/") and (refusal := _refusal(request)):
            return _heard_out(request, refusal)
        with ExitStack() as held:
            request.META[_HELD] = held
            response = get_response(request)
        return _heard_out(request, response) if response.status_code == 413 else response

    return middleware


def wait_for_turn(request: HttpRequest) -> None:
    """Return once no other large request is at work in this process, and keep it so until the reply.

    Threads would not finish them sooner side by side, and would need the memory of all at once.
    Call it after the body has arrived, so that a slow sender holds nobody up.
    """
    if held := request.META.pop(_HELD, None):
        held.enter_context(_turn)


def _refusal(request: HttpRequest) -> HttpResponse | None:
    try:
        length = int(request.META.get("CONTENT_LENGTH") or 0)
    except ValueError:  # Django reads nothing then
        return None
    if length > MAX_STRANGER_BYTES and not request.user.is_authenticated:
        return _too_large(request, f"Log in to send more than {MAX_STRANGER_BYTES >> 10} KB.")
    if not length or request.path != reverse("upload"):
        return _too_large(request, FORM_TOO_LARGE) if length > MAX_FORM_BYTES else None
    if not (cause := UPLOAD_TOO_LARGE if length > MAX_UPLOAD_BYTES else _too_many_files(request)):
        return None
    if "HX-Request" in request.headers:  # htmx hides failures
        return HttpResponse(format_html('<p class="banner error">{}</p>', cause))
    return _too_large(request, cause)


def _too_many_files(request: HttpRequest) -> str:
    """Read before the CSRF check does, which would answer with a bare 400."""
    try:
        len(request.FILES)
    except TooManyFilesSent:
        most = settings.DATA_UPLOAD_MAX_NUMBER_FILES
        return f"At most {most} files can be chosen at once. Put the transcripts and sheets in a zip."
    return ""


def _heard_out(request: HttpRequest, refusal: HttpResponse) -> HttpResponse:
    """Discard the rest of the body once the refusal is sent. Most clients read no reply until they finish."""

    def discard() -> None:
        with suppress(OSError):
            for _ in range(MOST_DISCARDED_BYTES >> 16):
                if not request.read(1 << 16):
                    return

    refusal["Content-Length"] = len(refusal.content)  # so that the reply is whole before the waiting starts
    refusal._resource_closers.append(discard)  # type: ignore[attr-defined]
    return refusal


def _too_large(request: HttpRequest, cause: str) -> HttpResponse:
    return render(request, "413.html", {"cause": cause}, status=413)
