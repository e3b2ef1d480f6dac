"""The health check, the security headers and the shape of the API's errors."""

import json
from collections.abc import Callable

import django_rq
from django.conf import settings
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.cache import add_never_cache_headers
from redis import RedisError

from reviewer.runtime import disk
from reviewer.runtime.schema import is_migrated

Handler = Callable[[HttpRequest], HttpResponse]


def health_check(get_response: Handler) -> Handler:
    """Answers `/healthz` ahead of the host and TLS checks, which a load balancer's probe would fail."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path_info != "/healthz":
            return get_response(request)
        parts = {"database": _database_state(), "queue": _queue_state(), "disk": _disk_state()}
        return JsonResponse(parts, status=200 if set(parts.values()) == {"ok"} else 503)

    return middleware


def _database_state() -> str:
    try:
        return "ok" if is_migrated() else "not migrated"
    except DatabaseError:
        return "unreachable"


def _queue_state() -> str:
    try:
        with django_rq.get_connection("score") as connection:
            connection.ping()
    except RedisError:
        return "unreachable"
    return "ok"


def _disk_state() -> str:
    return "full" if disk.room() == disk.Room.FULL else "ok"


def security_headers(get_response: Handler) -> Handler:
    """Sets the content security policy, and keeps pages out of caches unless a view says otherwise."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", settings.CONTENT_SECURITY_POLICY)
        if "Cache-Control" not in response.headers:
            add_never_cache_headers(response)
        return response

    return middleware


def api_errors(get_response: Handler) -> Handler:
    """Gives the errors that arise outside the API's views, such as 404 and 405, the shape of its own."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        failed = response.status_code >= 400 and request.path_info.startswith("/api/")
        if failed and "json" not in response.get("Content-Type", ""):
            causes = {
                404: "no such route; /api/docs lists them",
                405: f"this route takes only {response.get('Allow')}",
            }
            detail = causes.get(response.status_code, response.reason_phrase.lower())
            response.content, response["Content-Type"] = json.dumps({"detail": detail}), "application/json"
        return response

    return middleware
