"""The answer to a request that failed."""

import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.views import defaults


def server_error(request: HttpRequest) -> HttpResponse:
    """A lost database is a passing state, and 503 has senders and the review screen try again."""
    response: HttpResponse = defaults.server_error(request)
    if isinstance(sys.exception(), OperationalError | InterfaceError):
        response.status_code, response["Retry-After"] = 503, "5"
    return response
