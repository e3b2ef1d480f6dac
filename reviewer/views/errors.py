"""The answer to a request that failed."""

import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views import defaults

from reviewer.runtime import disk


def server_error(request: HttpRequest) -> HttpResponse:
    """A lost database or a full disk passes, and 503 has senders and the review screen try again."""
    if disk.failure_note(sys.exception()):
        page = render_to_string("reviewer/disk_full.html")
        return HttpResponse(
            page, status=503, reason="The server's disk is full", headers={"Retry-After": "60"}
        )
    response: HttpResponse = defaults.server_error(request)
    if isinstance(sys.exception(), OperationalError | InterfaceError):
        response.status_code, response["Retry-After"] = 503, "5"
    return response
