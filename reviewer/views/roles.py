"""Who may open a view. One that does not say is for admins alone."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin
from django_htmx.middleware import HtmxDetails

from reviewer.models import Role, User
from reviewer.runtime import idle

View = Callable[..., HttpResponseBase]


class Request(HttpRequest):
    """A request that `Gate` has let in."""

    user: User
    htmx: HtmxDetails


def requires(role: Role) -> Callable[[View], View]:
    """Have `Gate` admit this role and those above it."""

    def decorate(view: Any) -> View:
        view.role = role
        return view

    return decorate


class Gate(MiddlewareMixin):
    """Stands before every view but the API's, which take tokens, and those marked `login_not_required`."""

    def process_view(self, request: Any, view: View, args: Any, kwargs: Any) -> HttpResponse | None:
        if request.resolver_match.namespace == "api":
            return None
        idle.login_expire(request)
        if not getattr(view, "login_required", True):
            return None
        if not request.user.is_authenticated:
            # A script must not take the login page for the answer to its request.
            return HttpResponse(status=401) if request.htmx else redirect_to_login(request.get_full_path())
        if not request.user.has_role(getattr(view, "role", Role.ADMIN)):
            raise PermissionDenied
        idle.login_extend(request)
        return None
