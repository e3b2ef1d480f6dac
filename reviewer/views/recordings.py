"""Playing a call's recording. Browsers seek with range requests, which Django does not answer by itself."""

import logging
import mimetypes
import re

from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from reviewer.models import Access, Call, Role
from reviewer.runtime import storage
from reviewer.services.access import access_log
from reviewer.views.roles import Request, requires

logger = logging.getLogger(__name__)

RANGE = re.compile(r"bytes=(\d{0,18})-(\d{0,18})")
MAX_PART_BYTES = 1 << 20  # a paused player must not tie up a web thread with the rest of an hour's audio


@requires(Role.REVIEWER)
@require_safe
def recording(request: Request, pk: int) -> HttpResponseBase:
    call = get_object_or_404(Call.objects.visible_to(request.user).exclude(recording=""), pk=pk)
    try:
        response = _play(request, call)
    except FileNotFoundError:
        logger.error("The recording of call %s is missing from the storage", call.pk)
        raise Http404 from None
    except storage.Unavailable:
        return HttpResponse(
            "Recordings cannot be reached just now. Try again shortly.",
            status=503,
            content_type="text/plain",
            headers={"Retry-After": str(storage.RETRY_AFTER_S)},
        )
    access_log(Access.Kind.LISTEN, user=request.user, call_pk=call.pk)
    return response


def _play(request: Request, call: Call) -> HttpResponseBase:
    file = call.recording.storage.open(call.recording.name or "")
    size = file.size
    headers = {"Accept-Ranges": "bytes", "Content-Type": _media_type(call.recording.name or "")}
    wanted = RANGE.fullmatch(request.headers.get("Range", ""))
    if not wanted or not any(wanted.groups()):
        return FileResponse(file, content_type=headers.pop("Content-Type"), headers=headers)
    with file:
        start, end = _bounds(wanted[1], wanted[2], size)
        if start >= end:
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
        file.seek(start)
        headers["Content-Range"] = f"bytes {start}-{end - 1}/{size}"
        return HttpResponse(file.read(end - start), status=206, headers=headers)


def _bounds(first: str, last: str, size: int) -> tuple[int, int]:
    start = int(first) if first else max(0, size - int(last))
    end = int(last) + 1 if first and last else size
    return start, min(end, size, start + MAX_PART_BYTES)


def _media_type(name: str) -> str:
    """A sender names the file, so nothing but sound may be shown as what its name claims."""
    media_type = mimetypes.guess_type(name)[0] or ""
    return media_type if media_type.startswith(("audio/", "video/")) else "application/octet-stream"
