"""Who may open a view."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.cache import add_never_cache_headers
from django_htmx.middleware import HtmxDetails

from reviewer.models import Role, User

View = Callable[..., HttpResponseBase]


class Request(HttpRequest):
    """A request that has passed `requires`."""

    user: User
    htmx: HtmxDetails


def requires(role: Role) -> Callable[[View], View]:
    """Admit this role and those above it, and keep the response out of caches."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: Request, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                # A script must not take the login page for the answer to its request.
                return (
                    HttpResponse(status=401) if request.htmx else redirect_to_login(request.get_full_path())
                )
            if not request.user.has_role(role):
                raise PermissionDenied
            response = view(request, *args, **kwargs)
            add_never_cache_headers(response)
            return response

        return guarded

    return decorate
